"""How often the intervals and tests are wrong, on simulated raters of equal systems.

Run `python -m benchmarks.calibration`.
"""

import argparse

from mtcore.display.tables import Column, Table
from tests.campaigns.results.simulated import pass_rate, rates

_DESIGNS = {
    "2 systems, the same 120 segments": {},
    "2 systems, 120 segments each of their own": {"shared": False},
    "2 systems, 5 documents": {"document_size": 24},
    "5 systems, 120 segments": {"systems": 5},
    "Side by side, 2 systems, 3 raters each": {"compare_by": "preference", "raters_per_item": 3},
    "Side by side, 4 systems": {"compare_by": "preference", "systems": 4},
    "Side by side, 2 systems, 12 documents": {"compare_by": "preference", "document_size": 10},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    shares = ("Intervals that cover", "Any difference claimed", "Pairs apart by the clusters' test")
    columns = [Column("Design"), *(Column(name, "percent") for name in shares)]
    rows = [[name, *rates(runs, **design).values()] for name, design in _DESIGNS.items()]
    print(Table("tests", f"{runs:,} campaigns each", columns, rows).text(), end="\n\n")
    sizes = (5, 10, 20)
    columns = [Column("Rater"), *(Column(f"{size} degraded", "percent") for size in sizes)]
    rows = [
        [behaviour, *(pass_rate(behaviour, 25 * runs, size) for size in sizes)]
        for behaviour in ("honest", "harsh", "random")
    ]
    print(Table("raters", f"Who passes, of {25 * runs:,} each", columns, rows).text())


if __name__ == "__main__":
    main()
