"""Translation edit rate (Snover et al. 2006), and word error rate, which moves no words."""

from collections.abc import Sequence

import numpy as np

from evalsite.common.scripts import has_spaces
from mtcore.metrics.base import AlignedTexts, Column, like_sacrebleu, own_signature
from mtcore.metrics.edit_rates import (
    edit_metric,
    edits_per_hundred,
    levenshtein_statistics,
    ter_statistics,
)
from mtcore.metrics.tokens import CHINESE_AND_JAPANESE, Tokeniser, plain_tokeniser


def edit_counts(
    outputs: Sequence[str], references: Sequence[str], language: str, *, case_sensitive: bool = True
) -> np.ndarray:
    """(segments, 2): each output's edits and its reference's words. HTER is their sums' ratio."""
    if len(outputs) != len(references):
        raise ValueError(f"{len(outputs)} outputs, but {len(references)} references.")
    if not len(outputs):
        return np.zeros((0, 2))
    corpus = AlignedTexts([outputs], [references], [], "", language)
    return _statistics(corpus, case_sensitive)[0]


def _statistics(corpus: AlignedTexts, case_sensitive: bool = False) -> np.ndarray:
    references: Sequence[Column] = corpus.references
    if corpus.target_lang in CHINESE_AND_JAPANESE:
        from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

        # Chinese and Japanese are split into characters only when both options are set.
        split = TercomTokenizer(normalized=True, asian_support=True, case_sensitive=case_sensitive)
        tokeniser = Tokeniser("tercom", lambda text: split(text.rstrip()))
        # sacreBLEU normalises a reference twice, and the second time can split it further.
        references = [[text and split(text.rstrip()) for text in texts] for texts in references]
    else:
        own = _own_tokeniser(corpus)
        spaced = (lambda text: " ".join(own(text))) if own else str
        tokeniser = Tokeniser("tercom", spaced, lambda w: (w if case_sensitive else w.lower(),))
    return ter_statistics(corpus.outputs, references, tokeniser)


def _own_tokeniser(corpus: AlignedTexts) -> Tokeniser | None:
    """For a language that sacreBLEU's TER cannot split, such as Thai."""
    if has_spaces(corpus.target_lang) or corpus.target_lang in CHINESE_AND_JAPANESE:
        return None
    return plain_tokeniser(corpus.target_lang, corpus.tokenize)


def _signature(corpus: AlignedTexts) -> str:
    if tokeniser := _own_tokeniser(corpus):
        return own_signature(f"nrefs:{corpus.nrefs}", "case:lc", f"tok:{tokeniser.name}")
    asian = "yes" if corpus.target_lang in CHINESE_AND_JAPANESE else "no"
    return like_sacrebleu(corpus, f"case:lc|tok:tercom|norm:{asian}|punct:yes|asian:{asian}")


def _wer_statistics(corpus: AlignedTexts) -> np.ndarray:
    return levenshtein_statistics(corpus, plain_tokeniser(corpus.target_lang, corpus.tokenize))


def _wer_signature(corpus: AlignedTexts) -> str:
    tokeniser = plain_tokeniser(corpus.target_lang, corpus.tokenize).name
    return own_signature(f"nrefs:{corpus.nrefs}", "case:mixed", f"tok:{tokeniser}")


TER = edit_metric(
    "ter",
    "TER",
    "Word edits, including moves, for each 100 words of the reference.",
    _statistics,
    edits_per_hundred,
    _signature,
    order=30,
)
WER = edit_metric(
    "wer",
    "WER",
    "Word edits, without moves, for each 100 words of the reference.",
    _wer_statistics,
    edits_per_hundred,
    _wer_signature,
    order=32,
)
