"""Peak memory of back-translating twice, selecting by ΔP and mixing, by the size of the corpus.

python -m benchmarks.synthetic_memory [LINES ...]

A stand-in takes the model's place, so this measures everything but the model.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from unittest.mock import patch

from benchmarks.scratch_site import scratch_project


def measure(lines: int) -> tuple[float, float]:
    project = scratch_project()
    from mtcore.models import Corpus
    from mtcore.systems.corpora import synthetic
    from tests.builders import run_jobs
    from tests.mtcore.systems.stand_in import StandIn, make_corpus, make_model

    def finished(corpus: Corpus) -> Corpus:
        run_jobs()
        return Corpus.objects.get(pk=corpus.pk, is_ready=True)

    news = make_corpus(project, "News", (f"Satz {n % 150 + 1} Nummer {n}" for n in range(lines)))
    start = time.perf_counter()
    with (
        patch("mtcore.systems.corpora.shard_work.open_translator", StandIn.open),
        redirect_stdout(None),
    ):
        first, second = (
            finished(synthetic.back_translate(name, news, make_model(project, name)))
            for name in ("sup", "unsup")
        )
        selected = finished(synthetic.select_by_delta_p("Selected", first, second, share=0.4))
        finished(synthetic.mix("Mixed", [selected], "origin"))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter() - start


def main() -> None:
    first = None
    for lines in map(int, sys.argv[1:] or (200_000, 1_000_000)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            kilobytes, seconds = pool.submit(measure, lines).result()
        ratio = kilobytes / (first := first or kilobytes)
        print(f"{lines:,} lines: {kilobytes / 1024:.0f} MB, ratio {ratio:.2f}, {seconds:.0f} s")


if __name__ == "__main__":
    main()
