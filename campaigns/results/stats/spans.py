"""Errors that raters marked: how many of each kind, and how far raters mark the same places."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import pandas as pd

_Span = dict[str, Any]
_OUTPUT = ["segment", "system"]


@dataclass
class Overlap:
    """Of the raters `a` and `b`, or else pooled over all `pairs` of raters."""

    n: int
    character_f1: float | None
    found_by_both: float | None
    same_severity: float | None
    same_category: float | None
    a: str = field(default="", init=False)
    b: str = field(default="", init=False)
    pairs: Sequence["Overlap"] = field(default=(), init=False)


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


def overlap(ratings: pd.DataFrame) -> Overlap:
    """Of the errors with a position. A rater's later rating replaces an earlier one."""
    outputs: dict[tuple[Any, str], dict[str, list[_Span]]] = defaultdict(dict)
    for segment, system, rater, spans in ratings[[*_OUTPUT, "rater", "spans"]].to_numpy():
        outputs[segment, system][rater] = [span for span in spans if span["start"] is not None]
    by_pair: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for raters in outputs.values():
        for a, b in combinations(sorted(raters), 2):
            by_pair[a, b].update(_compare(raters[a], raters[b]))
    pooled = _shares(sum(by_pair.values(), Counter()))
    pooled.pairs = [_shares(counts) for _, counts in sorted(by_pair.items())]
    for pair, (a, b) in zip(pooled.pairs, sorted(by_pair), strict=True):
        pair.a, pair.b = a, b
    return pooled


def _compare(a: list[_Span], b: list[_Span]) -> Counter[str]:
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
                if span.get("category"):
                    counts["categorised"] += 1
                for key in ("severity", "category"):
                    if span.get(key) and any(span[key] == other.get(key) for other in met):
                        counts[key] += 1
    return counts


def _common(a: _Span, b: _Span) -> int:
    if a["side"] != b["side"]:
        return 0
    return max(min(a["end"], b["end"]) - max(a["start"], b["start"]), 0)


def _joined(spans: list[_Span]) -> list[_Span]:
    """Without overlaps, so that a character that one rater marked twice counts once."""
    joined: list[_Span] = []
    for span in sorted(spans, key=lambda span: (span["side"], span["start"])):
        if joined and _common(joined[-1], span):
            joined[-1]["end"] = max(joined[-1]["end"], span["end"])
        else:
            joined.append(dict(span))
    return joined


def _shares(counts: Counter[str]) -> Overlap:
    def share(part: str, whole: str) -> float | None:
        return counts[part] / counts[whole] if counts[whole] else None

    f1, found = share("in_common", "characters"), share("found", "errors")
    severity, category = share("severity", "found"), share("category", "categorised")
    return Overlap(counts["n"], f1, found, severity, category)
