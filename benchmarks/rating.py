"""What saving a rating and getting the next costs, by the campaign's size and stage.

python -m benchmarks.rating
python -m benchmarks.rating million   The same with a million assignments, and dealing again.
python -m benchmarks.rating launch    How long a launch of 30,000 segments by 16 systems locks.
"""

import gzip
import re
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import Any
from unittest.mock import patch
from uuid import uuid4

from django.conf import settings
from django.db import connection
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import path

from benchmarks.scratch_site import scratch_project

ROUNDS = 400
LAST_NUMBER = 2**30  # Answers that are stored directly are numbered down from here.
SYSTEMS = ("a", "b", "c", "d", "e")
Request = Callable[[], Any]


def launched(project: Any, segments: int, systems: Sequence[str] = SYSTEMS, **plan: Any) -> Any:
    from campaigns.planning.launch import launch
    from tests.builders import make_draft, make_testset

    testset = make_testset(project, segments, systems)
    campaign = make_draft(testset, **{"raters": 12, "raters_per_item": 2} | plan)
    start = time.perf_counter()
    with timed_transactions() as held:
        launch(campaign)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"Launch {campaign.planned:,}: {time.perf_counter() - start:.1f} s, peak {peak:.0f} MB, "
        f"{len(held):,} transactions of {median(held) * 1000:.0f} ms, "
        f"the longest {max(held) * 1000:.0f} ms"
    )
    return campaign


@contextmanager
def timed_transactions() -> Iterator[list[float]]:
    """The seconds from the start of each transaction to the end of its commit."""
    held: list[float] = []
    set_autocommit = connection.set_autocommit

    def timed(is_on: bool, **options: bool) -> None:
        set_autocommit(is_on, **options)
        held.append(time.perf_counter() - held.pop() if is_on else time.perf_counter())

    with patch.object(connection, "set_autocommit", timed):
        yield held


def fast_forward(campaign: Any, share: float) -> None:
    """Store answers for the first batches directly: through the API it would take minutes."""
    from campaigns.collecting.reserving import recount
    from campaigns.models import Judgement

    last = int(campaign.testset.size * share)
    for index, rater in enumerate(campaign.participants.all()):
        # In a pool, the first two raters have done it all.
        own = Q(reserved=rater.pk) if rater.has_share else Q(seat=index)
        seats = campaign.assignments.filter(own, batch__lt=last)
        rater.done = seats.update(participant=rater, revision=1, number=-F("item_id") + LAST_NUMBER)
        rater.next_batch = last
        rater.save()
        recount(rater)
        Judgement.objects.bulk_create(
            Judgement(assignment_id=pk, revision=1, key="done", answers=[{"score": 50}])
            for pk in seats.values_list("pk", flat=True)
        )


def rating_request(campaign: Any) -> Request:
    token = campaign.participants.first().token
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Token {token}"})
    item = client.get("/api/v1/rate/next/").json()

    def request() -> None:
        nonlocal item
        body = {"key": uuid4().hex, "scores": [70]}
        reply = client.post(f"/api/v1/rate/{item['assignment']}/", body, "application/json")
        item = reply.json()["next"]

    return request


def bare_request(project: Any) -> Request:
    """A plain Django view that does one insert, behind the same middleware."""
    from django.contrib.auth.decorators import login_not_required

    from evalsite import urls

    @login_not_required
    def view(request: HttpRequest) -> HttpResponse:
        project.systems.create(name=uuid4().hex)
        return HttpResponse(status=201)

    urls.urlpatterns.insert(0, path("bare/", view))
    client = Client(SERVER_NAME="localhost")

    def request() -> None:
        assert client.post("/bare/", {"scores": [70]}, "application/json").status_code == 201

    return request


def compare(requests: dict[str, Request]) -> None:
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in requests}
    for _ in range(ROUNDS):  # In turn, so that the machine's noise falls on all alike.
        for name, request in requests.items():
            start, cpu_start = time.perf_counter(), time.process_time()
            request()
            times[name].append((time.perf_counter() - start, time.process_time() - cpu_start))
    medians = [tuple(map(median, zip(*row, strict=True))) for row in times.values()]
    (bare, bare_cpu), (small, _), *_ = medians
    for (name, request), (seconds, cpu) in zip(requests.items(), medians, strict=True):
        queries = max(_count_queries(request) for _ in range(2 * len(SYSTEMS)))
        ratios = f"{seconds / bare:4.1f} × bare ({cpu / bare_cpu:.1f} in CPU time)"
        ratios += f"  {seconds / small:4.2f} × small"
        print(f"{name:20} {seconds * 1000:5.2f} ms  {ratios}  at most {queries} queries")


def _count_queries(request: Request) -> int:
    with CaptureQueriesContext(connection) as queries:
        request()
    return len(queries)


def page_weight(campaign: Any) -> int:
    """The gzipped bytes of the rater's page and of all that it links to or imports."""
    page = Client(SERVER_NAME="localhost").get(campaign.participants.first().get_absolute_url())
    static = settings.STATICFILES_DIRS[0]
    files = [static / name for name in set(re.findall(r'"/static/([^"]+)"', page.text))]
    for file in files:
        names = re.findall(r'(?:from|import) "([^"]+)"', file.read_text())
        files += {(file.parent / name).resolve() for name in names} - set(files)
    bodies = [page.content, *(file.read_bytes() for file in files)]
    return sum(len(gzip.compress(body)) for body in bodies)


def million(project: Any) -> None:
    from campaigns.collecting import raters
    from campaigns.collecting.progress import progress

    systems = [f"system {n}" for n in range(20)]
    requests = {"bare view": bare_request(project)}
    for dealing in ("pool", "shares"):
        small, large = (launched(project, n, systems, dealing=dealing) for n in (250, 25_000))
        fast_forward(large, 0.9)
        requests[f"{dealing}, 10,000"] = rating_request(small)
        requests[f"{dealing}, 1,000,000"] = rating_request(large)
    compare(requests)

    def time_progress(stage: str) -> None:
        start = time.perf_counter()
        found = progress(large)
        print(
            f"Counting {found.filled:,} filled seats {stage}: {time.perf_counter() - start:.3f} s"
        )

    time_progress("as planned")
    excluded, start = large.participants.last(), time.perf_counter()
    with timed_transactions() as held:
        raters.exclude(excluded, "Simulated")
    print(
        f"Dealing {excluded.share_screens:,} seats again: {time.perf_counter() - start:.0f} s, "
        f"{len(held):,} transactions of {median(held) * 1000:.0f} ms, "
        f"the longest {max(held) * 1000:.0f} ms"
    )
    time_progress("after that")


def main() -> None:
    project = scratch_project()
    if sys.argv[1:] == ["million"]:
        million(project)
        return
    if sys.argv[1:] == ["launch"]:
        launched(project, 30_000, [f"system {n}" for n in range(16)], raters_per_item=1)
        return
    small, large, late = (launched(project, segments) for segments in (200, 10_000, 10_000))
    fast_forward(late, 0.95)
    compare(
        {
            "bare view": bare_request(project),
            "2,000": rating_request(small),
            "100,000": rating_request(large),
            "100,000, 95% done": rating_request(late),
        }
    )
    print(f"The rater's page: {page_weight(small) / 1000:.1f} KB gzipped")


if __name__ == "__main__":
    main()
