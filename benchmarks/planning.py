"""What control items add to a launch, and what matching a translation memory costs.

python -m benchmarks.planning
"""

import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from random import Random
from typing import Any

from benchmarks.scratch_site import scratch_project

SEGMENTS = 2000
VOCABULARY = [f"word{rank}" for rank in range(1, 20_001)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
random = Random(1)


def sentences(count: int) -> list[str]:
    lengths = (random.randint(5, 35) for _ in range(count))
    return [" ".join(random.choices(VOCABULARY, cum_weights=ZIPF, k=k)) for k in lengths]


def cpu_seconds(action: Callable[[], Any]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def main() -> None:
    project = scratch_project()
    from campaigns.planning.launch import launch
    from campaigns.planning.translation_memory import best_matches
    from tests.builders import make_draft, make_testset

    testset = make_testset(project, SEGMENTS, outputs={s: sentences(SEGMENTS) for s in "abcde"})
    drafts = [make_draft(testset, raters=12, raters_per_item=2, controls=c) for c in (0, 0.2)]
    plain, controlled = (cpu_seconds(partial(launch, draft)) for draft in drafts)
    print(f"Launch of {drafts[0].planned:,} assignments: {plain:.1f} CPU s")
    print(f"With 20% controls: {controlled / plain:.1f} × that")
    for entries in (10_000, 50_000):
        pairs = [(source, "target") for source in sentences(entries)]
        seconds = cpu_seconds(partial(best_matches, sentences(SEGMENTS), pairs))
        print(f"{SEGMENTS:,} segments against {entries:,} entries: {seconds:.1f} CPU s")


if __name__ == "__main__":
    main()
