"""False winners and power with several translations on a screen. The raters are simulated.

python -m benchmarks.screens [--runs 500]
"""

import argparse
import os

import django

from mtcore.display.tables import Column, Table

_BY_SEGMENT = {"by_document": False}
_UNDISTURBED = {"screen": 0, "contrast": 0}
_EQUAL = {
    "13 systems by 3, whole documents": {},
    "The same, by segment": _BY_SEGMENT,
    "13 by 2": {"per_screen": 2},
    "5 by 4": {"systems": 5, "per_screen": 4},
    "3 by 3": {"systems": 3},
    "MQM penalties": {"protocol": "mqm"},
    "Two raters, each with groups of their own": {"raters_per_item": 2, "dealing": "drawn"},
    "Luck left as it falls": {"is_luck_even": False},
    "Two equal among unequal systems": {"apart": 20},
    "The same, one mostly beside the worst": {"apart": 20, "dealing": "uneven"},
}
_AHEAD = {
    "Whole documents": {},
    "Whole documents, no screen effect or contrast": _UNDISTURBED,
    "By segment": _BY_SEGMENT,
    "By segment, no screen effect or contrast": _BY_SEGMENT | _UNDISTURBED,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs = parser.parse_args().runs
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.campaigns.results.simulated_screens import Design, rates

    claims = ("On this test set", "Confirmed", "Ignoring screens: on this test set", "Confirmed")
    columns = [Column("Design"), *(Column(name, "percent") for name in claims)]
    for title, designs, lead, count in (
        ("Equal systems", _EQUAL, 0, runs),
        ("A true lead of 5 points", _AHEAD, 5, runs // 2),
    ):
        rows = []
        for seed, (name, design) in enumerate(designs.items()):
            found = rates(Design(lead=lead, **design), count, seed)
            rows.append([name, *(share for each in found for share in vars(each).values())])
        table = Table("screens", f"{title}, {count:,} campaigns each", columns, rows)
        print(table.text(), flush=True)


if __name__ == "__main__":
    main()
