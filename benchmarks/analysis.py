"""How the time and memory of an analysis grow with the number of ratings.

Run `python -m benchmarks.analysis`. Each size is read from a file of simulated ratings and analysed
in a fresh process. Time is CPU time after the imports, and memory is the whole process's peak.
"""

import csv
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from mtcore.display.tables import Column, Table

_SIZES = (25_000, 80_000, 250_000)
_SYSTEMS, _RATERS, _RATERS_PER_ITEM = 10, 200, 2
_HEADER = ("rater", "segment", "system", "score", "kind", "item", "document", "domain", "seconds")


def write_ratings(path: Path, size: int, protocol: str) -> None:
    """Ten systems, two raters for each output, a tenth of controls, and every text."""
    random, top = Random(1), 100 if protocol == "da" else 6
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*_HEADER, "source", "target"])
        for segment in range(1, size // ((_SYSTEMS + 1) * _RATERS_PER_ITEM) + 2):
            shown = [(n, "system") for n in range(_SYSTEMS)] + [(segment % _SYSTEMS, "degraded")]
            for rater in random.sample(range(_RATERS), _RATERS_PER_ITEM):
                for system, kind in shown:
                    quality = 0.6 + system / 100 - 0.3 * (kind == "degraded")
                    score = round(top * min(max(random.gauss(quality, 0.2), 0), 1))
                    who = (f"rater{rater}", segment, f"system{system}", score, kind)
                    place = (
                        f"{segment}-{kind}",
                        f"document{segment // 20}",
                        f"domain{segment % 4}",
                    )
                    texts = (
                        f"{segment} {'source ' * (segment % 30)}",
                        f"{who[1:3]} {'word ' * 25}",
                    )
                    writer.writerow([*who, *place, random.randint(5, 40), *texts])


def measure(path: Path, protocol: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    from campaigns.protocols import protocols
    from campaigns.ratings.readers import read_ratings
    from campaigns.results import pipeline
    from campaigns.results.frame import read_frame
    from campaigns.results.rating_set import RatingSet
    from mtcore.files.input_file import InputFile

    found, start = protocols()[protocol], time.process_time()
    ratings = read_frame(read_ratings([InputFile.open(path)], protocol).ratings)
    results = pipeline.analyze(RatingSet(ratings, found, found.default_settings())).to_json()
    assert len(results["systems"]) == _SYSTEMS
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    rows = []
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        for protocol in ("da", "sxs-adequacy"):
            smallest = None
            for size in _SIZES:
                write_ratings(path := Path(folder, "ratings.csv"), size, protocol)
                with ProcessPoolExecutor(1, spawn) as fresh:
                    seconds, memory = fresh.submit(measure, path, protocol).result()
                smallest = smallest or seconds
                rows.append([protocol, size, size / _SIZES[0], seconds / smallest, seconds, memory])
    columns = [Column("Protocol"), Column("Ratings", "count")]
    columns += [Column(name, "number", 1) for name in ("Size, relative", "Time, relative", "CPU s")]
    print(Table("analysis", "Analysis", [*columns, Column("Peak MB", "count")], rows).text())


if __name__ == "__main__":
    main()
