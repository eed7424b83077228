"""The side-by-side browser: which segments are shown, in which order, and with what."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaigns.comparison import differences
from campaigns.comparison.comparison import Comparison
from campaigns.comparison.human_scores import HUMAN
from campaigns.comparison.marks import ShownFinding, Stretch, shown_finding, stretches
from campaigns.results.figures import plain
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement
from mtcore.models import Output
from mtcore.scoring.checking import examined

ANY_CHECK = "checks"


@dataclass
class ShownText:
    name: str
    text: str | None
    tags: list[dict[str, str]] | None  # Each `word`, with its `universal` and its `fine` tag.


@dataclass
class ShownOutput(ShownText):
    pieces: list[tuple[str, bool]]  # Stretches of the text, and whether each is highlighted.
    scores: dict[str, float | None]  # By the metric's key.
    findings: list[ShownFinding]
    stretches: list[Stretch]  # The pieces, cut further where a finding starts or ends.
    unjudged: bool  # A judge was asked, and gave no spans that could be read.


@dataclass
class ShownSegment:
    number: int
    gap: float | None
    source: ShownText
    references: list[ShownText]
    outputs: list[ShownOutput]
    source_stretches: list[Stretch]  # Marked where a translation lacks something.


@dataclass
class NgramLead:
    """What the system `name` gets right and the `other` misses."""

    name: str
    other: str
    ngrams: list[differences.LeadingNgram]


@dataclass(frozen=True)
class Browser:
    comparison: Comparison
    sort: str = "number"  # Or by the gap: "gap" in size, "first" or "second" for the one ahead.
    search: str = ""
    ngram: str = ""  # Only where the reference has it, and one of two systems but not the other.
    show: str = ""  # "different", "disputed", or an adequacy bin that all systems fall in.
    marks: str = "systems"  # Or "reference": what a translation's words are compared with.
    limit: int | None = None
    findings: str = ""  # Only where this metric, or any check, has found something.

    @cached_property
    def sources(self) -> list[str]:
        return list(self.comparison.contents.testset.segments.values_list("source", flat=True))

    @cached_property
    def references(self) -> list[Output]:
        chosen = self.comparison.reference
        return [chosen] if chosen else self.comparison.contents.references

    @cached_property
    def metrics(self) -> list[Metric]:
        """The scores that stand beside each translation."""
        chosen, human = self.comparison.metric, self.comparison.human
        automatic = [chosen] if chosen and chosen.key != HUMAN else []
        return automatic + ([human.metric] if human else [])

    @cached_property
    def _scores(self) -> dict[str, np.ndarray]:
        """(systems, segments) for each of `metrics`."""
        unscored = np.full(len(self.sources), np.nan)
        found = {}
        for metric in self.metrics:
            scores = {n: m.segment_scores() for n, m in self.comparison.measured(metric).items()}
            found[metric.key] = np.array([scores.get(n, unscored) for n in self.comparison.names])
        return found

    def _gaps(self, metric: Metric | None) -> np.ndarray:
        """The first system's lead over the best of the others. Alone, its own score."""
        if not metric or metric.key not in self._scores:
            return np.full(len(self.sources), np.nan)
        scores = self._scores[metric.key] * (1 if metric.higher_is_better else -1)
        return scores[0] - np.fmax.reduce(scores[1:]) if len(scores) > 1 else scores[0]

    @cached_property
    def indices(self) -> list[int]:
        """The chosen segments from 0, in the chosen order. Those without a gap come last."""
        found = np.flatnonzero(self.comparison.mask & self._shown())
        if self.findings:
            found = found[[self._has_findings(index) for index in found.tolist()]]
        if self.search:
            columns = [self.sources, *(o.texts for o in self.references + self.comparison.outputs)]
            wanted = _folded(self.search)
            found = found[[any(wanted in _folded(c[i] or "") for c in columns) for i in found]]
        if self.ngram:
            found = found[[self._splits_on_ngram(index) for index in found.tolist()]]
        if self.sort != "number":
            gaps = self._gaps(self.comparison.metric)[found]
            key = {"gap": -np.abs(gaps), "first": -gaps, "second": gaps}[self.sort]
            found = found[np.argsort(key, kind="stable")]
        return found[: self.limit].tolist()

    def _shown(self) -> np.ndarray:
        if not self.show:
            return np.ones(len(self.sources), bool)
        if self.show == "different":
            rows = zip(*(output.texts for output in self.comparison.outputs), strict=True)
            return np.array([len(set(row)) > 1 for row in rows])
        human = self.comparison.human
        if human and self.show == "disputed":
            return self._gaps(self.comparison.metric) * self._gaps(human.metric) < 0
        if human and all(name in human.bins for name in self.comparison.names):
            return np.all([human.bins[name] == self.show for name in self.comparison.names], axis=0)
        return np.zeros(len(self.sources), bool)

    @cached_property
    def _examined(self) -> dict[str, dict[str, Measurement]]:
        outputs = dict(zip(self.comparison.names, self.comparison.outputs, strict=True))
        return examined(self.comparison.contents.testset, outputs, with_findings=True)

    def _has_findings(self, index: int) -> bool:
        return any(
            own.findings and own.findings[index]
            for key, by_system in self._examined.items()
            for own in by_system.values()
            if self.findings == key or (self.findings == ANY_CHECK and own.metric.is_check)
        )

    def _splits_on_ngram(self, index: int) -> bool:
        def has_it(output: Output) -> bool:
            return differences.has_ngram(output.texts[index], self.ngram)

        is_split = len(set(map(has_it, self.comparison.outputs))) > 1
        return is_split and any(map(has_it, self.references))

    def rows(self, indices: Sequence[int]) -> list[ShownSegment]:
        gaps = self._gaps(self.comparison.metric)
        return [self._row(index, gaps[index]) for index in indices]

    def _row(self, index: int, gap: float) -> ShownSegment:
        outputs = [self._output(place, index) for place in range(len(self.comparison.outputs))]
        findings = (finding for output in outputs for finding in output.findings)
        return ShownSegment(
            number=index + 1,
            gap=plain(gap) if len(outputs) > 1 else None,
            source=ShownText("Source", self.sources[index], self._tags(None, index)),
            references=[self._text(r, index) for r in self.references if r.texts[index]],
            outputs=outputs,
            source_stretches=stretches([(self.sources[index], False)], findings, "source"),
        )

    def _text(self, output: Output, index: int) -> ShownText:
        return ShownText(str(output), output.texts[index], self._tags(output.pk, index))

    def _output(self, place: int, index: int) -> ShownOutput:
        outputs = self.comparison.outputs
        if self.marks == "reference" or len(outputs) == 1:
            other = next(filter(None, (r.texts[index] for r in self.references)), None)
        else:
            other = outputs[0 if place else 1].texts[index]
        own = self._text(outputs[place], index)
        scores = {key: plain(rows[place, index]) for key, rows in self._scores.items()}
        pieces = differences.marked(own.text or "", other)
        findings, unjudged = [], False
        for by_system in self._examined.values():
            if own.text is not None and (found := by_system.get(own.name)) and found.findings:
                unjudged |= found.findings[index] is None
                findings += [
                    shown_finding(found.metric, finding, self.sources[index], own.text)
                    for finding in found.findings[index] or ()
                ]
        marked = stretches(pieces, findings, "target") if own.text else []
        return ShownOutput(own.name, own.text, own.tags, pieces, scores, findings, marked, unjudged)

    @cached_property
    def _taggings(self) -> dict[int | None, list[list[str]]]:
        """By the output's id, and under `None` for the source."""
        taggings = self.comparison.contents.testset.taggings
        of_outputs = taggings.filter(output__in=self.comparison.outputs + self.references)
        return {each.output_id: each.rows for each in of_outputs | taggings.filter(output=None)}

    def _tags(self, output: int | None, index: int) -> list[dict[str, str]] | None:
        rows = self._taggings.get(output)
        if not (rows and rows[index]):
            return None
        columns = zip(*(part.split() for part in rows[index]), strict=False)
        return [{"word": word, "universal": coarse, "fine": fine} for word, coarse, fine in columns]

    def ngrams(self) -> list[NgramLead]:
        """Of the first two systems."""
        if len(self.comparison.outputs) < 2:
            return []
        first, second = self.comparison.outputs[:2]
        wins: dict[Output, differences.Ngrams] = {first: Counter(), second: Counter()}
        for index in self.indices:
            a, b = first.texts[index], second.texts[index]
            if a is not None and b is not None:
                references = [reference.texts[index] for reference in self.references]
                only_a, only_b = differences.won_ngrams(a, b, references)
                wins[first].update(only_a)
                wins[second].update(only_b)
        return [
            NgramLead(str(a), str(b), differences.leading_ngrams(wins[a], wins[b]))
            for a, b in ((first, second), (second, first))
        ]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
