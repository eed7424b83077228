"""How even the shares are on WMT24, and what dealing costs.

python -m benchmarks.shares
python -m benchmarks.shares stretches    The sizes of stretch that could be the default.
python -m benchmarks.shares cost
"""

import sys
import time
from collections.abc import Iterable
from random import Random
from statistics import fmean
from typing import Any

from benchmarks.scratch_site import scratch_project

SEEDS = range(1, 11)
PLANS: dict[str, dict[str, Any]] = {
    "15 raters": {"raters": 15},
    "6 raters": {"raters": 6},
    "15 raters, 300 segments": {"raters": 15, "segments": 300},
    "15 raters, 300 segments, 20% controls": {"raters": 15, "segments": 300, "controls": 0.2},
    "6 raters, 100 segments, 2 per screen": {"raters": 6, "segments": 100, "raters_per_item": 2},
    "6 raters, 100 segments, 20% twice": {"raters": 6, "segments": 100, "double_share": 0.2},
    "15 raters, 60 segments": {"raters": 15, "segments": 60},
    "6 raters, 20 segments": {"raters": 6, "segments": 20},
}


def measure(testset: Any, name: str, plan: dict[str, Any]) -> None:
    """The worst of each figure over the seeds, but the mean share of split seats."""
    from campaigns.planning.planner import Planner
    from campaigns.planning.workload import dealt
    from tests.builders import make_draft
    from tests.campaigns.planning.outlines import ratio, split_seats, system_spread

    outputs = list(testset.outputs.values_list("pk", flat=True))
    draft = make_draft(testset, outputs=outputs, by_document=True, dealing="shares", **plan)
    words, screens, splits, spreads = [], [], [], []
    for draft.seed in SEEDS:
        holdings = dealt(Planner(draft))
        assert holdings
        words.append(ratio(holdings.words) - 1)
        screens.append(ratio(holdings.screens) - 1)
        splits.append(split_seats(holdings) / sum(batch.seats for batch in holdings.batches))
        spreads.append(system_spread(holdings, outputs))
    print(
        f"{name}: words {max(words):.1%}, screens {max(screens):.1%}, split {fmean(splits):.0%}, "
        f"systems {max(spreads)}",
        flush=True,
    )


def cost() -> None:
    from campaigns.planning.dealing import deal
    from tests.campaigns.planning.outlines import ratio, stretches

    shapes: Iterable[tuple[str, int, dict[str, int]]] = (
        ("2 systems, 2 raters per screen", 250, {"systems": 2, "seats": 2}),
        ("13 systems, by document", 14, {"systems": 13, "longest": 10}),
    )
    for name, batches, shape in shapes:
        for size in (100, 1000):
            plan = stretches(Random(1), batches * size, **shape)
            start = time.process_time()
            holdings = deal(plan, 5 * size, None, evenly=True)
            print(
                f"{name}: {holdings.screens.sum():,} ratings for {5 * size:,} raters in "
                f"{time.process_time() - start:.1f} CPU s, words {ratio(holdings.words) - 1:.1%}",
                flush=True,
            )


def main() -> None:
    if sys.argv[1:] == ["cost"]:
        return cost()
    project = scratch_project()
    from benchmarks.finished_campaigns import DATA
    from tests.campaigns.planning.wmt24 import wmt24_testset

    testset = wmt24_testset(project, DATA)
    if sys.argv[1:] == ["stretches"]:
        for stretch in (5, 10, 20, 300):
            for name in ("15 raters, 300 segments", "15 raters, 60 segments"):
                measure(testset, f"{name}, stretch {stretch}", PLANS[name] | {"stretch": stretch})
    else:
        for name, plan in PLANS.items():
            measure(testset, name, plan)


if __name__ == "__main__":
    main()
