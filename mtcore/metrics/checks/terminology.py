"""Whether a translation renders the terms of its source as a glossary says."""

from evalsite.common.errors import InputError
from mtcore.metrics.base import AlignedTexts, Examined, Metric, own_signature
from mtcore.metrics.checks.passing import examine, share_passed
from mtcore.metrics.terms.glossary import Glossary


def _glossary(corpus: AlignedTexts) -> Glossary:
    if not corpus.setup.glossary:
        raise InputError("Terminology needs a glossary.")
    return corpus.setup.glossary


def _statistics(corpus: AlignedTexts) -> Examined:
    glossary = _glossary(corpus)
    examined = examine(corpus, "terminology", glossary.occurrences, glossary.faults)
    if any(map(glossary.occurrences, corpus.source)):
        return examined
    warning = "passes everywhere, as no term of the glossary occurs in the source"
    return examined._replace(warnings=[[warning]] * len(corpus.outputs))


def _signature(corpus: AlignedTexts) -> str:
    glossary = _glossary(corpus)
    languages = f"lang:{glossary.source_lang}-{glossary.target_lang}"
    return own_signature(f"glossary:{glossary.fingerprint}", languages)


METRIC = Metric(
    "terminology",
    "Terminology",
    "The percentage of segments that translate their terms as the glossary says.",
    _statistics,
    share_passed,
    _signature,
    order=20,
    against="source",
)
