"""Seeded walks through all that happens to a campaign, with the counts checked at every step.

The right counts come from the judgements alone. EVALSITE_WALKS=500 with --long runs more walks.
"""

import os
from collections import Counter
from contextlib import suppress
from random import Random
from uuid import uuid4

import pytest
from django.utils import timezone

from campaigns.collecting import answers, crowd, raters, redealing
from campaigns.collecting.blinding import progress_for_rater
from campaigns.collecting.progress import filled_seats, progress
from campaigns.collecting.seats import LEASE
from campaigns.models import Campaign, Judgement
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_testset
from tests.campaigns.answers import plain_answer
from tests.scheduling import sweep

STEPS = 30
SEEDS = sweep(range(int(os.environ.get("EVALSITE_WALKS", 16))), short=8)


def uneven_campaign(project, random, seed, is_capped=False):
    documents = [n for n in range(4) for _ in range(random.randint(1, 4))]
    testset = make_testset(
        project,
        len(documents),
        places=[Place(f"doc{n}") for n in documents],
        source=[f"{n} " + "word " * random.randint(0, 12) for n in range(len(documents))],
    )
    # The seed's bits go through these, so that a few seeds meet most combinations.
    plan = {
        "dealing": "shares" if seed & 1 else "pool",
        "by_document": bool(seed & 2),
        "controls": 0.25 if seed & 4 else 0,
        **random.choice([{}, {"raters_per_item": 2}, {"double_share": 0.4}]),
        **random.choice([{}, {}, {"crowd_size": 2}]),
    }
    protocol = random.choice(["da", "sxs-adequacy", *([] if plan["controls"] else ["postedit"])])
    plan["scores_document"] = plan["by_document"] and protocol == "da" and random.random() < 0.5
    plan |= {"raters": 3, "seed": seed, "cap": 1 if is_capped else None}
    while True:
        try:
            return make_campaign(testset, protocol, **plan)
        except InputError as error:
            assert error.field == "cap"
            plan["cap"] += 1


