"""Reordering: Kendall's tau over all links of a word alignment, averaged over the segments."""

from collections.abc import Sequence

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, own_signature, ratio
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.style.aligner import LETTERS, Links, align
from mtcore.metrics.tokens import bleu_tokeniser, lowercase_tokens


def kendall_tau(links: Links) -> float:
    """Tau-b, since links that share a word are tied. NaN where no two links can be ordered."""
    positions = np.array(links, np.int32).reshape(-1, 2).T
    source, target = (np.sign(side[:, None] - side).astype(np.int8) for side in positions)
    untied = np.count_nonzero(source) * np.count_nonzero(target)
    return float((source * target).sum() / untied**0.5) if untied else np.nan


def tau_statistics(alignments: Sequence[Links]) -> np.ndarray:
    return mean_statistics(np.array([kendall_tau(links) for links in alignments]))


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    # Each output is aligned apart from the others, so that adding a system changes no score.
    source = lowercase_tokens(corpus.source, corpus.source_lang)
    references = [lowercase_tokens(column, corpus.target_lang) for column in corpus.references]
    found = []
    for output in corpus.outputs:
        words = lowercase_tokens(output, corpus.target_lang)
        columns = [words, *(reference for reference in references if reference != words)]
        links = align(source * len(columns), [words for column in columns for words in column])
        found.append(tau_statistics(links[: len(source)]))
    return np.array(found)


def _signature(corpus: AlignedTexts) -> str:
    return own_signature(
        f"tau:b|aligner:fast_align-model|sym:intersect|prefix:{LETTERS}",
        f"tok:{bleu_tokeniser(corpus.target_lang).name}|trained:output+{len(corpus.references)}refs",
    )


METRIC = Metric(
    "reordering",
    "Word order (τ)",
    "Kendall’s tau over word alignments: 1 keeps the source’s order, and lower reorders more.",
    _statistics,
    ratio,
    _signature,
    order=30,
    against="source",
    is_style=True,
    digits=3,
    longest=5_000,
)
