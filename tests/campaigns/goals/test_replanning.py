"""A goal is planned outside any transaction, so raters and other planners can get in between."""

from unittest.mock import Mock

import pytest
from django.db import connection

from campaigns.goals import replanning
from campaigns.goals.steering import change_goal, steer_all
from campaigns.models import Campaign, Goal
from evalsite.common.errors import InputError
from tests.builders import make_campaign, make_testset, rate


@pytest.fixture
def campaign(transactional_db, project):
    goal = {"kind": "pair", "budget": 40, "stops": False}
    return make_campaign(make_testset(project, 60), raters=1, goal=goal)


def while_planning(monkeypatch, happen):
    """Returns a list that tells for each plan whether it was made in a transaction."""
    plan, plans = replanning.plan, []

    def slow_plan(*arguments):
        plans.append(connection.in_atomic_block)
        happen()
        return plan(*arguments)

    monkeypatch.setattr(replanning, "plan", slow_plan)
    return plans


def assert_used_up(campaign, budget):
    rate(campaign.participants.get())
    campaign.refresh_from_db()
    rated = campaign.assignments.filter(revision=1)
    assert campaign.planned == campaign.assignments.count() == rated.count() == budget
    assert campaign.passages.values("segment").distinct().count() == budget / 2


@pytest.mark.parametrize("budget", [30, 80])
def test_a_rater_who_never_pauses_does_not_keep_a_plan_out(campaign, monkeypatch, budget):
    plans = while_planning(monkeypatch, lambda: rate(campaign.participants.get(), most=4))
    change_goal(Goal.objects.get(), budget, stops=False)
    assert plans == [False, False]
    assert_used_up(campaign, budget)


def test_a_budget_that_raters_pass_meanwhile_is_refused(campaign, monkeypatch):
    while_planning(monkeypatch, lambda: rate(campaign.participants.get(), most=6))
    with pytest.raises(InputError, match="ratings already"):
        change_goal(Goal.objects.get(), 10, stops=False)
    assert Goal.objects.get().budget == 40
    assert_used_up(campaign, 40)


def test_a_change_begins_again_if_the_worker_was_quicker(campaign, monkeypatch):
    plans = while_planning(monkeypatch, steer_all)
    change_goal(Goal.objects.get(), 60, stops=False)
    assert len(plans) == 2
    assert list(Goal.objects.get().decisions.values_list("kind", flat=True)) == [
        "plan",
        "change",
        "plan",
    ]
    assert_used_up(campaign, 60)


@pytest.fixture
def short_steps(monkeypatch):
    """Eight screens are written ahead. Returns how many seats each deletion has removed."""
    remove, removed = replanning.remove_batches, []

    def noting(*arguments):
        removed.append(remove(*arguments))
        return removed[-1]

    monkeypatch.setattr(replanning, "remove_batches", noting)
    monkeypatch.setattr(replanning, "_screens_ahead", lambda campaign: 8)
    monkeypatch.setattr(replanning, "_SEATS_PER_STEP", 10)
    return removed


def rate_while_steered(campaign):
    while rate(campaign.participants.get(), most=4):
        steer_all()


def test_a_long_plan_is_removed_in_short_steps(campaign, short_steps):
    change_goal(Goal.objects.get(), 30, stops=False)
    assert sum(short_steps) == 40 and max(short_steps) == 10
    assert Campaign.objects.get().planned == 30
    rate_while_steered(campaign)
    assert_used_up(campaign, 30)


def test_a_kill_before_the_swap_loses_none_of_the_budget(campaign, short_steps, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(replanning, "apply", Mock(side_effect=SystemExit))
        change_goal(Goal.objects.get(), 30, stops=False)
    assert (campaign.assignments.count(), Campaign.objects.get().planned) == (10, 40)
    rate_while_steered(campaign)
    assert_used_up(campaign, 40)


def test_shortening_stops_at_a_batch_that_a_rater_has_taken(campaign, short_steps):
    rate(campaign.participants.get(), most=23)
    replanning.shorten(Goal.objects.get(), kept=-1)
    assert (campaign.assignments.count(), Goal.objects.get().unwritten) == (30, 10)
