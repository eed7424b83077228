"""Reads a campaign's ratings and design from the database, and analyses them."""

import hashlib

from django.db.models import Count, Max

from campaigns.collecting.raters import profile_of
from campaigns.models import Campaign, Judgement
from campaigns.ratings.judgements import ratings_of
from campaigns.results import pipeline
from campaigns.results.base import Design, RatingSet, Results
from campaigns.results.frame import read_frame
from campaigns.results.supplements import supplements

_PROFILE = ("is_professional", "is_bilingual", "native_language")


def analyze_campaign(campaign: Campaign, split: str = "", toggled: int | None = None) -> Results:
    study = rating_set_of(campaign, toggled)
    for supplement in supplements():
        study = supplement.prepare(campaign, study)

    def extend(analysed: RatingSet, results: Results) -> None:
        for supplement in supplements():
            supplement.extend(campaign, analysed, results)

    return pipeline.analyze(study, split, extend)


def results_stamp(campaign: Campaign) -> str:
    """Changes with anything that the results depend on."""
    # Judgements are only ever added, and imported ratings never change.
    judgements = Judgement.objects.filter(assignment__campaign=campaign)
    raters = campaign.participants.values_list("name", "excluded", "exclusion_reason", *_PROFILE)
    state = (
        (campaign.created, campaign.state, campaign.settings_json),
        judgements.aggregate(Count("pk"), Max("pk")),
        list(raters),
        [supplement.stamp(campaign) for supplement in supplements()],
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()


def rating_set_of(campaign: Campaign, toggled: int | None = None) -> RatingSet:
    """The campaign's ratings, without those of excluded raters."""
    design = _design(campaign, toggled)
    study = RatingSet(
        read_frame(ratings_of(campaign)), campaign.protocol, campaign.settings, design
    )
    return pipeline.without_excluded(study)


def _design(campaign: Campaign, toggled: int | None) -> Design:
    raters, testset, here = campaign.participants.all(), campaign.testset, not campaign.is_imported
    return Design(
        raters_per_item=campaign.raters_per_item if here else None,
        source_lang=testset.source_lang if testset else "",
        target_lang=testset.target_lang if testset else "",
        against=campaign.settings.against if here else None,
        context=_has_context(campaign) if here else None,
        by_document=campaign.by_document,
        collected_here=here,
        is_simulated=campaign.is_simulated,
        is_running=campaign.state != Campaign.State.CLOSED
        and sum(rater.done for rater in raters) < campaign.planned,
        profiles={rater.name: profile_of(rater) for rater in raters},
        excluded={r.name: r.exclusion_reason for r in raters if r.excluded != (r.pk == toggled)},
    )


def _has_context(campaign: Campaign) -> bool:
    """Whether raters saw a segment's document, or at least its neighbours."""
    passages = campaign.passages.values_list("shown", flat=True)[:200]
    return campaign.by_document or any(shown["before"] or shown["after"] for shown in passages)