class Walk:
    def __init__(self, campaign, random):
        self.campaign, self.random = campaign, random
        self.items = {item.pk: item for item in campaign.items.all()}
        self.on_screen = {}  # What each rater was shown last, and may still answer.
        self.log = []

    def rater(self, pk):
        return Campaign.objects.get(pk=self.campaign.pk).participants.get(pk=pk)

    def anyone(self, **conditions):
        found = self.campaign.participants.filter(**conditions).values_list("pk", flat=True)
        return self.rater(self.random.choice(found)) if found else None

    def answer(self, rater, assignment, flagged=False):
        item = {"candidates": assignment.order, "whole": self.items[assignment.item_id].is_whole}
        given = plain_answer(self.campaign.protocol_key, item)
        submission = answers.Submission(uuid4().hex, given, seconds=2, flagged=flagged)
        self.show(rater, answers.submit(rater, assignment.pk, submission).next)

    def show(self, rater, assignment):
        self.on_screen[rater.pk] = assignment
        if assignment:
            item = self.items[assignment.item_id]
            own = [self.items[pk] for pk in self.answered_by(rater)]
            pages = {(each.batch, each.page) for each in own}
            assert not rater.excluded and item not in own
            assert not rater.at_cap or (item.batch, item.page) in pages
            assert item.original is None or (item.batch, item.original) in pages

    def answered_by(self, rater):
        return rater.assignments.filter(number__isnull=False).values_list("item", flat=True)

    def work(self, rater, most=None, flag_share=0):
        """Returns the screens answered. A share's goalposts stand still meanwhile."""
        self.show(rater, answers.next_item(rater))
        rater = self.rater(rater.pk)
        start, count = progress_for_rater(rater), 0
        while count != most and (assignment := self.on_screen[rater.pk]):
            self.answer(rater, assignment, self.random.random() < flag_share)
            count += 1
            if start["fixed"] and not rater.at_cap:
                assert progress_for_rater(rater)["expected"] == start["expected"]
        if start["fixed"] and not self.on_screen[rater.pk]:
            assert progress_for_rater(rater)["expected"] == rater.done
        return count

    def rate(self):
        if rater := self.anyone(revoked=False):
            self.work(rater, self.random.choice([1, 2, 3, 9]), flag_share=0.1)

    def answer_late(self):
        rater = self.anyone(revoked=False)
        if rater and (assignment := self.on_screen.get(rater.pk)):
            self.answer(rater, assignment)

    def revise(self):
        rater = self.anyone(revoked=False, done__gt=0)
        if rater:
            judgement = answers.answered(rater, self.random.randint(1, rater.done))
            self.answer(rater, judgement.assignment, flagged=not judgement.flagged)

    def leave(self):
        away = self.campaign.participants.filter(pk=self.anyone().pk)
        away.update(last_seen=timezone.now() - 2 * LEASE)

    def cap(self):
        rater = self.anyone()
        raters.set_cap(rater, self.random.choice([None, rater.done, rater.done + 2, 0]))

    def revoke_or_renew(self):
        rater = self.anyone()
        (raters.renew_link if rater.revoked else raters.revoke)(rater)

    def exclude_or_include(self):
        if (rater := self.anyone()).excluded:
            raters.include(rater)
        else:
            raters.exclude(rater, "Simulated")

    def add(self):
        return raters.add(self.campaign, [uuid4().hex])

    def join(self):
        if self.campaign.crowd_size:
            crowd.set_limit(self.campaign, self.random.randint(2, 4))
            self.admit()

    def admit(self):
        with suppress(crowd.Full):
            assert crowd.join(self.campaign, uuid4().hex).screens_left

    def move(self):
        with suppress(InputError):
            rater, other = self.anyone(), self.anyone()
            left = rater.screens_left
            moved = redealing.move_rest(rater, [other], self.random.choice([None, 2]))
            assert rater.screens_left == (0 if rater.has_left else left - moved)

    def deal_flagged(self):
        redealing.deal_flagged(self.campaign)

    def step(self):
        common = [self.rate] * 5 + [self.answer_late, self.leave] * 2
        rare = [self.cap, self.revoke_or_renew, self.exclude_or_include, self.add, self.join]
        action = self.random.choice([*common, *rare, self.move, self.revise, self.deal_flagged])
        self.log.append(action.__name__)
        action()
        redealing.finish_settling()
        self.check()

    def check(self):
        campaign = Campaign.objects.get(pk=self.campaign.pk)
        judgements = Judgement.objects.filter(assignment__campaign=campaign).order_by("revision")
        rows = judgements.values_list("assignment__participant", "assignment__item", "flagged")
        newest = {(rater, item): flagged for rater, item, flagged in rows}
        everyone = {rater.pk: rater for rater in campaign.participants.all()}
        counting = Counter(
            item for (pk, item), flag in newest.items() if not (flag or everyone[pk].excluded)
        )
        seats = dict(campaign.items.values_list("pk", "seats"))
        filled = sum(min(counting[item], count) for item, count in seats.items())
        found = progress(campaign)
        assert (found.filled, found.planned) == (filled, sum(seats.values())), self.log
        assert filled_seats(Campaign.objects.all())[campaign.pk] == filled
        assert 0 <= found.flagged <= found.planned - filled
        assert all(seats[pk] == i.seats for pk, i in self.items.items() if i.original is None)
        for pk, rater in everyone.items():
            own = [item for who, item in newest if who == pk]
            assert (rater.done, rater.words) == (len(own), sum(self.items[i].words for i in own))
        return found

    def work_until_nobody_can(self):
        everyone = self.campaign.participants.filter(revoked=False).values_list("pk", flat=True)
        while sum(self.work(self.rater(pk)) for pk in everyone.all()):
            redealing.finish_settling()
        return self.check()

    def finish(self):
        if self.campaign.crowd_size:
            crowd.set_limit(self.campaign, 0)
        found = self.work_until_nobody_can()
        assert found.stranded == found.planned - found.filled - found.flagged, self.log

        # Two new raters of each kind are always enough.
        self.deal_flagged()
        self.add(), self.add()
        if self.campaign.crowd_size:
            crowd.set_limit(self.campaign, 1000)
            with suppress(crowd.Full):
                while self.work(crowd.join(self.campaign, uuid4().hex)):
                    pass
        found = self.work_until_nobody_can()
        assert (found.filled, found.flagged, found.stranded) == (found.planned, 0, 0), self.log


@pytest.mark.parametrize("seed", SEEDS)
def test_the_counts_stay_true_and_every_seat_can_be_filled(project, seed):
    random = Random(seed)
    walk = Walk(uneven_campaign(project, random, seed), random)
    for _ in range(STEPS):
        walk.step()
    walk.finish()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plan_with_the_lowest_cap_that_is_accepted_can_be_finished(project, seed):
    random = Random(seed)
    walk = Walk(uneven_campaign(project, random, seed, is_capped=True), random)
    for _ in range(STEPS // 2):
        random.choice([walk.rate, walk.rate, walk.leave, walk.admit])()
    for _ in range(walk.campaign.crowd_size):
        walk.admit()
    found = walk.work_until_nobody_can()
    assert found.filled + found.flagged == found.planned
