"""How an import's time and an export's memory grow with the number of simulated ratings.

python -m benchmarks.files
"""

import time
import tracemalloc
from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmarks.scratch_site import scratch_project
from mtcore.files.input_file import InputFile
from mtcore.files.spreadsheet import write_csv

if TYPE_CHECKING:
    from campaigns.models import Campaign
    from evalsite.accounts.models import Project

IMPORT_SIZES = (25_000, 250_000)
EXPORT_SIZES = (2_500, 25_000)  # Tracing memory makes an export several times as slow.
SPANS = '[{"side": "target", "start": 2, "end": 9, "severity": "minor", "category": "Other"}]'


def rows(count: int) -> Iterator[list[object]]:
    """Ten systems, with 250 segments rated over and over."""
    for n in range(count):
        segment, system = n // 10 % 250 + 1, n % 10
        texts = f"A source sentence, number {segment}. " * 3, f"Its translation by {system}. " * 4
        yield [f"rater{n // 2500}", segment, f"system{system}", 1, n % 600 / 10, *texts, SPANS]


def import_timed(project: "Project", count: int) -> tuple["Campaign", float]:
    """The campaign, and the processor time that it took."""
    from campaigns.ratings.importing import Import, import_ratings

    header = ["rater", "segment", "system", "score", "seconds", "source", "target", "spans"]
    file = InputFile("ratings.csv", b"".join(write_csv(header, rows(count))))
    start = time.process_time()
    campaign = import_ratings(Import(project, "Simulated", [file], "mqm"))
    return campaign, time.process_time() - start


def export_peak(campaign: "Campaign", key: str) -> float:
    from campaigns.ratings.exports import export_ratings

    tracemalloc.start()
    for _ in export_ratings(campaign, key):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    project = scratch_project()
    from campaigns.ratings.writers import writers

    campaigns = [import_timed(project, size)[0] for size in EXPORT_SIZES]
    for key in writers():
        export_peak(campaigns[0], key)  # The first call loads modules.
        small, large = (export_peak(campaign, key) for campaign in campaigns)
        print(f"{key:20} {small:.1f} MB, then {large:.1f} MB: {large / small:.2f} times")
    runs = [import_timed(project, size)[1] for size in IMPORT_SIZES]
    for size, seconds in zip(IMPORT_SIZES, runs, strict=True):
        print(f"Import {size:7,}: {seconds:.1f} s, {seconds / runs[0]:.1f} times")


if __name__ == "__main__":
    main()
