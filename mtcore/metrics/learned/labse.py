"""The cosine between the LaBSE vectors (Feng et al., 2022) of a translation and its source."""

from mtcore.metrics.base import AlignedTexts, Examined, Metric, Setup, own_signature, ratio
from mtcore.metrics.learned.encoders.files import SENTENCE_ENCODER, missing_libraries
from mtcore.metrics.learned.model_files import ModelFiles, find_model
from mtcore.metrics.learned.pairwise import Pair, pairs_in, segment_means


def _files(setup: Setup) -> ModelFiles:
    return setup.once(METRIC.key, lambda: find_model(METRIC.model_in(setup), SENTENCE_ENCODER))


def _statistics(corpus: AlignedTexts) -> Examined:
    from mtcore.metrics.learned.encoders.sentences import SentenceComparer

    comparer = SentenceComparer(_files(corpus.setup))
    scores = comparer.score(pairs_in(corpus, [corpus.source]), corpus.setup)
    return segment_means(corpus, lambda output, i: [scores[Pair(output, corpus.source[i])]], max)


METRIC = Metric(
    "labse",
    "LaBSE",
    "How close a translation is to its source in meaning. An untranslated copy scores 100.",
    _statistics,
    ratio,
    lambda corpus: own_signature(*_files(corpus.setup).signed),
    order=120,
    against="source",
    missing=missing_libraries,
    takes_model=True,
    default_model="sentence-transformers/LaBSE",
    pinned_model=lambda setup: _files(setup).pinned,
    uses_device=True,
)
