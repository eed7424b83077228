"""What the analyst's process does: reads a campaign's ratings, analyses them and draws."""

import time

from campaigns.collecting.raters import profile_of
from campaigns.models import Campaign
from campaigns.ratings.judgements import ratings_of
from campaigns.results import cache, pipeline
from campaigns.results.base import Design, RatingSet, Results
from campaigns.results.cache import ResultsQuery, Snapshot
from campaigns.results.frame import read_frame
from campaigns.results.report import report
from campaigns.results.supplements import supplements
from mtcore.display.charts import Chart
from mtcore.display.sections import parts_of


def refresh(question: ResultsQuery, draw: bool) -> None:
    """Bring the cache up to date. With `draw`, also the charts that a page shows."""
    started = time.time()
    campaign = Campaign.objects.get(pk=question.campaign)
    stamp, snapshot = cache.stamp(campaign), cache.load(campaign, question)
    if snapshot is None or snapshot.stamp != stamp:
        snapshot = Snapshot(stamp, started, _analyze(campaign, question))
    snapshot.started = started
    if draw and snapshot.drawings is None:
        charts = [part for part in parts_of(snapshot.results.sections) if isinstance(part, Chart)]
        snapshot.drawings = {
            (f"{chart.key}.svg", dark): chart.render("svg", dark=dark)
            for chart in charts
            for dark in (False, True)
        }
    cache.store(campaign, question, snapshot)


def draw(question: ResultsQuery, key: str, format: str, dark: bool) -> bytes | None:
    for part in parts_of(_latest(question)[1].results.sections):
        if part.key == key and isinstance(part, Chart):
            return part.render(format, dark=dark)
    return None


def write_report(question: ResultsQuery) -> str:
    refresh(question, draw=True)
    campaign, snapshot = _latest(question)
    return report(campaign.name, snapshot.results, snapshot.drawings, campaign.is_simulated)


def rating_set_of(campaign: Campaign, toggled: int | None = None) -> RatingSet:
    """The campaign's ratings, without those of excluded raters."""
    design = _design(campaign, toggled)
    study = RatingSet(
        read_frame(ratings_of(campaign)), campaign.protocol, campaign.settings, design
    )
    return pipeline.without_excluded(study)


def _latest(question: ResultsQuery) -> tuple[Campaign, Snapshot]:
    campaign = Campaign.objects.get(pk=question.campaign)
    if cache.load(campaign, question) is None:
        refresh(question, draw=False)
    snapshot = cache.load(campaign, question)
    assert snapshot
    return campaign, snapshot


def _analyze(campaign: Campaign, question: ResultsQuery) -> Results:
    study = rating_set_of(campaign, question.toggled)
    for supplement in supplements():
        study = supplement.prepare(campaign, study)

    def extend(analysed: RatingSet, results: Results) -> None:
        for supplement in supplements():
            supplement.extend(campaign, analysed, results)

    return pipeline.analyze(study, question.split, extend)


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
