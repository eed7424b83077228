"""Errors that raters marked: how many of each kind, and how far raters mark the same places."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import pandas as pd

Span = dict[str, Any]
_OUTPUT = ["segment", "system"]


def marked(ratings: pd.DataFrame) -> pd.DataFrame:
    """The ratings whose errors are known, with those parsed, and each rating's `share`.

    Shares average over an output's ratings and then over the system's segments, as its mean does.
    """
    known = ratings.loc[ratings.spans != "", ["rater", *_OUTPUT, "spans"]]
    of_output = known.groupby(_OUTPUT).rater.transform("size")
    segments = known.groupby("system").segment.transform("nunique")
    return known.assign(spans=known.spans.map(json.loads), share=1 / (of_output * segments))


def errors(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row for each error in `marked` ratings. Summed, `share` gives errors per segment."""
    rows = [
        (system, share, span["severity"], span.get("category") or "", span["start"] is not None)
        for system, share, spans in zip(ratings.system, ratings.share, ratings.spans, strict=True)
        for span in spans
    ]
    return pd.DataFrame(rows, columns=["system", "share", "severity", "category", "placed"])


def overlap(ratings: pd.DataFrame) -> dict[str, Any]:
    """How far each two raters of an output marked the same places, and all pairs pooled."""
    by_pair: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for raters in _shared_outputs(ratings):
        for a, b in combinations(sorted(raters), 2):
            by_pair[a, b].update(_compare(raters[a], raters[b]))
    pairs = [{"a": a, "b": b, **_shares(counts)} for (a, b), counts in sorted(by_pair.items())]
    return _shares(sum(by_pair.values(), Counter())) | {"pairs": pairs}


def _shared_outputs(ratings: pd.DataFrame) -> Iterator[dict[str, list[Span]]]:
    """Each rater's errors with a place. A later rating replaces an earlier one."""
    outputs: dict[tuple[Any, str], dict[str, list[Span]]] = defaultdict(dict)
    for segment, system, rater, spans in ratings[[*_OUTPUT, "rater", "spans"]].to_numpy():
        outputs[segment, system][rater] = [span for span in spans if span["start"] is not None]
    return (raters for raters in outputs.values() if len(raters) > 1)


def _compare(a: list[Span], b: list[Span]) -> Counter[str]:
    joined_a, joined_b = _joined(a), _joined(b)
    counts = Counter(
        n=1,
        characters=sum(span["end"] - span["start"] for span in joined_a + joined_b),
        in_common=2 * sum(_common(x, y) for x, y in product(joined_a, joined_b)),
        errors=len(a) + len(b),
    )
    for own, others in ((a, b), (b, a)):
        for span in own:
            if met := [other for other in others if _common(span, other)]:
                counts["found"] += 1
                counts["categorised"] += bool(span.get("category"))
                for field in ("severity", "category"):
                    same = any(span.get(field) == other.get(field) for other in met)
                    counts[field] += same and bool(span.get(field))
    return counts


def _common(a: Span, b: Span) -> int:
    if a["side"] != b["side"]:
        return 0
    return max(min(a["end"], b["end"]) - max(a["start"], b["start"]), 0)


def _joined(spans: list[Span]) -> list[Span]:
    """Without overlaps, so that a character that one rater marked twice counts once."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span["side"], span["start"])):
        if joined and _common(joined[-1], span):
            joined[-1]["end"] = max(joined[-1]["end"], span["end"])
        else:
            joined.append(dict(span))
    return joined


def _shares(counts: Counter[str]) -> dict[str, Any]:
    def share(part: str, whole: str) -> float | None:
        return counts[part] / counts[whole] if counts[whole] else None

    return {
        "n": counts["n"],
        "character_f1": share("in_common", "characters"),
        "found_by_both": share("found", "errors"),
        "same_severity": share("severity", "found"),
        "same_category": share("category", "categorised"),
    }
