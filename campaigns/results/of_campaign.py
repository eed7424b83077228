"""Reads a campaign's ratings and design from the database."""

import hashlib
from functools import partial

from django.db.models import Count, Max

from campaigns.collecting.progress import progress
from campaigns.collecting.raters import profile_of
from campaigns.models import Campaign, Goal, Judgement, Participant
from campaigns.models.people import PROFILE
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import raters_of
from campaigns.results.frame import read_frame
from campaigns.results.rating_set import Design, Profile, RatingSet
from campaigns.results.stored_scores import stored_segment_scores
from mtcore.models import MetricResult
from mtcore.scoring.scores import score_table


def results_stamp(campaign: Campaign) -> str:
    """Changes with anything that the results depend on."""
    campaigns = [campaign.pk, *campaign.origin_ids()]
    # Judgements are only ever added, and imported ratings never change.
    judgements = Judgement.objects.filter(assignment__campaign__in=campaigns)
    raters = Participant.objects.filter(campaign__in=campaigns)
    goal = Goal.objects.filter(campaign=campaign).first()
    # A score that is computed or imported again gets a new row.
    scores = MetricResult.objects.filter(output__entries__campaign=campaign)
    state = (
        (campaign.created, campaign.state, campaign.settings_json),
        judgements.aggregate(Count("pk"), Max("pk")),
        list(raters.values_list("name", "person", "excluded", "exclusion_reason", *PROFILE)),
        campaign.entries.filter(is_planned=False).count(),
        (goal.budget, goal.hours, goal.is_stopped) if goal else None,
        score_table(campaign.outputs()),
        scores.aggregate(Max("pk")),
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()


def rating_set_of(campaign: Campaign, toggled: int | None = None) -> RatingSet:
    """`toggled` is the id of a rater to take as excluded or, if they are, as included."""
    ratings = read_frame(ratings_of(campaign))
    return RatingSet(ratings, campaign.protocol, campaign.settings, _design(campaign, toggled))


def _design(campaign: Campaign, toggled: int | None) -> Design:
    raters = raters_of(campaign)
    testset = campaign.testset
    here = not campaign.is_imported
    goal = Goal.objects.filter(campaign=campaign).first()
    outputs = campaign.outputs()
    return Design(
        source_lang=testset.source_lang if testset else "",
        target_lang=testset.target_lang if testset else "",
        is_standardised=not here and campaign.imported.is_standardised,
        against=campaign.settings.against if here else "",
        context=_has_context(campaign) if here else None,
        by_document=campaign.by_document,
        stretch=_stretch(campaign) if campaign.by_document else None,
        collected_here=here,
        is_simulated=campaign.is_simulated,
        is_running=campaign.state != Campaign.State.CLOSED and progress(campaign).missing > 0,
        is_selection=hasattr(campaign, "selection"),
        is_balanced=campaign.balance_domains,
        has_unmatched_raters=any(
            rater.campaign_id != campaign.pk and not rater.person_id for rater in raters
        ),
        profiles={rater.name: Profile(**profile_of(rater)) for rater in raters},
        excluded={r.name: r.exclusion_reason for r in raters if r.excluded != (r.pk == toggled)},
        systems=list(outputs.values_list("system__name", flat=True)) if goal else [],
        budget=goal.budget if goal else None,
        hours=goal.hours if goal else None,
        stopped_early=goal is not None and goal.is_stopped,
        metrics=score_table(outputs),
        segment_scores=partial(stored_segment_scores, campaign) if testset else None,
    )


def _stretch(campaign: Campaign) -> int | None:
    named = campaign.rated_testset.segments.exclude(document="").order_by()
    longer = named.values("document").annotate(size=Count("pk"))
    is_cut = longer.filter(size__gt=campaign.longest_stretch).exists()
    return campaign.longest_stretch if is_cut else None


def _has_context(campaign: Campaign) -> bool | None:
    """Whether raters saw a segment's document or its neighbours. `None` if they saw nothing."""
    if not campaign.passages.exists():
        return None
    if campaign.by_document or campaign.hides_original:
        return campaign.by_document
    passages = campaign.passages.values_list("shown", flat=True)[:200]
    return any(shown["before"] or shown["after"] for shown in passages)
