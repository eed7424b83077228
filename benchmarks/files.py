"""How an import's time and an export's memory grow with the number of simulated ratings.

Then the longest that a large upload, import or deletion holds SQLite's write lock at a time, beside
the sum of all its steps, which is how long one transaction would hold it.

python -m benchmarks.files
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from django.db import connection

from benchmarks.scratch_site import scratch_project
from mtcore.files.input_file import InputFile
from mtcore.files.spreadsheet import write_csv

if TYPE_CHECKING:
    from campaigns.models import Campaign
    from evalsite.accounts.models import Project

IMPORT_SIZES = (25_000, 250_000)
EXPORT_SIZES = (2_500, 25_000)  # Tracing memory makes an export several times as slow.
SEGMENTS, SYSTEMS, METRICS, RATINGS = 30_000, 16, 4, 200_000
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


@contextmanager
def lock_timed(label: str) -> Iterator[None]:
    """Time each transaction from its start to the end of its commit, and each write outside one."""
    holds: list[float] = []
    began, commit = 0.0, connection.commit

    def execute(run: Callable[..., Any], sql: str, *rest: Any) -> Any:
        nonlocal began
        if connection.connection.in_transaction or sql.startswith("SELECT"):
            return run(sql, *rest)
        began = time.perf_counter()
        result = run(sql, *rest)
        holds.append(time.perf_counter() - began)
        return result

    def timed_commit() -> None:
        commit()
        holds[-1] = time.perf_counter() - began

    start = time.perf_counter()
    with connection.execute_wrapper(execute), patch.object(connection, "commit", timed_commit):
        yield
    print(
        f"{label:30} longest {max(holds) * 1000:4.0f} ms, {max(holds) / sum(holds):.3f} of all "
        f"{len(holds):,} steps' {sum(holds):.1f} s; {time.perf_counter() - start:.1f} s in all"
    )


def time_locks(project: "Project") -> None:
    from campaigns.deleting import delete
    from mtcore.scoring.imported_scores import import_scores
    from mtcore.testsets.formats.base import Place, Texts
    from mtcore.testsets.saving import add_outputs, create_testset

    def outputs(name: str) -> dict[str, list[str | None]]:
        return {f"{name}{n}": [f"{n}: {text}" for text in source] for n in range(SYSTEMS)}

    source = [f"A source sentence, number {number}. " * 4 for number in range(SEGMENTS)]
    texts = Texts([Place()] * SEGMENTS, source, {}, outputs("system"), "en", "de")
    with lock_timed(f"Test set, {SEGMENTS:,} by {SYSTEMS}"):
        testset = create_testset(project, "Large", texts)
    with lock_timed(f"{SYSTEMS} more outputs"):
        add_outputs(testset, Texts([], outputs=outputs("later")))

    random, metrics = Random(1), [f"metric{n}" for n in range(METRICS)]
    scores = (
        [system, number, *(round(random.random(), 6) for _ in metrics)]
        for system in texts.outputs
        for number in range(1, SEGMENTS + 1)
    )
    file = InputFile("scores.csv", b"".join(write_csv(["system", "segment", *metrics], scores)))
    with lock_timed(f"Scores of {METRICS} metrics"):
        import_scores(testset, [file])
    with lock_timed(f"Import of {RATINGS:,} ratings"):
        campaign, _ = import_timed(project, RATINGS)
    with lock_timed("Deleting that campaign"):
        delete(campaign)
    with lock_timed("Deleting that test set"):
        delete(testset)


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
    time_locks(project)


if __name__ == "__main__":
    main()
