"""What checks and a judge have found, as the side-by-side browser shows it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from mtcore.metrics.base import Finding, Metric


@dataclass
class ShownFinding:
    """The names of the fields are the keys of the API's JSON."""

    metric: str
    label: str
    by_model: bool  # It is a model's opinion, where a check follows a rule.
    side: str
    start: int | None
    end: int | None
    text: str
    severity: str
    category: str
    note: str


@dataclass
class Stretch:
    text: str
    differs: bool
    mark: str  # "failure", "opinion" or nothing.


def shown_finding(metric: Metric, finding: Finding, source: str, text: str) -> ShownFinding:
    whole = source if finding["side"] == "source" else text
    marked = "" if finding["start"] is None else whole[finding["start"] : finding["end"]]
    return ShownFinding(metric.key, metric.name, not metric.is_check, text=marked, **finding)


def stretches(
    pieces: Sequence[tuple[str, bool]], findings: Iterable[ShownFinding], side: str
) -> list[Stretch]:
    """The text, cut where its marking changes. A finding covers the differences within it."""
    text = "".join(piece for piece, _ in pieces)
    changes: dict[str, Counter[int]] = {key: Counter() for key in ("differs", "failure", "opinion")}
    edges = pairwise([0, *accumulate(len(piece) for piece, _ in pieces)])
    spans = [
        ("differs", *edge) for edge, (_, differs) in zip(edges, pieces, strict=True) if differs
    ]
    for each in findings:
        if each.side == side and each.start is not None and each.end is not None:
            spans.append(("opinion" if each.by_model else "failure", each.start, each.end))
    for kind, start, end in spans:
        changes[kind][start] += 1
        changes[kind][end] -= 1
    cuts = sorted({0, len(text), *(place for own in changes.values() for place in own)})
    depth: Counter[str] = Counter()
    found: list[Stretch] = []
    for start, end in pairwise(cuts):
        depth.update({kind: own[start] for kind, own in changes.items()})
        mark = next((kind for kind in ("failure", "opinion") if depth[kind]), "")
        if mark and found and found[-1].mark == mark:
            found[-1].text += text[start:end]
        else:
            found.append(Stretch(text[start:end], not mark and depth["differs"] > 0, mark))
    return found
