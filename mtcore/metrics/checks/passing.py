"""What all checks share: a segment passes if nothing is found, and the score is their share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from mtcore.metrics.base import AlignedTexts, Examined, Finding, Findings, ratio
from mtcore.metrics.markup.base import Fault

T = TypeVar("T")
_MOST_FINDINGS = 20  # In one translation.


def examine(
    corpus: AlignedTexts,
    category: str,
    prepare: Callable[[str], T],
    faults_in: Callable[[T, str], Sequence[Fault]],
) -> Examined:
    """Each source is prepared once, and each of its distinct translations is examined once."""
    findings: list[Findings] = [[] for _ in corpus.outputs]
    for source, *texts in zip(corpus.source, *corpus.outputs, strict=True):
        prepared = prepare(source)
        found = {}
        for text in set(texts):
            faults = faults_in(prepared, text)
            if faults and not text.strip():
                faults = [Fault("The translation is empty.")]
            found[text] = list(_findings(faults, category))
        for own, text in zip(findings, texts, strict=True):
            own.append(found[text])
    passed = np.array([[not found for found in own] for own in findings], float)
    return Examined(np.stack([passed, np.ones_like(passed)], axis=-1), findings)


def share_passed(totals: np.ndarray) -> np.ndarray:
    return 100 * ratio(totals)


def _findings(faults: Sequence[Fault], category: str) -> Iterator[Finding]:
    for fault in faults[:_MOST_FINDINGS]:
        start, end = fault.span or fault.source_span or (None, None)
        side = "target" if fault.span else "source"
        yield Finding(
            side=side, start=start, end=end, severity="major", category=category, note=fault.message
        )
