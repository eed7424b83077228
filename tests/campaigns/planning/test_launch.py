"""A launch writes in steps, so it can be interrupted, repeated or overtaken by an edit."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from django.db import connection

from campaigns.collecting import tutorial
from campaigns.deleting import delete_draft
from campaigns.models import Assignment, Campaign, Item, Passage
from campaigns.planning import batches
from campaigns.planning import launch as launching
from campaigns.planning.drafts import save_draft
from campaigns.planning.launch import launch
from campaigns.planning.planner import Planner
from campaigns.planning.settings import Draft, PracticeSettings
from campaigns.ratings.judgements import ratings_of
from evalsite.accounts.users import issue_token
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from tests.builders import ApiClient, make_draft, make_testset, rate

PRACTICE = PracticeSettings("source", ["text"], {"scores": [50]}, "why")
STEPS = 14  # Of the draft below: 2 for passages, 4 for items, 7 for seats, and the opening.


class Killed(BaseException):
    pass


@pytest.fixture
def draft(transactional_db, project, monkeypatch):
    monkeypatch.setattr(batches, "_ROWS_PER_STEP", 4)
    return make_draft(make_testset(project, 7), raters_per_item=2)


@pytest.fixture
def before_step(monkeypatch):
    """Arranges for something to happen once, between two steps."""

    def arrange(number, happen):
        begun = []

        @contextmanager
        def step():
            begun.append(True)
            if len(begun) == number:
                happen()
            with write_step():
                yield

        monkeypatch.setattr(launching, "write_step", step)

    return arrange


def kill():
    raise Killed


def rows():
    return [model.objects.count() for model in (Passage, Item, Assignment)]


def assert_whole(campaign, segments=7):
    campaign.refresh_from_db()
    assert (campaign.state, campaign.planned) == ("open", 4 * segments)
    assert rows() == [segments, 2 * segments, 4 * segments]
    for rater in campaign.participants.all():
        rate(rater)
    rated = Counter((rating.segment, rating.system) for rating in ratings_of(campaign))
    assert list(rated.values()) == [2] * 2 * segments


@pytest.mark.parametrize("step", [2, 5, 9, STEPS])
def test_a_killed_launch_leaves_a_draft_that_can_be_launched(draft, before_step, editor, step):
    before_step(step, kill)
    with pytest.raises(Killed):
        launch(draft)
    draft.refresh_from_db()
    assert (draft.state, draft.planned, draft.launched) == ("draft", 0, None) and any(rows())
    assert "Launch" in editor.get(draft.get_absolute_url()).text
    rater = ApiClient(draft.participants.first().token)
    assert rater.get("/api/v1/rate/next/").status_code == 409
    for pk in draft.assignments.values_list("pk", flat=True):
        assert rater.post(f"/api/v1/rate/{pk}/", {"key": "k", "scores": [1]}).status_code == 404
    launch(draft)
    assert_whole(draft)


def edit(campaign):
    outputs = list(campaign.entries.values_list("output", flat=True))
    same = {"testset": campaign.testset, "protocol": campaign.protocol, "outputs": outputs}
    changed = {"name": "Edited", "raters": ["a", "b"], "segments": 3, "raters_per_item": 2}
    save_draft(Draft(settings=campaign.settings, **same, **changed), campaign)


@pytest.mark.parametrize("change", [edit, delete_draft])
def test_an_edit_or_a_discard_clears_what_a_killed_launch_left(draft, before_step, change):
    before_step(STEPS, kill)
    with pytest.raises(Killed):
        launch(draft)
    assert rows() == [7, 14, 28]
    change(draft)
    assert rows() == [0, 0, 0]


@pytest.mark.parametrize("step", [1, 4, STEPS])
def test_an_edit_during_a_launch_stops_it(draft, before_step, step):
    before_step(step, lambda: edit(draft))
    with pytest.raises(InputError, match="changed during its launch"):
        launch(draft)
    assert Campaign.objects.get().state == "draft" and rows() == [0, 0, 0]
    launch(draft)
    assert_whole(draft, segments=3)


def test_an_edit_is_stored_before_it_clears_the_launch_that_it_stops(draft, before_step):
    before_step(STEPS, kill)
    with pytest.raises(Killed):
        launch(draft)
    seen = []
    before_step(1, lambda: seen.append(Campaign.objects.get().workload["segments"]))
    edit(draft)
    assert seen == [3]


def test_an_edit_after_the_launch_is_refused_with_the_reason(draft, editor):
    launch(draft)
    page = editor.post(f"{draft.get_absolute_url()}edit/", {"name": "Late"}, follow=True)
    assert "its settings are frozen" in page.text and 'value="Late"' in page.text
    assert Campaign.objects.get().name == draft.name


def test_a_discard_during_a_launch_leaves_nothing(draft, before_step):
    before_step(9, lambda: delete_draft(draft))
    with pytest.raises(InputError, match="changed during its launch"):
        launch(draft)
    assert not Campaign.objects.exists() and rows() == [0, 0, 0]


def test_a_double_click_gives_one_plan_and_the_links_twice(draft, before_step, researcher):
    token, clicked = issue_token(researcher), Event()

    def click():
        clicked.set()
        try:
            return ApiClient(token).post(f"/api/v1/campaigns/{draft.pk}/launch/")
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as other:
        second = []
        before_step(4, lambda: (second.append(other.submit(click)), clicked.wait()))
        first = ApiClient(token).post(f"/api/v1/campaigns/{draft.pk}/launch/")
    assert first.status_code == 200 and len(first.json()["raters"]) == 2
    assert second[0].result().json() == first.json()
    assert_whole(draft)


def test_a_launch_that_another_has_overtaken_writes_no_more(draft, before_step):
    """The lock does not reach the pool's process of a server that has just been killed."""
    before_step(5, lambda: launching._launch(draft.pk))
    launch(draft)
    assert_whole(draft)


def test_a_practice_item_added_during_the_launch_is_counted(draft, before_step):
    before_step(5, lambda: tutorial.add_practice(draft, PRACTICE))
    launch(draft)
    assert draft.practice_items == 1


def test_a_practice_item_cannot_slip_in_behind_the_launch(draft):
    stale = Campaign.objects.get()
    launch(draft)
    with pytest.raises(InputError, match="frozen"):
        tutorial.add_practice(stale, PRACTICE)


def test_no_transaction_is_open_while_the_plan_is_made(draft, monkeypatch):
    batches, in_transaction = Planner.batches, []

    def watched(planner):
        for batch in batches(planner):
            in_transaction.append(connection.in_atomic_block)
            yield batch

    monkeypatch.setattr(Planner, "batches", watched)
    launch(draft)
    assert in_transaction == [False] * 7
