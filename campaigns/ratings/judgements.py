"""Reads a campaign's judgements, and those that it reuses, as rows of the ratings table."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db.models import F, Q

from campaigns.models import Campaign, Goal, Judgement, Prefill
from campaigns.protocols.prefilled import copies_of_planted, review, without_planted
from campaigns.protocols.unfinished import unfinished_as_column
from campaigns.ratings.imported_blocks import imported_ratings
from campaigns.ratings.lagging import OutputKey, counted_shares
from campaigns.ratings.reuse import earlier_raters, excluded_raters, matching_screens
from campaigns.ratings.table import Rating

_ITEM = "assignment__item"
_SEGMENT = f"{_ITEM}__passage__segment"
_OF_SEGMENT = ("document", "origlang", "domain", "source")
_FIELDS = {
    "rater": F("assignment__participant__name"),
    "order": F("assignment__order"),
    "number": F("assignment__number"),
    "active": F("assignment__seconds"),
    "item": F(_ITEM),
    **{name: F(f"{_ITEM}__{name}") for name in ("kind", "candidates", "altered", "is_whole")},
    "batch": F("assignment__batch"),
    "shown": F(f"{_ITEM}__passage__shown"),
    "segment": F(f"{_SEGMENT}__number"),
    **{name: F(f"{_SEGMENT}__{name}") for name in _OF_SEGMENT},
}
_COPIED = ("rater", "segment", "item", "flagged", "comment", "number", "rating_round", *_OF_SEGMENT)


def ratings_of(campaign: Campaign) -> Iterator[Rating]:
    """The ratings that count, oldest first. Their texts are never all in memory."""
    starts = _round_starts(campaign)
    if len(starts) < 2 and not campaign.reuses.exists():
        yield from own_ratings(campaign)
        return
    planned, excluded = _planned(campaign, starts), excluded_raters(campaign)
    shares = counted_shares(_in_rounds(campaign), planned, excluded)
    for rating in _in_rounds(campaign):
        rating.identical_share = campaign.identical_share or None
        rating.counted_share = shares.get((rating.system, int(rating.segment)))
        yield rating


def _in_rounds(campaign: Campaign) -> Iterator[Rating]:
    before = 0
    for rating in _reused(campaign):
        before = max(before, rating.rating_round or 0)
        yield rating
    for rating in own_ratings(campaign):
        if before:
            rating.rating_round = before + (rating.rating_round or 1)
        yield rating


def _round_starts(campaign: Campaign) -> list[int]:
    """The first batch of each of its own rounds."""
    return sorted(set(campaign.entries.values_list("first_batch", flat=True)))


def _planned(campaign: Campaign, starts: list[int]) -> dict[OutputKey, int]:
    """The first of its own rounds in which each output has a screen."""
    names = dict(campaign.outputs().values_list("pk", "system__name"))
    items = campaign.items.filter(kind="system", is_whole=False).order_by("batch")
    rows = items.values_list("batch", "passage__segment__number", "candidates")
    planned: dict[OutputKey, int] = {}
    for batch, segment, candidates in rows.iterator():
        for output in (pk for candidate in candidates for pk in candidate["outputs"]):
            if output in names:
                planned.setdefault((names[output], segment), bisect_right(starts, batch))
    return planned


def _reused(campaign: Campaign) -> Iterator[Rating]:
    """Each origin's rounds follow those of the one before."""
    if not (reuses := list(campaign.reuses.select_related("origin"))):
        return
    outputs, raters = list(campaign.outputs()), earlier_raters(campaign)
    places = list(campaign.rated_testset.segments.values("document", "origlang", "domain"))
    together = campaign.protocol.shows_several(campaign.settings)
    before = last = 0
    for reuse in reuses:
        origin, before = reuse.origin, last
        ratings = own_ratings(origin)
        for screen in matching_screens(ratings, dict(reuse.segments), outputs, together=together):
            if not (rater := raters.get((origin.pk, screen[0].rater))):
                continue  # They were renamed, or gave their first rating, a moment ago.
            for rating in screen:
                index = int(rating.segment) - 1
                rating = replace(rating, rater=rater.name, adaptive_goal="", **places[index])
                rating.page_start = rating.longest_page = None
                rating.rating_round = before + (rating.rating_round or 1)
                rating.reused_from, last = origin.name, max(last, rating.rating_round)
                for output in outputs:
                    if output.texts[index] == rating.target:
                        yield replace(rating, system=str(output))


