"""What control items add to a launch, and what matching a translation memory costs.

python -m benchmarks.planning
python -m benchmarks.planning draft    Saving a draft of 30,000 by 16 on a server with SQLite.
"""

import sqlite3
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import accumulate
from random import Random
from typing import Any

from django.conf import settings

from benchmarks.scratch_site import scratch_project
from tests.running_site import RunningSite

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


def longest_lock(request: Future[Any]) -> float:
    """The longest that another writer, which tries every millisecond, is kept out meanwhile."""
    longest, refused_since = 0.0, None
    with closing(sqlite3.connect(settings.DATABASES["default"]["NAME"], timeout=0)) as database:
        while not request.done() or refused_since:
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                refused_since = None
            except sqlite3.OperationalError:
                refused_since = refused_since or time.perf_counter()
                longest = max(longest, time.perf_counter() - refused_since)
            time.sleep(0.001)
    return longest


def save_drafts(project: Any) -> None:
    from evalsite.accounts.models import User
    from evalsite.accounts.users import issue_token
    from tests.builders import make_testset

    source = sentences(30_000)
    outputs = {f"system {n}": [f"{n} {text}" for text in source] for n in range(16)}
    testset = make_testset(project, len(source), source=source, outputs=outputs)
    ids = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    raters = [f"Rater {n}" for n in range(1, 13)]
    draft = {"name": "Draft", "testset": testset.pk, "outputs": ids, "raters": raters}
    site = RunningSite(settings.HOME, "--no-workers", env={"EVALSITE_HOME": str(settings.HOME)})
    with site, site.api(issue_token(User.objects.get())) as api, ThreadPoolExecutor() as threads:
        for protocol, controls in (("da", 0), ("da", 0.2), ("sxs-adequacy", 0), ("ranking", 0)):
            body = draft | {"protocol": protocol, "controls": controls}
            start = time.perf_counter()
            request = threads.submit(api.post, "campaigns/", json=body, timeout=600)
            locked, seconds = longest_lock(request), time.perf_counter() - start
            request.result().raise_for_status()
            print(
                f"{protocol} with {controls:.0%} controls: saved in {seconds:.1f} s, locked for "
                f"{locked * 1000:,.0f} ms, or {locked / seconds:.2%} of that",
                flush=True,
            )


def main() -> None:
    project = scratch_project()
    if sys.argv[1:] == ["draft"]:
        return save_drafts(project)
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
