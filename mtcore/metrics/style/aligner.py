"""Word alignment by fast_align's model (Dyer, Chahuneau and Smith 2013), in both directions.

A test set is far less text than the model usually gets, so words are cut to their first letters,
and two words that are spelt alike start with a count in their favour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Links = list[tuple[int, int]]
"""Pairs of a source word's and a target word's position, counted from 0."""
Sentences = Sequence[Sequence[str]]

LETTERS = 5
_ROUNDS = 5
_TENSION = 4.0  # How strongly links are drawn to the diagonal.
_UNALIGNED = 0.08
_SPARSITY = 0.01  # The Dirichlet prior on each word's translations.
_SAME_SPELLING = 1.0


@dataclass(frozen=True)
class _Side:
    types: np.ndarray  # The type of each token in the corpus.
    token: np.ndarray  # For each cell, a cell being a source and a target token of one sentence.
    type_of_pair: np.ndarray  # For each distinct pair of types.


def align(sources: Sentences, targets: Sentences) -> list[Links]:
    """The links on which the two directions agree."""
    vocabulary: dict[str, int] = {}
    source_types, m = _numbered(sources, vocabulary)
    target_types, n = _numbered(targets, vocabulary)
    links: list[Links] = [[] for _ in sources]
    if not (m * n).any():
        return links
    sentence = np.repeat(np.arange(len(m), dtype=np.int32), m * n)
    i, j = np.divmod(
        (np.arange(len(sentence)) - _starts(m * n)[sentence]).astype("i4"), n[sentence]
    )
    source_token, target_token = _starts(m)[sentence] + i, _starts(n)[sentence] + j
    pairs, pair = np.unique(
        source_types[source_token] * len(vocabulary) + target_types[target_token],
        return_inverse=True,
    )
    source = _Side(source_types, source_token, pairs // len(vocabulary))
    target = _Side(target_types, target_token, pairs % len(vocabulary))
    near = np.exp(-_TENSION * np.abs((i + 0.5) / m[sentence] - (j + 0.5) / n[sentence]), dtype="f4")
    agreed = _best_cells(source, target, pair, near) & _best_cells(target, source, pair, near)
    for index, a, b in zip(*(row[agreed].tolist() for row in (sentence, i, j)), strict=True):
        links[index].append((a, b))
    return links


def _numbered(sentences: Sentences, vocabulary: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    types = [vocabulary.setdefault(w[:LETTERS], len(vocabulary)) for s in sentences for w in s]
    return np.array(types, np.int64), np.array([len(s) for s in sentences], np.int32)


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def _best_cells(given: _Side, made: _Side, pair: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Trains one direction by variational EM, and marks each made token's likeliest cell."""
    from scipy.special import digamma

    tokens = len(made.types)
    prior = (1 - _UNALIGNED) * near / np.bincount(made.token, near)[made.token]
    head_start = _SPARSITY + _SAME_SPELLING * (given.type_of_pair == made.type_of_pair)
    from_nothing = _UNALIGNED * np.bincount(made.types)[made.types] / tokens
    weight = prior
    for _ in range(_ROUNDS):
        total = np.bincount(made.token, weight, tokens) + from_nothing
        counts = np.bincount(pair, weight / total[made.token]) + head_start
        sums = np.bincount(given.type_of_pair, counts)[given.type_of_pair]
        weight = prior * np.exp(digamma(counts) - digamma(sums))[pair]
    best = from_nothing.copy()
    np.maximum.at(best, made.token, weight)
    return weight == best[made.token]
