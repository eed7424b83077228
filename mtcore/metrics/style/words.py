"""Words, for the metrics of vocabulary: tokens in lower case, without numbers and punctuation."""

from collections.abc import Callable, Sequence

import numpy as np
import regex

from mtcore.metrics.base import AlignedTexts, Metric, own_signature, ratio
from mtcore.metrics.tokens import CHINESE_AND_JAPANESE, bleu_tokeniser

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’-]\p{L}[\p{L}\p{M}]*)*")


def words_of(text: str, language: str) -> list[str]:
    if language in CHINESE_AND_JAPANESE:
        text = " ".join(bleu_tokeniser(language)(text))
    return _WORD.findall(text.lower())


def word_settings(corpus: AlignedTexts) -> str:
    language = corpus.target_lang
    splitter = bleu_tokeniser(language).name if language in CHINESE_AND_JAPANESE else "letters"
    return f"case:lc|tok:{splitter}"


def richness_metric(
    key: str, name: str, about: str, of: Callable[[list[str]], float], order: int, digits: int
) -> Metric:
    """A metric of all the words of the chosen segments, read as one text."""

    def pooled(texts: Sequence[str], language: str) -> float:
        words = [word for text in texts for word in words_of(text, language)]
        return of(words) if words else np.nan

    return Metric(
        key,
        name,
        about,
        lambda corpus: np.ones((len(corpus.outputs), len(corpus.outputs[0]), 2)),
        ratio,
        lambda corpus: own_signature(word_settings(corpus)),
        order,
        against="nothing",
        is_style=True,
        digits=digits,
        pooled=pooled,
    )
