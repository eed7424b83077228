"""The side-by-side browser: which segments are shown, in which order, and with what."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaigns.comparison.comparison import Comparison, Row
from campaigns.comparison.differences import Ngrams, has_ngram, leading_ngrams, marked, won_ngrams
from campaigns.comparison.human_scores import HUMAN
from campaigns.results.figures import plain
from mtcore.metrics.base import Metric
from mtcore.models import Output


@dataclass(frozen=True)
class Browser:
    comparison: Comparison
    sort: str = "number"  # Or by the gap: "gap" in size, "first" or "second" for the one ahead.
    search: str = ""
    ngram: str = ""  # Only where the reference has it, and one of two systems but not the other.
    show: str = ""  # "different", "disputed", or an adequacy bin that all systems fall in.
    marks: str = "systems"  # Or "reference": what a translation's words are compared with.
    limit: int | None = None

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
        found, unscored = {}, np.full(len(self.sources), np.nan)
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
        human, nothing = self.comparison.human, np.zeros(len(self.sources), bool)
        if not self.show:
            return ~nothing
        if self.show == "different":
            rows = zip(*(output.texts for output in self.comparison.outputs), strict=True)
            return np.array([len(set(row)) > 1 for row in rows])
        if not human:
            return nothing
        if self.show == "disputed":
            return self._gaps(self.comparison.metric) * self._gaps(human.metric) < 0
        bins = [human.bins.get(name, nothing.astype(str)) for name in self.comparison.names]
        return np.all([of_system == self.show for of_system in bins], axis=0)

    def _splits_on_ngram(self, index: int) -> bool:
        in_reference = any(has_ngram(r.texts[index], self.ngram) for r in self.references)
        has_it = {has_ngram(output.texts[index], self.ngram) for output in self.comparison.outputs}
        return in_reference and len(has_it) > 1

    def rows(self, indices: Sequence[int]) -> list[Row]:
        testset, outputs = self.comparison.contents.testset, self.comparison.outputs
        taggings = testset.taggings.filter(output__in=outputs + self.references)
        tags = {t.output_id: t.rows for t in taggings | testset.taggings.filter(output=None)}
        gaps = self._gaps(self.comparison.metric)

        def text(output: Output | None, index: int) -> Row:
            tagged = tags.get(output.pk if output else None)
            return {
                "name": str(output or "Source"),
                "text": output.texts[index] if output else self.sources[index],
                "tags": _tag_columns(tagged[index]) if tagged and tagged[index] else None,
            }

        return [
            {
                "number": index + 1,
                "gap": plain(gaps[index]) if len(outputs) > 1 else None,
                "source": text(None, index),
                "references": [text(r, index) for r in self.references if r.texts[index]],
                "outputs": [
                    text(output, index) | self._judged(place, index)
                    for place, output in enumerate(outputs)
                ],
            }
            for index in indices
        ]

    def _judged(self, place: int, index: int) -> Row:
        texts = [output.texts[index] for output in self.comparison.outputs]
        if self.marks == "reference" or len(texts) == 1:
            other = next(filter(None, (r.texts[index] for r in self.references)), None)
        else:
            other = texts[0] if place else texts[1]
        return {
            "pieces": marked(texts[place] or "", other),
            "scores": {key: plain(rows[place, index]) for key, rows in self._scores.items()},
        }

    def ngrams(self) -> list[Row]:
        """What each of the first two systems gets right and the other misses."""
        if len(self.comparison.outputs) < 2:
            return []
        first, second = self.comparison.outputs[:2]
        wins: dict[Output, Ngrams] = {first: Counter(), second: Counter()}
        for index in self.indices:
            a, b = first.texts[index], second.texts[index]
            if a is not None and b is not None:
                only_a, only_b = won_ngrams(a, b, [r.texts[index] for r in self.references])
                wins[first].update(only_a)
                wins[second].update(only_b)
        return [
            {"name": str(a), "other": str(b), "ngrams": leading_ngrams(wins[a], wins[b])}
            for a, b in ((first, second), (second, first))
        ]


def _tag_columns(row: Sequence[str]) -> list[Row]:
    columns = zip(*(part.split() for part in row), strict=False)
    return [{"word": word, "universal": coarse, "fine": fine} for word, coarse, fine in columns]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
