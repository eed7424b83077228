"""How likely each word of one language is to translate each of another, from no parallel text."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from zlib import crc32

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mtcore.nmt.unsupervised.vectors import CONTEXTS, Text, centred

_SIZE = 128
_ROUNDS = [500] * 10 + [1000] * 10 + [2000] * 10  # How many of the commonest words take part.
_LEAST_SEEDS = 25
_REFINEMENTS, _ANCHORS = 5, 1000
_CONTEXTS = ([-2, -1], [1, 2], [offset for offset in range(-11, 12) if offset])
_VECTOR_WEIGHT, _SPELLING_WEIGHT, _FREQUENCY_WEIGHT = 0.15, 0.6, 0.05
_OTHER_FORMS_WEIGHT = 0.2
_BUCKETS = 2048
_CHANCE = 0.3  # Unrelated words are often spelt this much alike.
_SHORTEST_STEM, _LONGEST_ENDING, _MOST_FORMS = 4, 2, 40


def align(first: Text[str], second: Text[str]) -> Tensor:
    """Scores (first's words, second's words). The best in a row or a column is its translation."""
    shares = [(text.counts / text.counts.sum()).log() for text in (first, second)]
    prior = _VECTOR_WEIGHT * _rotated(first, second)
    prior -= _FREQUENCY_WEIGHT * (shares[0][:, None] - shares[1]).abs()
    prior += _SPELLING_WEIGHT * likeness(first.tokens, second.tokens)
    company = [_company(first), _company(second)]
    scores = prior
    for _ in range(_REFINEMENTS):
        # Words that translate each other stand near words that translate each other.
        anchors = mutual_best(scores[:CONTEXTS, :CONTEXTS])[:, :_ANCHORS]
        x, y = (
            centred(torch.cat([context[:, columns] for context in contexts], 1))
            for contexts, columns in zip(company, anchors, strict=True)
        )
        scores = csls(x, y).add_(prior)
    return scores


def csls(x: Tensor, y: Tensor) -> Tensor:
    """Cosines, less what each word has with its nearest others (Conneau et al., 2018)."""
    cosines = x @ y.T
    rows, columns = (
        cosines.topk(min(10, cosines.size(axis)), axis).values.mean(axis, keepdim=True)
        for axis in (1, 0)
    )
    return cosines.mul_(2).sub_(rows).sub_(columns)


def mutual_best(scores: Tensor) -> Tensor:
    """(2, pairs) of a row and a column that are each other's best, from the commonest."""
    rows, columns = torch.arange(len(scores)), scores.argmax(1)
    return torch.stack([rows, columns])[:, scores.argmax(0)[columns] == rows]


def _rotated(first: Text[str], second: Text[str]) -> Tensor:
    """Turns one space onto the other by Procrustes, each time with the pairs last found."""
    x, y = first.vectors(_SIZE), second.vectors(_SIZE)
    pairs = _seeds(first, second, x, y)
    for words in _ROUNDS:
        u, _, v = torch.linalg.svd(x[pairs[0]].T @ y[pairs[1]])
        turned = x @ (u @ v)
        pairs = mutual_best(csls(turned[:words], y[:words]))
    return csls(turned, y)


def _seeds(first: Text[str], second: Text[str], x: Tensor, y: Tensor) -> Tensor:
    same = [(n, second.numbers[w]) for w, n in first.numbers.items() if w in second.numbers]
    pairs = torch.tensor(same, dtype=torch.long).view(-1, 2).T
    if len(same) >= _LEAST_SEEDS:
        return pairs
    # Two scripts share few strings. A word and its translation still have a like spread of
    # similarities within their own languages (Artetxe et al., 2018).
    n = min(len(x), len(y), _ROUNDS[0])
    spreads = [centred((side[:n] @ side[:n].T).sort().values) for side in (x, y)]
    return torch.cat([pairs, mutual_best(csls(*spreads))], 1)


def _company(text: Text[str]) -> list[Tensor]:
    """A word borrows from its other forms. A feminine article would else pass for “woman”."""
    forms = other_forms(text.tokens)
    counts = map(text.neighbours, _CONTEXTS)
    return [_information(own + _OTHER_FORMS_WEIGHT * (forms @ own)) for own in counts]


def _information(counts: Tensor) -> Tensor:
    """Pointwise mutual information, drawn towards zero where the counts are small."""
    expected = counts.sum(1, keepdim=True) * counts.sum(0) / counts.sum()
    return ((counts + 1) / (expected + 1)).log()


def likeness(first: Sequence[str], second: Sequence[str]) -> Tensor:
    """(first, second): how far the cosine of their letter pairs and triples is beyond chance."""
    return (_letters(first) @ _letters(second).T).sub_(_CHANCE).clamp_(min=0)


def _letters(words: Sequence[str]) -> Tensor:
    table = torch.zeros(len(words), _BUCKETS)
    for row, word in zip(table, words, strict=True):
        marked = f"<{word}>"
        groups = (marked[at : at + n] for n in (2, 3) for at in range(len(marked) - n + 1))
        row[[crc32(group.encode()) % _BUCKETS for group in groups]] = 1
    return normalize(table)


def other_forms(words: Sequence[str]) -> Tensor:
    """Sparse (words, words), with 1 where two differ only in a short ending."""
    by_stem = defaultdict(list)
    for number, word in enumerate(words):
        for end in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word) + 1):
            by_stem[word[:end]].append(number)
    families = (forms for forms in by_stem.values() if len(forms) <= _MOST_FORMS)
    pairs = sorted({pair for forms in families for pair in permutations(forms, 2)})
    cells = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
    size = len(words), len(words)
    return torch.sparse_coo_tensor(cells, torch.ones(len(pairs)), size, check_invariants=True)
