"""Runs a metric on texts that may have gaps, and scores any subset of the segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.metrics.base import (
    AlignedTexts,
    Column,
    Examined,
    Findings,
    Metric,
    Setup,
    Tagged,
    with_segments,
)


@dataclass(frozen=True)
class Translations:
    """Aligned texts, each under the name by which a message should call it."""

    outputs: Mapping[str, Column]
    references: Mapping[str, Column]
    target_lang: str
    source: Sequence[str] | None = None
    source_lang: str = ""
    tags: dict[str, dict[str, Tagged]] = field(default_factory=dict)  # Filled in by tagging.
    tokenize: str = ""  # A tokeniser's name, in place of the target language's own.
    setup: Setup = field(default_factory=Setup)

    def aligned(self, kept: Sequence[int]) -> AlignedTexts:
        return AlignedTexts(
            [[column[i] or "" for i in kept] for column in self.outputs.values()],
            [[column[i] for i in kept] for column in self.references.values()],
            [self.source[i] for i in kept] if self.source else [],
            base_language(self.source_lang),
            base_language(self.target_lang),
            self.tags,
            self.tokenize,
            self.setup,
            kept,
            [[column[i] is not None for i in kept] for column in self.outputs.values()],
            list(self.outputs),
        )


@dataclass(frozen=True)
class Measurement:
    """One output under one metric."""

    metric: Metric
    signature: str
    statistics: np.ndarray  # (segments, k), with NaN in the rows of unscored segments.
    texts: Column = ()  # These two are for a pooled metric.
    language: str = ""
    given: float | None = None  # An imported score of the whole set that is not its segments' mean.
    findings: Findings | None = None  # Of a check or a judge.
    warnings: Sequence[str] = ()  # Each continues a sentence that begins with the system's name.

    @cached_property
    def covered(self) -> np.ndarray:
        return ~np.isnan(self.statistics[:, 0])

    def score(self, segments: np.ndarray | None = None) -> float | None:
        """The score of all segments, or of those in a mask. `None` where it is undefined."""
        if self.is_given(segments):
            return self.given
        chosen = self.covered if segments is None else self.covered & segments
        if not chosen.any():
            return None
        if self.metric.pooled:
            texts = [self.texts[index] or "" for index in np.flatnonzero(chosen).tolist()]
            value = self.metric.pooled(texts, self.language)
        else:
            value = float(self.metric.score(self.statistics[chosen].sum(axis=0)))
        return value if np.isfinite(value) else None

    def remarks(self, system: str) -> list[str]:
        return [f"{self.metric.name}: {system} {warning}." for warning in self.warnings]

    def is_given(self, segments: np.ndarray | None) -> bool:
        return self.given is not None and (segments is None or bool(segments.all()))

    def scored(self, segments: np.ndarray | None = None) -> np.ndarray:
        """Which of these segments the score stands for."""
        chosen = np.ones_like(self.covered) if segments is None else segments
        return chosen if self.is_given(segments) else chosen & self.covered

    def signature_on(self, segments: np.ndarray | None = None) -> str:
        """The signature to show beside the score of these segments."""
        chosen = len(self.covered) if segments is None else int(segments.sum())
        return with_segments(self.signature, int(self.scored(segments).sum()), chosen)

    def segment_scores(self) -> np.ndarray:
        scores = np.full(len(self.statistics), np.nan)
        if not self.metric.pooled:
            score = self.metric.segment_score or self.metric.score
            scores[self.covered] = score(self.statistics[self.covered])
        return scores


def measure(metric: Metric, texts: Translations) -> dict[str, Measurement]:
    """Score every output, on the segments that have what the metric needs."""
    check(metric, texts)
    size = len(next(iter(texts.outputs.values())))
    kept = list(range(size))
    if metric.against == "reference" and texts.references:
        references = texts.references.values()
        kept = [i for i in kept if any(column[i] is not None for column in references)]
    corpus = texts.aligned(kept)
    found, signature = metric.statistics(corpus), metric.signature(corpus)
    examined = found if isinstance(found, Examined) else Examined(found)
    measurements = {}
    for index, (name, column) in enumerate(texts.outputs.items()):
        statistics = np.full((size, examined.statistics.shape[-1]), np.nan)
        statistics[kept] = examined.statistics[index]
        statistics[[text is None for text in column]] = np.nan
        findings = None
        if examined.findings:
            by_segment = dict(zip(kept, examined.findings[index], strict=True))
            findings = [
                None if text is None else by_segment.get(i) for i, text in enumerate(column)
            ]
        warnings = examined.warnings[index] if examined.warnings else ()
        measurements[name] = Measurement(
            metric, signature, statistics, column, corpus.target_lang, None, findings, warnings
        )
    return measurements


def check(metric: Metric, texts: Translations) -> None:
    """Refuse at once what the metric cannot score, or would take very long over."""
    if missing := metric.missing():
        raise InputError(missing, "metrics")
    if metric.sends_texts and not texts.setup.chat:
        raise InputError(f"{metric.name} needs an endpoint, and a model of that endpoint.")
    used = list(texts.outputs.items())
    if metric.requires_reference or (metric.against == "reference" and texts.references):
        if not any(text is not None for column in texts.references.values() for text in column):
            raise InputError(f"{metric.name} needs a reference with some text in it.")
        used += texts.references.items()
    if metric.against == "source" or metric.with_source:
        if not texts.source or (metric.is_style and not texts.source_lang):
            what = "the source and its language" if metric.is_style else "the source"
            raise InputError(f"{metric.name} needs {what}.")
        used += [("the source", texts.source), *texts.references.items()]
    for name, column in used:
        if len(column) != len(used[0][1]):
            counts = f"{len(column):,} segments, but {used[0][0]} has {len(used[0][1]):,}"
            raise InputError(f"{name} has {counts}.")
        if not metric.longest or max(map(len, filter(None, column)), default=0) <= metric.longest:
            continue
        for number, text in enumerate(column, 1):
            if text and len(text) > metric.longest:
                limit = f"{metric.name} takes at most {metric.longest:,}"
                raise InputError(
                    f"Segment {number} of {name} has {len(text):,} characters, and {limit}. "
                    "Split the segment, or use BLEU and chrF, which have no limit."
                )
