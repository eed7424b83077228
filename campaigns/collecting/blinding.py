"""Everything that is sent to a rater is built here, and none of it names a system or a control."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, NotRequired, TypedDict

from django.urls import reverse
from django.utils.translation import gettext

from campaigns.models import Assignment, Campaign, Judgement, Participant, Practice
from campaigns.planning.planner import Planner
from campaigns.protocols.unfinished import write_unfinished
from evalsite.common.languages import direction

_PREVIEW_ITEMS = 10
_PREVIEW_DOCUMENTS = 2
_EXCERPT = 120  # Characters.


class RaterItem(TypedDict):
    assignment: int
    revision: int  # Of the answer that counts, or 0.
    source: str | None
    reference: str | None
    before: str | None
    after: str | None
    candidates: list[dict[str, Any]]  # Each has its `text`, and may have a `match` or `spans`.
    note: NotRequired[str]
    terms: NotRequired[list[dict[str, Any]]]
    media: NotRequired[list[dict[str, Any]]]  # Each has its `kind` and its `url`, and no name.
    whole: NotRequired[bool]
    answer: NotRequired[dict[str, Any]]
    number: NotRequired[int | None]
    excerpt: NotRequired[str]
    page: NotRequired[int]  # Only in a preview.


class SavedAnswer(TypedDict):
    assignment: int
    revision: int
    number: int | None
    answer: dict[str, Any]


class ListedItem(TypedDict):
    assignment: int
    number: int | None
    excerpt: str
    whole: bool
    flagged: bool
    comment: str


class RaterProgress(TypedDict):
    done: int
    expected: int
    fixed: bool  # Whether that is their own share. In a pool it is only an even part of the plan.
    state: str


def item_for_rater(campaign: Campaign, assignment: Assignment) -> RaterItem:
    item = assignment.item
    candidates = [item.candidates[index] for index in assignment.order]
    rater = assignment.participant_id
    shown = _item(campaign, assignment.pk, item.passage.shown, candidates, item.is_whole, rater)
    return shown | {"revision": assignment.revision}


def answered_item_for_rater(
    campaign: Campaign, assignment: Assignment, judgement: Judgement | None
) -> RaterItem:
    item = item_for_rater(campaign, assignment)
    if judgement is None:
        return item
    return item | {"answer": _answer(campaign, assignment, judgement), "number": assignment.number}


def own_item_for_rater(
    campaign: Campaign, assignment: Assignment, judgement: Judgement | None
) -> RaterItem:
    item = answered_item_for_rater(campaign, assignment, judgement)
    return item | {"excerpt": _excerpt(campaign, assignment)}


def saved_for_rater(campaign: Campaign, judgement: Judgement) -> SavedAnswer:
    assignment = judgement.assignment
    return SavedAnswer(
        assignment=assignment.pk,
        revision=assignment.revision,
        number=assignment.number,
        answer=_answer(campaign, assignment, judgement),
    )


def listed_for_rater(campaign: Campaign, judgement: Judgement) -> ListedItem:
    """Without the scores, or a rater could give a hidden repeat the same at a glance."""
    return ListedItem(
        assignment=judgement.assignment_id,
        number=judgement.assignment.number,
        excerpt=_excerpt(campaign, judgement.assignment),
        whole=judgement.assignment.item.is_whole,
        flagged=judgement.flagged,
        comment=judgement.comment[:_EXCERPT],
    )


def practice_for_rater(practice: Practice, number: int) -> RaterItem:
    shown = {practice.campaign.settings.against: practice.source}
    return _item(practice.campaign, number, shown, [{"text": text} for text in practice.texts])


def progress_for_rater(rater: Participant) -> RaterProgress:
    campaign = rater.campaign
    if rater.has_share:
        expected = rater.share_screens
    else:
        share = rater.quota or campaign.share
        expected = share if rater.cap is None else min(rater.cap, share)
    return RaterProgress(
        done=rater.done, expected=expected, fixed=rater.has_share, state=campaign.state
    )


def languages_for_rater(campaign: Campaign) -> dict[str, str]:
    """Those of the texts that are shown, by their side."""
    testset = campaign.rated_testset
    source = {"source": testset.source_lang} if campaign.settings.against == "source" else {}
    return source | {"target": testset.target_lang}


def screen_for_rater(campaign: Campaign) -> dict[str, Any]:
    """How the page draws items. The campaign's name is left out: it often names the systems."""
    settings = campaign.settings
    languages = languages_for_rater(campaign)
    defaults = campaign.protocol.scale.labels.values()
    labels = {
        point: gettext(label) if label in defaults else label
        for point, label in settings.scale.labels.items()
    }
    document_scale = asdict(campaign.protocol.document_scale(settings))
    return {
        "scale": asdict(settings.scale) | {"labels": labels},
        "documentScale": document_scale | {"labels": labels if campaign.protocol.has_scale else {}},
        "byDocument": campaign.by_document,
        "highlight": settings.highlight,
        "options": campaign.protocol.options_for_rater(settings.options),
        "languages": {
            side: {"lang": tag, "dir": direction(tag)} for side, tag in languages.items()
        },
    }


