"""Where pre-filled spans come from: the judge's findings, or an earlier campaign's ratings."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet, Sum

from campaigns.models import Campaign, Participant, Prefill
from campaigns.protocols import protocols
from campaigns.protocols.prefilled import Fitter
from campaigns.protocols.spans import Span
from campaigns.ratings.judged import JUDGE, judge_results, model_of
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from campaigns.ratings.table import AFTER, BY_CAMPAIGN, BY_MODEL
from evalsite.common.errors import InputError
from evalsite.common.languages import same_script
from mtcore.models import Output, Segment, TestSet
from mtcore.scoring.measurements import load_findings

_MOST_OFFERED = 100
_Marked = tuple[str, str, Sequence[Mapping[str, Any]]]  # A source, a translation and its errors.


@dataclass
class Suggestions:
    origin: str  # As in the ratings table's `prefilled_by`.
    spans: dict[str, list[Span]]  # By `key_of`. A text that nobody examined has no entry.


def key_of(source: str, text: str) -> str:
    """Spans belong to a text and not to a system, so equal texts cannot be told apart by them."""
    return hashlib.sha256(f"{' '.join(source.split())}\0{text}".encode()).hexdigest()[:16]


def origins_for(testset: TestSet) -> dict[str, str]:
    """The values that the setting `prefill` can have on this test set, with their labels."""
    origins = {}
    if judged := judge_results(testset.outputs.all()).defer("statistics").last():
        origins[JUDGE] = f"The LLM judge ({model_of(judged)}), a model"
    marking = [key for key, protocol in protocols().items() if protocol.marks_errors]
    campaigns = testset.project.campaigns.filter(protocol_key__in=marking)
    launched = campaigns.exclude(state=Campaign.State.DRAFT).select_related("testset")
    for campaign in launched.order_by("-pk")[:_MOST_OFFERED]:
        theirs = campaign.testset
        if not theirs or same_script(theirs.target_lang, testset.target_lang):
            origins[str(campaign.pk)] = f"A review of “{campaign}”"
    return origins


def basis_of(campaign: Campaign) -> list[int]:
    """What can change a draft's spans without an edit, for `Workload.basis`."""
    if not campaign.prefill or not campaign.testset_id:
        return []
    if campaign.prefill == JUDGE:
        results = judge_results(campaign.rated_testset.outputs.all())
        return sorted(results.values_list("pk", flat=True))
    origin = _campaigns(campaign)
    raters = Participant.objects.filter(campaign__in=origin, excluded=False)
    return [origin.count(), raters.aggregate(done=Sum("done", default=0))["done"]]


def gather(
    campaign: Campaign, segments: Sequence[Segment], outputs: Sequence[Output], rated: list[int]
) -> Suggestions:
    """As they are now. `rated` are the ids of the outputs that the judge must have seen."""
    if campaign.prefill == JUDGE:
        origin = judge_of([output for output in outputs if output.pk in rated])
        marked = _by_judge(segments, outputs, origin)
    elif earlier := _campaigns(campaign).first():
        origin, marked = _name_of(earlier), _by_raters(earlier)
    else:
        cause = (
            "Give prefill as judge, or the id of a launched ESA or MQM campaign of this project."
        )
        raise InputError(cause, "prefill")
    wanted = {key_of(source, text) for source, text in texts_in(segments, outputs)}
    fitter = Fitter(campaign.protocol, campaign.settings)
    spans = {
        key: fitter.fit(errors, source, text)
        for source, text, errors in marked
        if (key := key_of(source, text)) in wanted
    }
    return Suggestions(origin, spans)


def texts_in(segments: Sequence[Segment], outputs: Sequence[Output]) -> Iterator[tuple[str, str]]:
    """Each segment's source, with each of its distinct translations."""
    for segment in segments:
        for text in dict.fromkeys(output.texts[segment.number - 1] for output in outputs):
            if text is not None:
                yield segment.source, text


def judge_of(outputs: Sequence[Output]) -> str:
    """Raters find more errors where some are suggested, so all systems need the same judge."""
    models = {r.output_id: model_of(r) for r in judge_results(outputs).defer("statistics")}
    if lacking := [str(output) for output in outputs if output.pk not in models]:
        cause = f"The LLM judge has not scored {', '.join(lacking[:10])}."
        raise InputError(f"{cause} Run it on the test set’s page first.", "prefill")
    if len(names := sorted(set(models.values()))) > 1:
        cause = f"These systems were judged by different models: {', '.join(names)}."
        raise InputError(f"{cause} Judge them all with one.", "prefill")
    return f"{BY_MODEL}{names[0]}"


def check_addition(campaign: Campaign, outputs: Sequence[Output]) -> None:
    if campaign.prefill != JUDGE:
        return
    try:
        is_same = judge_of(outputs) == campaign.prefilled.origin
    except InputError as error:
        raise InputError(f"This campaign’s spans are pre-filled. {error}", "output") from None
    if not is_same:
        model = campaign.prefilled.origin.removeprefix(BY_MODEL)
        cause = f"This campaign’s spans are pre-filled by {model}, so judge the new system with it."
        raise InputError(cause, "output")


def can_gather(campaign: Campaign) -> bool:
    """False once the campaign that is reviewed has been deleted."""
    return campaign.prefill == JUDGE or _campaigns(campaign).exists()


def _campaigns(campaign: Campaign) -> QuerySet[Campaign]:
    """The one that it reviews, or none."""
    pk = campaign.prefill if campaign.prefill.isascii() and campaign.prefill.isdecimal() else 0
    marking = [key for key, protocol in protocols().items() if protocol.marks_errors]
    found = Campaign.objects.filter(pk=pk, project=campaign.project_id, protocol_key__in=marking)
    return found.exclude(state=Campaign.State.DRAFT)


def _name_of(earlier: Campaign) -> str:
    """It ends in the model's name if that began the chain of reviews."""
    name = f"{earlier.name} (simulated)" if earlier.is_simulated else earlier.name
    before = Prefill.objects.filter(campaign=earlier).values_list("origin", flat=True).first()
    return f"{BY_CAMPAIGN}{name}{AFTER}{before}" if before else f"{BY_CAMPAIGN}{name}"


def _by_judge(
    segments: Sequence[Segment], outputs: Sequence[Output], origin: str
) -> Iterator[_Marked]:
    texts = {output.pk: output.texts for output in outputs}
    for result in judge_results(outputs).order_by("pk").iterator(chunk_size=10):
        findings = load_findings(result)
        if findings and f"{BY_MODEL}{model_of(result)}" == origin:
            for segment in segments:
                index = segment.number - 1
                text, errors = texts[result.output_id][index], findings[index]
                if text is not None and errors is not None:
                    yield segment.source, text, errors


def _by_raters(earlier: Campaign) -> Iterator[_Marked]:
    """The oldest first, so that of several raters' errors the last one's are reviewed."""
    excluded = excluded_raters(earlier)
    for rating in ratings_of(earlier):
        if rating.kind == "system" and rating.spans and rating.rater not in excluded:
            yield rating.source, rating.target, json.loads(rating.spans)
