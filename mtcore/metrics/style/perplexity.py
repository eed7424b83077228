"""How natural a translation reads to a language model that Evalsite trained."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name, same_language
from mtcore.metrics.base import AlignedTexts, Metric, ratio
from mtcore.nmt import missing_extra

if TYPE_CHECKING:
    from mtcore.nmt.decoding.system import TrainedTranslator


def _language_model(corpus: AlignedTexts) -> "TrainedTranslator":
    path = Path(METRIC.model_in(corpus.setup)).expanduser()
    return corpus.setup.once(METRIC.key, lambda: _load(path, corpus.target_lang))


def _load(path: Path, language: str) -> "TrainedTranslator":
    from mtcore.nmt.decoding.system import TrainedTranslator
    from mtcore.nmt.folder import ModelFolder

    folder = ModelFolder(path)
    if not folder.description.exists() or folder.read().get("kind") != "language-model":
        raise InputError(f"{path} is not the folder of a language model that Evalsite trained.")
    own = folder.read()["settings"]["target_lang"]
    if not same_language(own, language):
        names = f"{language_name(own)}, not {language_name(language)}"
        raise InputError(f"{path} is a language model of {names}.")
    return TrainedTranslator.load(path)


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    """Each segment's loss in nats, and its tokens."""
    from mtcore.nmt.results import TooLong

    model = _language_model(corpus)
    corpus.setup.device(model.device)
    statistics = np.zeros((len(corpus.outputs), len(corpus.numbers), 2))
    for index, column in enumerate(corpus.outputs):
        try:
            scores = model.score(None, column)
        except TooLong as error:
            place = f"{corpus.names[index]}, segment {corpus.numbers[error.index] + 1:,}"
            raise InputError(f"{place}: {error.cause}") from None
        statistics[index] = [(-score.log_probability, score.tokens) for score in scores]
        corpus.setup.progress((index + 1) / len(corpus.outputs))
    return statistics


def _signature(corpus: AlignedTexts) -> str:
    model = _language_model(corpus)
    return f"weights:{model.provenance['weights']}|vocab:{model.vocabulary.digest}|per:piece"


METRIC = Metric(
    "perplexity",
    "Perplexity",
    "How surprised a language model is by each token. Lower reads more like its training text.",
    _statistics,
    lambda totals: np.exp(ratio(totals)),
    _signature,
    order=90,
    higher_is_better=False,
    against="nothing",
    missing=missing_extra,
    takes_model=True,
    uses_device=True,
)
