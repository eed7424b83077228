"""Reads a campaign's judgements as rows of the ratings table."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, Q

from campaigns.models import Campaign, Goal, Judgement
from campaigns.protocols.unfinished import unfinished_as_column
from campaigns.ratings.imported_blocks import imported_ratings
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
    "shown": F(f"{_ITEM}__passage__shown"),
    "segment": F(f"{_SEGMENT}__number"),
    **{name: F(f"{_SEGMENT}__{name}") for name in _OF_SEGMENT},
}
_COPIED = ("rater", "segment", "item", "flagged", "comment", "number", *_OF_SEGMENT)


def ratings_of(campaign: Campaign) -> Iterator[Rating]:
    """The ratings that count, oldest first, read in constant memory."""
    if campaign.is_imported:
        yield from imported_ratings(campaign)
        return
    names = dict(campaign.outputs().values_list("pk", "system__name"))
    goal = Goal.objects.filter(campaign=campaign).values_list("kind", flat=True).first() or ""
    newest = Judgement.objects.filter(
        assignment__campaign=campaign, revision=F("assignment__revision")
    )
    # A control document's score as a whole is asked for only so that the page looks the same.
    newest = newest.filter(Q(assignment__item__is_whole=False) | Q(assignment__item__kind="system"))
    rows = newest.order_by("pk").values("answers", "flagged", "comment", "created", **_FIELDS)
    for row in rows.iterator(chunk_size=200):
        yield from _ratings(campaign, dict(row), names, goal)


def _ratings(
    campaign: Campaign, row: dict[str, Any], names: dict[int, str], goal: str
) -> Iterator[Rating]:
    common: dict[str, Any] = {name: row[name] for name in _COPIED} | {
        "adaptive_goal": goal,
        "seconds": round(row["active"], 1) or None,
        "reference": row["shown"]["reference"] or "",
        "time": row["created"].isoformat(timespec="seconds"),
    }
    if row["is_whole"]:
        common |= {"source": "", "reference": ""}
    order = row["order"]
    protocol, settings = campaign.protocol_for(row["is_whole"])
    for answered, index in enumerate(sorted(order)):
        candidate = row["candidates"][index]
        shown: dict[str, Any] = {
            "kind": _kind(row, index),
            "target": candidate["text"],
            "position": order.index(index) + 1,
            "match": candidate.get("match", {}).get("percent"),
        }
        systems = [names[output] for output in candidate["outputs"]] or [candidate["condition"]]
        answer = row["answers"][answered] if row["answers"] else {}
        observed: list[dict[str, Any]]
        if row["flagged"]:
            observed = [{"given_with_flag": unfinished_as_column(answer, candidate["text"])}]
        else:
            observed = list(protocol.observe(answer, settings))
        for observation in observed:
            for system in systems:
                yield Rating(system=system, **common | shown | observation)


def _kind(row: dict[str, Any], index: int) -> str:
    """A control replaces one text of its screen, and the others are repeats."""
    if row["is_whole"]:
        return "document"
    return row["kind"] if row["altered"] in (None, index) else "repeat"
