"""Whether a translation keeps the placeholders, tags and addresses of its source."""

from functools import partial

from mtcore.metrics.base import AlignedTexts, Examined, Metric, own_signature
from mtcore.metrics.checks.passing import examine, share_passed
from mtcore.metrics.markup.comparing import placeholder_faults
from mtcore.metrics.markup.scanning import scan


def _statistics(corpus: AlignedTexts) -> Examined:
    prepare = partial(scan, language=corpus.source_lang)
    faults_in = partial(placeholder_faults, language=corpus.target_lang)
    return examine(corpus, "placeholders", prepare, faults_in)


METRIC = Metric(
    "placeholders",
    "Placeholders",
    "The percentage of segments that keep the source’s placeholders, tags and web addresses.",
    _statistics,
    share_passed,
    lambda corpus: own_signature("check:placeholders"),
    order=10,
    against="source",
)
