"""What the workload sheet costs by a campaign's size, and what Progress sends by its raters.

python -m benchmarks.workload
"""

import time
from typing import Any

from django.db import connection
from django.db.models import F, Min
from django.test import Client

from benchmarks.scratch_site import scratch_project

RATERS = 50
_ANSWER_ALL = """
    INSERT INTO campaigns_judgement
        (assignment_id, revision, key, answers, flagged, comment, seconds, created)
    SELECT id, 1, 'done', '[{"score": 50}]', false, '', 12.3, '2026-01-15 12:00:00'
    FROM campaigns_assignment WHERE campaign_id = %s
"""


def answered(project: Any, segments: int) -> Any:
    """Every rater has answered every screen. Through the API that would take hours."""
    from tests.builders import make_campaign, make_testset

    testset = make_testset(project, segments, "abcde")
    campaign = make_campaign(testset, raters=RATERS, raters_per_item=RATERS)
    first = campaign.participants.aggregate(first=Min("pk"))["first"]
    campaign.assignments.update(participant=F("seat") + first, revision=1, number=F("item_id"))
    campaign.participants.update(done=campaign.planned // RATERS)
    with connection.cursor() as cursor:
        cursor.execute(_ANSWER_ALL, [campaign.pk])
    return campaign


def sheets(project: Any, client: Client) -> None:
    from campaigns.ratings.judgements import ratings_of

    for segments in (400, 4000):
        campaign = answered(project, segments)
        start = time.process_time()
        reply: Any = client.get(f"/campaigns/{campaign.pk}/workload.csv?from=2026-01-01")
        rows = reply.getvalue().decode().splitlines()[1:]
        seconds = time.process_time() - start
        assert sum(int(row.split(",")[1]) for row in rows) == campaign.planned
        print(f"Sheet of {campaign.planned:,} judgements: {seconds:.2f} s of CPU")
        if segments == 400:
            start = time.process_time()
            assert sum(1 for _ in ratings_of(campaign)) == campaign.planned
            ratio = (time.process_time() - start) / seconds
            print(f"Reading them as an export does: {ratio:.0f} times as long")


def progress_pages(project: Any, client: Client) -> None:
    from tests.builders import make_campaign, make_testset

    testset = make_testset(project, 3000)
    for raters in (50, 3000):
        address = make_campaign(testset, raters=raters, dealing="shares").get_absolute_url()
        client.get(address)
        start = time.process_time()
        replies = [client.get(address, headers={"HX-Request": "true"}) for _ in range(20)]
        milliseconds = (time.process_time() - start) / len(replies) * 1000
        size = len(replies[0].content) / 1000
        print(f"Progress with {raters:,} raters: {size:.0f} kB, {milliseconds:.0f} ms of CPU")


def main() -> None:
    project = scratch_project()
    client = Client(SERVER_NAME="localhost")
    client.force_login(project.memberships.get().user)
    progress_pages(project, client)
    sheets(project, client)


if __name__ == "__main__":
    main()
