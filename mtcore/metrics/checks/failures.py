"""Which checks apply to some texts, and how many segments fail one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from evalsite.common.languages import base_language
from mtcore.metrics.markup.scanning import has_placeholders
from mtcore.metrics.measuring import Measurement, Translations

PLACEHOLDERS, TERMINOLOGY = "placeholders", "terminology"


@dataclass(frozen=True)
class Tally:
    failed: int
    segments: int

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.failed + other.failed, self.segments + other.segments)


Tallies = dict[str, dict[str, Tally]]
"""By the check's key, then by the system's name."""


def any_has_placeholders(sources: Iterable[str], language: str) -> bool:
    base = base_language(language)
    return any(has_placeholders(source, base) for source in sources)


def checks_for(texts: Translations) -> list[str]:
    keys = [PLACEHOLDERS] if any_has_placeholders(texts.source or (), texts.source_lang) else []
    return [*keys, TERMINOLOGY] if texts.setup.glossary else keys


def failing(measured: Measurement) -> np.ndarray:
    """A mask of the segments. One that the output does not cover neither passes nor fails."""
    return measured.statistics[:, 0] == 0


def tallies(
    measured: Mapping[str, Mapping[str, Measurement]], segments: np.ndarray | None = None
) -> Tallies:
    """Of those among the measurements that are checks."""
    found: Tallies = {}
    for key, by_system in measured.items():
        for name, own in by_system.items():
            if own.metric.is_check:
                scored = own.scored(segments)
                tally = Tally(int((failing(own) & scored).sum()), int(scored.sum()))
                found.setdefault(key, {})[name] = tally
    return found
