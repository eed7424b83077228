"""Pre-filled spans: fitting them to a campaign, and telling what a rater did with them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from campaigns.protocols.base import Answer, Candidate, Protocol
from campaigns.protocols.screen_settings import ScreenSettings
from campaigns.protocols.spans import MOST_SPANS, Span, as_column
from campaigns.protocols.typology import SEVERITIES, levels

OUTCOMES = ("kept", "changed", "removed")
_NO_ERRORS = (("source issue",), ("source error",), ("creative reinterpretation",))
_MOST_SUGGESTED = MOST_SPANS // 2  # The rater needs room for their own.


class Fitter:
    """Makes another's spans into spans that this campaign's raters could have marked."""

    def __init__(self, protocol: Protocol, settings: ScreenSettings) -> None:
        offered = protocol.options_for_rater(settings.options)
        self._severities = offered["severities"]
        self._categories = [name for name, _ in offered.get("categories", ())]
        self._marks = {levels(name): name for name in offered.get("marks", ())}

    def fit(self, spans: Iterable[Mapping[str, Any]], source: str, text: str) -> list[Span]:
        fitted = (self._fit(span, source, text) for span in spans)
        return in_order(span for span in fitted if span)[:_MOST_SUGGESTED]

    def _fit(self, given: Mapping[str, Any], source: str, text: str) -> Span | None:
        side, start, end = given["side"], given["start"], given["end"]
        named, severity = levels(given.get("category") or ""), self._severity(given["severity"])
        category = self._marks.get(named, "") if start is None else ""
        category = category or self._category(named)
        if not severity or (not category and named[-1:] in _NO_ERRORS):
            return None
        # Without categories only the translation is marked, and the rest is an omission.
        is_markable = side == "target" or bool(self._categories)
        if start is None or not is_markable or end > len(text if side == "target" else source):
            side, start, end = "target", None, None
        return Span(side=side, start=start, end=end, severity=severity, category=category)

    def _severity(self, given: str) -> str:
        """The nearest that is offered. A neutral remark does not become an error."""
        if given in self._severities:
            return given
        if given not in SEVERITIES[1:]:
            return ""
        place = SEVERITIES.index
        return min(self._severities, key=lambda name: abs(place(name) - place(given)))

    def _category(self, named: tuple[str, ...]) -> str:
        """Blank unless just one fits, so that “accuracy” is left for the rater to narrow down."""
        paths = {name: levels(name) for name in self._categories}
        same = [name for name, path in paths.items() if path == named]
        alike = same or [name for name, path in paths.items() if named and named[-1] in path]
        alike = alike or [name for name, path in paths.items() if _is_reworded(named, path)]
        return alike[0] if len(alike) == 1 else ""


def _is_reworded(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """As “Style/Unnatural or awkward” and “Style/Awkward”: one has all the words of the other."""
    if len(first) < 2 or first[:-1] != second[:-1]:
        return False
    one, other = (set(re.findall(r"\w+", path[-1])) for path in (first, second))
    return bool(one and other) and (one <= other or other <= one)


def in_order(spans: Iterable[Span]) -> list[Span]:
    """In reading order and without repeats, so that the order tells nothing of a span's origin."""
    distinct = {tuple(span.values()): span for span in spans}.values()
    return sorted(distinct, key=lambda s: (s["side"], s["start"] is None, s["start"], s["end"]))


def copies_of_planted(
    answer: Answer, candidate: Candidate, others: Iterable[tuple[Answer, Candidate]]
) -> list[Span]:
    """The errors that repeat a planted one which the rater left in another column of the screen.

    One key marks an error in every column that has its words.
    """
    believed = {
        _wording(span, other["text"])
        for theirs, other in others
        if (planted := other.get("planted"))
        for span in theirs.get("spans") or ()
        if _lies_on(span, planted)
    }
    if not believed:
        return []
    _, added = _outcomes(candidate.get("spans") or [], answer.get("spans") or [])
    return [span for span in added if _wording(span, candidate["text"]) in believed]


def _wording(span: Span, text: str) -> tuple[str, str, str]:
    is_in_text = span["side"] == "target" and span["start"] is not None
    words = text[span["start"] : span["end"]] if is_in_text else ""
    return words, span["severity"], span["category"]


def without_planted(answer: Answer, candidate: Candidate, copies: Sequence[Span] = ()) -> Answer:
    """The answer without the errors that lie mostly on a planted span, or copy another column's."""
    if not answer.get("spans"):
        return answer
    spans = [span for span in answer["spans"] if span not in copies]
    if planted := candidate.get("planted"):
        spans = [span for span in spans if not _lies_on(span, planted)]
    return answer | {"spans": spans}


def review(answer: Answer, candidate: Candidate, copies: Sequence[Span] = ()) -> dict[str, Any]:
    """The fields of a `Rating` that say what was suggested, and what became of it.

    A score that was given with a planted error in mind must not count against the system.
    """
    suggested, marked = candidate.get("spans"), answer.get("spans")
    counting = without_planted(answer, candidate, copies).get("spans")
    fields: dict[str, Any] = {}
    if counting != marked and "score" in answer:
        fields |= {"score": None, "withheld_score": answer["score"]}
    if suggested is None:
        return fields
    planted = candidate.get("planted")
    real = [span for span in suggested if span != planted]
    outcomes, added = _outcomes(real, counting or [])
    listed: list[dict[str, Any]] = [
        {**span, "outcome": outcome} for span, outcome in zip(real, outcomes, strict=True)
    ]
    if planted:
        left = [span for span in marked or () if _lies_on(span, planted)]
        outcome = "changed" if left else "removed"
        if any(_is_kept(planted, span) for span in left):
            outcome = "kept"
        listed.append({**planted, "outcome": outcome, "planted": True})
    if marked is None:
        listed = [span | {"outcome": None} for span in listed]
    else:
        fields["added_spans"] = as_column(added)
    return fields | {"prefilled_spans": json.dumps(listed, ensure_ascii=False)}


def _outcomes(suggested: list[Span], marked: list[Span]) -> tuple[list[str], list[Span]]:
    """What became of each suggestion, and the marked errors that stem from none."""
    outcomes, left = ["removed"] * len(suggested), list(marked)
    for outcome, fits in (("kept", _is_kept), ("changed", _is_changed)):
        for index, span in enumerate(suggested):
            match = next((other for other in left if fits(span, other)), None)
            if match and outcomes[index] == "removed":
                outcomes[index] = outcome
                left.remove(match)
    return outcomes, left


def _is_kept(suggested: Span, marked: Span) -> bool:
    """Giving it the category that it lacked is no change."""
    return marked == suggested | {"category": suggested["category"] or marked["category"]}


def _is_changed(suggested: Span, marked: Span) -> bool:
    if suggested["start"] is None:
        # An omission may have been given its place in the source.
        is_alike = suggested["category"] == marked["category"]
        return is_alike and (marked["start"] is None or marked["side"] == "source")
    return _lies_on(marked, suggested) or _lies_on(suggested, marked)


def _lies_on(span: Span, other: Span) -> bool:
    """With at least half of its characters."""
    start, end, first, last = span["start"], span["end"], other["start"], other["end"]
    if start is None or end is None or first is None or last is None:
        return False
    return span["side"] == other["side"] and 2 * (min(end, last) - max(start, first)) >= end - start
