"""The checks of plain files: which run by themselves, and where they fail."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtcore.metrics import DEFAULT_METRICS, metrics_named
from mtcore.metrics.base import Finding, Metric
from mtcore.metrics.checks.failures import TERMINOLOGY, checks_for, failing
from mtcore.metrics.measuring import Measurement, Translations


@dataclass(frozen=True)
class FailedSegment:
    """The names of the fields are the keys of the JSON."""

    system: str
    segment: int  # From 1.
    check: str
    source: str
    text: str
    findings: list[Finding]


def metrics_for(keys: Sequence[str] | None, texts: Translations) -> list[Metric]:
    """Those that were named, or else the usual ones. Giving a glossary is asking for its check."""
    if keys is not None:
        return metrics_named([*keys, TERMINOLOGY] if texts.setup.glossary else keys)
    checks = checks_for(texts)
    return metrics_named(checks if checks and not texts.references else [*DEFAULT_METRICS, *checks])


def failed_segments(
    measured: Mapping[str, Mapping[str, Measurement]], texts: Translations, baseline: str = ""
) -> Iterator[FailedSegment]:
    """With a baseline, only where that passes."""
    for key, by_system in measured.items():
        for name, own in by_system.items():
            if not (own.metric.is_check and own.findings and texts.source):
                continue
            failed = failing(own)
            if baseline:
                failed &= by_system[baseline].covered & ~failing(by_system[baseline])
            for index in np.flatnonzero(failed).tolist():
                source, text = texts.source[index], texts.outputs[name][index] or ""
                yield FailedSegment(name, index + 1, key, source, text, own.findings[index] or [])
