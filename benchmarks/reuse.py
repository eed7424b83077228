"""False winners and power where a second week rates only what changed. The raters are simulated.

python -m benchmarks.reuse [--runs 1000]
"""

import argparse
import os

import django

from mtcore.display.tables import Column, Table

_EQUAL = {
    "200 segments, 30% changed": {},
    "The same, raters no harsher": {"harsher": 0},
    "The same, 25 points harsher": {"harsher": 25},
    "70 segments, 30% changed": {"documents": 14},
    "All changed": {"changed": 1},
    "One rater a week": {"raters": 1},
    "A crowd of 40": {"raters": 40},
    "Three old systems": {"old_systems": 3},
    "Whole documents, half changed": {"by_document": True, "changed": 0.5},
    "Penalties, mostly 0": {"counts_errors": True},
    "Luck on documents": {"luck": 6},
    "Whole documents, with luck": {"by_document": True, "changed": 0.5, "luck": 6},
    "Half of the second week rated": {"finished": 0.5},
    "The same, by whole documents": {"finished": 0.5, "by_document": True, "changed": 0.5},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.campaigns.results.simulated_weeks import Weeks, rates

    claims = [Column("Confirmed", "percent"), Column("On this test set", "percent")]
    rows = []
    for seed, (name, design) in enumerate(_EQUAL.items()):
        found = rates(Weeks(**design), runs, seed)
        rows.append([name, found.confirmed, found.on_this_test_set])
    naive = rates(Weeks(), runs, knows_rounds=False)
    rows.append(["The first, ignoring the weeks", naive.confirmed, naive.on_this_test_set])
    title = f"Equal versions, {runs:,} campaigns each"
    note = "With luck, equal versions do differ on this test set."
    print(Table("false", title, [Column("Design"), *claims], rows, note).text(), flush=True)

    rows = []
    for share in (0.1, 0.25, 0.5, 1):
        found = rates(Weeks(gain=12, anchor_share=share), runs // 2)
        rows.append([share, found.screens, found.estimate, found.confirmed, found.on_this_test_set])
    columns = [Column("Rated again", "percent", 0), Column("Screens", "count")]
    columns += [Column("Mean estimate", "number"), *claims]
    title = f"A true lead of 3.6 (12 on 30% of 200 segments), {runs // 2:,} campaigns each"
    print(Table("power", title, columns, rows).text())


if __name__ == "__main__":
    main()
