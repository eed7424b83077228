"""The order of a screen's texts is stored when the seat is taken, and only read afterwards."""

from collections import Counter
from itertools import accumulate, product
from random import Random
from statistics import fmean

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from campaigns.collecting import answers, raters, seats
from campaigns.planning import orders
from campaigns.protocols import protocols
from campaigns.protocols.base import Candidate
from campaigns.ratings.judgements import ratings_of
from tests.builders import ApiClient, make_campaign, make_testset, rate, shown_texts


def by_variant(text):
    return int(text.split()[1]) + 1


def test_another_generator_changes_nothing_that_was_shown(project, api, monkeypatch):
    campaign = make_campaign(make_testset(project, 12, "abcd"), "ranking", raters=1)
    rater = campaign.participants.get()
    rate(rater, by_variant, most=8)

    def everything():
        paths = ["next", *(f"answered/{number}" for number in range(1, 9))]
        screens = [ApiClient(rater.token).get(f"/api/v1/rate/{path}/").json() for path in paths]
        return screens, api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue()

    before, old_order = everything(), orders.shown_order(4, 60)
    for module in (orders, seats):
        monkeypatch.setattr(module, "Random", lambda seed: Random(f"other {seed}"))
    assert orders.shown_order(4, 60) != old_order
    assert everything() == before


def test_each_item_of_a_batch_is_turned_whatever_its_number_of_texts(project):
    """Every other segment has two equal outputs, and the controls merge segments into batches."""
    outputs = {name: [f"variant {i} of {n}" for n in range(40)] for i, name in enumerate("abc")}
    outputs["c"][::2] = outputs["b"][::2]
    testset = make_testset(project, 40, outputs=outputs)
    plan = {"raters": 6, "raters_per_item": 6, "controls": 0.05}
    campaign = make_campaign(testset, "ranking", **plan)
    shown = {}
    for rater in campaign.participants.all():
        for assignment in rate(rater, lambda text: 1):
            shown[assignment.pk] = assignment.order
    assert shown == dict(campaign.assignments.values_list("pk", "order"))
    for count in (2, 3):
        seen = {tuple(order) for order in shown.values() if len(order) == count}
        assert len(seen) > 1 and all(sorted(order) == list(range(count)) for order in seen)


def test_a_raters_positions_are_balanced_and_exported_as_shown(project):
    campaign = make_campaign(make_testset(project, 12), "sxs-adequacy", raters=1)
    shown = [shown_texts(each) for each in rate(campaign.participants.get(), by_variant)]
    ratings = list(ratings_of(campaign))
    assert set(Counter((r.system, r.position) for r in ratings).values()) == {6}
    assert all(shown[r.number - 1][r.position - 1] == r.target for r in ratings)
    assert all(r.score == by_variant(r.target) for r in ratings)


def test_a_late_answer_and_its_replacement_each_keep_the_order_that_was_shown(project):
    campaign = make_campaign(make_testset(project, 1, "abcde"), "ranking")
    first, second = campaign.participants.all()
    left = answers.next_item(first)
    raters.revoke(first)
    (taken,) = rate(second, by_variant)
    late = {"scores": [by_variant(text) for text in shown_texts(left)]}
    answers.submit(first, left.pk, answers.Submission("late", late))
    ratings = list(ratings_of(campaign))
    assert taken.pk != left.pk and len(ratings) == 10
    assert all(rating.score == by_variant(rating.target) for rating in ratings)


@pytest.mark.parametrize("protocol", protocols().values(), ids=protocols())
def test_no_screen_has_more_texts_than_a_seat_turns(protocol):
    texts = [Candidate(text=str(n), outputs=[n]) for n in range(12)]
    screens = protocol.dealer(protocol.default_settings(), Random(1))(texts)
    assert max(map(len, screens)) <= protocol.most_texts(protocol.default_settings())


def test_the_migration_stores_what_version_1_showed(transactional_db, project):
    testset = make_testset(project, 1)
    executor = MigrationExecutor(connection)
    newest = executor.loader.graph.leaf_nodes()
    apps = executor.migrate([("campaigns", "0002_drafts_and_deleting")]).apps
    # Texts, one per seat, taken, rotation, and the order that the release showed for seat 3.
    cases = [
        (1, False, True, 77, [0]),
        (2, False, True, 60, [1, 0]),
        (2, False, True, 61, [0, 1]),
        (5, False, True, 1_006_632_907, [2, 1, 4, 3, 0]),
        (3, False, False, 0, [0, 1, 2]),
        (2, True, True, 60, [1]),
        (12, True, False, 0, [3]),
    ]
    try:
        campaigns = apps.get_model("campaigns", "Campaign").objects
        campaign = campaigns.create(project_id=project.pk, settings_json={})
        passage = campaign.passages.create(segment_id=testset.segments.get().pk, shown={})
        rater = campaign.participants.create(name="rater")
        for count, by_seat, is_taken, rotation, _ in cases:
            item = campaign.items.create(
                passage=passage, candidates=[{}] * count, batch=0, seats=4, by_seat=by_seat
            )
            holder = rater if is_taken else None
            campaign.assignments.create(
                item=item, batch=0, seat=3, participant=holder, rotation=rotation
            )
    finally:
        MigrationExecutor(connection).migrate(newest)
    stored = project.campaigns.get().assignments.order_by("pk").values_list("order", flat=True)
    assert list(stored) == [case[-1] for case in cases]


def test_of_two_sides_none_follows_from_the_screens_before_and_neither_gets_far_ahead():
    rounds = [
        [orders.shown_order(2, start * orders.ROUND + turn)[0] for turn in range(orders.ROUND)]
        for start in range(200)
    ]
    for sides in rounds:
        leads = list(accumulate(2 * side - 1 for side in sides))
        assert max(map(abs, leads)) <= 3 and leads[19::20] == [0, 0, 0]
    for back, turn in product((1, 2), range(2, orders.ROUND)):
        assert 0.25 < fmean(sides[turn] != sides[turn - back] for sides in rounds) < 0.75


@pytest.mark.parametrize("plan", [{}, {"dealing": "shares", "controls": 0.2}])
def test_a_rater_cannot_tell_the_next_screens_sides(project, plan):
    campaign = make_campaign(make_testset(project, 120), "sxs-adequacy", raters=1, **plan)
    real = [a for a in rate(campaign.participants.get()) if a.item.kind == "system"]
    sides = [shown_texts(assignment)[0].startswith("variant 0") for assignment in real]
    assert sum(sides) == 60
    for first in (0, 1):
        changes = [a != b for a, b in zip(sides[first::2], sides[first + 1 :: 2], strict=False)]
        assert 0.2 < fmean(changes) < 0.8