def instructions_for_rater(campaign: Campaign) -> list[str]:
    """In paragraphs. The default ones are translated; a researcher's own stay as written."""
    own, protocol = campaign.settings.instructions, campaign.protocol
    defaults = (protocol.instructions, *protocol.earlier_instructions)
    text = next((gettext(default) for default in defaults if own.split() == default.split()), own)
    paragraphs = re.split(r"\n\s*\n", text)
    if campaign.prefill:
        paragraphs.append(
            gettext(
                "Some errors are marked already. They are only suggestions, and some of them are "
                "wrong. Remove those that are no errors, correct the others where needed, and add "
                "what was missed."
            )
        )
    return paragraphs


def preview_items(campaign: Campaign) -> list[RaterItem]:
    pages = (page for batch in Planner(campaign).batches() for page in batch.pages)
    first = islice(pages, _PREVIEW_DOCUMENTS if campaign.by_document else _PREVIEW_ITEMS)
    items: list[RaterItem] = []
    for index, page in enumerate(first):
        for screen in page.screens:
            candidates = screen.candidates[:1] if screen.by_seat else screen.candidates
            item = _item(campaign, len(items) + 1, screen.shown, candidates, screen.is_whole)
            items.append(item | {"page": index})
    return items


def _answer(campaign: Campaign, assignment: Assignment, judgement: Judgement) -> dict[str, Any]:
    answer = {"comment": judgement.comment, "flagged": judgement.flagged}
    if not judgement.answers:
        return answer
    stored = dict(zip(sorted(assignment.order), judgement.answers, strict=True))
    protocol, _ = campaign.protocol_for(assignment.item.is_whole)
    write = write_unfinished if judgement.flagged else protocol.write_answers
    return answer | write([stored[index] for index in assignment.order])


def _excerpt(campaign: Campaign, assignment: Assignment) -> str:
    """What an item is known by in a list. A list of translations would show up the controls."""
    item = assignment.item
    original = item.passage.shown["source"] or item.passage.shown["reference"]
    is_rated = assignment.revision > 0 and not assignment.flagged
    if item.is_whole:
        return ""
    if original and (is_rated or not campaign.hides_original):
        return original[:_EXCERPT]
    return "" if campaign.controls else item.candidates[assignment.order[0]]["text"][:_EXCERPT]


def _item(
    campaign: Campaign,
    assignment: int,
    shown: Mapping[str, Any],
    candidates: Sequence[Mapping[str, Any]],
    is_whole: bool = False,
    rater: int | None = None,
) -> RaterItem:
    passage = {} if is_whole else shown
    # A neighbour may be a later item, whose original must stay unseen until then.
    context = {} if campaign.hides_original else passage
    item = RaterItem(
        assignment=assignment,
        revision=0,
        source=passage.get("source"),
        reference=passage.get("reference"),
        before=context.get("before"),
        after=context.get("after"),
        candidates=[
            {key: one[key] for key in ("text", "match", "spans") if key in one}
            for one in candidates
        ],
    )
    if "terms" in passage:
        item["terms"] = passage["terms"]
    if "note" in passage:
        item["note"] = passage["note"]
    if "media" in passage:
        item["media"] = [_media(each["file"], each["kind"], rater) for each in passage["media"]]
    return item | {"whole": True} if is_whole else item


def _media(file: int, kind: str, rater: int | None) -> dict[str, Any]:
    """Without a rater it is a preview, for one of the project's members."""
    url = reverse("rate-media", args=[rater, file]) if rater else reverse("media-file", args=[file])
    return {"kind": kind, "url": url}


def storage_prefix(rater: Participant) -> str:
    """Of the keys in their browser. An id alone would clash with a site that once ran here."""
    return f"evalsite:{int(rater.campaign.created.timestamp())}:{rater.pk}:"