def own_ratings(campaign: Campaign) -> Iterator[Rating]:
    """Those that were collected in this campaign, or imported as it."""
    if campaign.is_imported:
        yield from imported_ratings(campaign)
        return
    names = dict(campaign.outputs().values_list("pk", "system__name"))
    goals = Goal.objects.filter(campaign=campaign)
    goal, longest_page = goals.values_list("kind", "longest_page").first() or ("", None)
    page_starts = _page_starts(campaign) if longest_page else {}
    newest = Judgement.objects.filter(
        assignment__campaign=campaign, revision=F("assignment__revision")
    )
    # A control document's score as a whole is asked for only so that the page looks the same.
    newest = newest.filter(Q(assignment__item__is_whole=False) | Q(assignment__item__kind="system"))
    rows = newest.order_by("pk").values("answers", "flagged", "comment", "created", **_FIELDS)
    starts = _round_starts(campaign)
    prefills = Prefill.objects.filter(campaign=campaign).values_list("origin", flat=True)
    prefilled_by = (campaign.prefill and prefills.first()) or ""
    for found in rows.iterator(chunk_size=200):
        row: dict[str, Any] = dict(found)
        row["rating_round"] = bisect_right(starts, row["batch"]) if len(starts) > 1 else None
        row["longest_page"] = longest_page
        row["page_start"] = longest_page and page_starts.get(row["segment"], row["segment"])
        row["prefilled_by"] = "" if row["is_whole"] else prefilled_by
        yield from _ratings(campaign, row, names, goal)


def _page_starts(campaign: Campaign) -> dict[int, int]:
    """For each segment, the first one of its page."""
    items = campaign.items.order_by("pk").values_list("batch", "page", "passage__segment__number")
    firsts: dict[tuple[int, int], int] = {}
    return {number: firsts.setdefault((batch, page), number) for batch, page, number in items}


def _ratings(
    campaign: Campaign, row: dict[str, Any], names: dict[int, str], goal: str
) -> Iterator[Rating]:
    common: dict[str, Any] = {name: row[name] for name in _COPIED} | {
        "adaptive_goal": goal,
        "prefilled_by": row["prefilled_by"],
        "page_start": row["page_start"],
        "longest_page": row["longest_page"],
        "identical_share": campaign.identical_share or None,
        "seconds": round(row["active"], 1) or None,
        "reference": row["shown"]["reference"] or "",
        "time": row["created"].isoformat(timespec="seconds"),
    }
    if row["is_whole"]:
        common |= {"source": "", "reference": ""}
    order = row["order"]
    protocol, settings = campaign.protocol_for(row["is_whole"])
    screen = {
        index: (row["answers"][answered] if row["answers"] else {}, row["candidates"][index])
        for answered, index in enumerate(sorted(order))
    }
    for index, (answer, candidate) in screen.items():
        shown: dict[str, Any] = {
            "kind": _kind(row, index),
            "target": candidate["text"],
            "position": order.index(index) + 1,
            "match": candidate.get("match", {}).get("percent"),
        }
        # A system that was added while this is read has no name here yet.
        systems = [names[pk] for pk in candidate["outputs"] if pk in names]
        systems = systems or [candidate["condition"]]
        others = (column for other, column in screen.items() if other != index)
        copies = copies_of_planted(answer, candidate, others)
        real = without_planted(answer, candidate, copies)
        observed: list[dict[str, Any]]
        if row["flagged"]:
            observed = [{"given_with_flag": unfinished_as_column(real, candidate["text"])}]
        else:
            reviewed = review(answer, candidate, copies)
            observed = [each | reviewed for each in protocol.observe(real, settings)]
        for observation in observed:
            for system in systems:
                yield Rating(system=system, **common | shown | observation)


def _kind(row: dict[str, Any], index: int) -> str:
    """A control replaces one text of its screen, and the others are repeats."""
    if row["is_whole"]:
        return "document"
    return row["kind"] if row["altered"] in (None, index) else "repeat"
