"""What metric scores save as control variates, and how often they name a false winner.

Run `python -m benchmarks.control_variates FOLDER`, with WMT23's Hebrew-English MQM scores, its
.docs file and a folder `metrics` of .seg.score files, as mt-metrics-eval has them.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from mtcore.display.tables import Column, Table
from tests.campaigns.results.simulated_metrics import EQUAL_SYSTEMS, error_saved, outcomes, wmt23

_LEAD = 5


def savings(folder: Path, runs: int) -> Table:
    human, metrics, documents = wmt23(folder)
    rows = [
        ["All", share, *error_saved(human, metrics.values(), documents, share, runs)]
        for share in (0.05, 0.1, 0.2)
    ]
    for name, scores in metrics.items():
        rows.append([name, 0.1, *error_saved(human, [scores], documents, 0.1, runs)])
    shares = [Column(name, "percent", 0) for name in ("Rated", "Means", "Differences")]
    return Table(
        "saved", f"Squared error saved, {runs:,} draws", [Column("Metrics"), *shares], rows
    )


def verdicts(runs: int) -> Table:
    rows = []
    for seed, (name, study) in enumerate(EQUAL_SYSTEMS.items()):
        ahead = replace(study, lead=_LEAD)
        found = [outcomes(ahead, runs // 4, seed, alone)[0] for alone in (True, False)]
        rows.append([name, *outcomes(study, runs, seed), *found])
    names = ("False winners", "Intervals that miss", "Lead found alone", "With the metrics")
    columns = [Column("Design"), *(Column(name, "percent") for name in names)]
    return Table("verdicts", f"{runs:,} simulated campaigns each", columns, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    print(savings(options.folder, options.runs).text(), flush=True)
    print(verdicts(options.runs).text())
