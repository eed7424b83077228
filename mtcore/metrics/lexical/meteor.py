"""METEOR (Banerjee and Lavie 2005), which matches words, then stems, then maybe synonyms."""

from collections import defaultdict
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from evalsite.common.errors import InputError
from mtcore.metrics.base import AlignedTexts, Metric, against_best_reference, divide, own_signature
from mtcore.metrics.tokens import stemmer_for, word_tokeniser
from mtcore.metrics.wordnet import Sense, WordNet, installed_wordnet

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5


class Words(NamedTuple):
    forms: list[str]  # In lower case.
    stems: list[str]
    senses: list[set[Sense]]  # Empty without synonyms.


def _wordnet(language: str) -> WordNet:
    if language != "en":
        raise InputError("METEOR has synonyms only for translations into English.")
    return installed_wordnet()


def _statistics(corpus: AlignedTexts, synonyms: bool = False) -> np.ndarray:
    """Matched words, chunks, and the lengths of the output and the reference."""
    tokeniser = word_tokeniser(corpus.target_lang, corpus.tokenize)
    stemmer = stemmer_for(corpus.target_lang)
    senses = cache(_wordnet(corpus.target_lang).senses) if synonyms else None

    def words(text: str) -> Words:
        tokens = [token.lower() for token in tokeniser(text)]
        stems = stemmer.stemWords(tokens) if stemmer else tokens
        return Words(tokens, stems, list(map(senses, tokens)) if senses else [])

    def compare(text: str, reference: Words) -> tuple[int, ...]:
        output = words(text)
        links = _align(output, reference)
        chunks = sum(links.get(i - 1) != j - 1 for i, j in links.items())
        return len(links), chunks, len(output.forms), len(reference.forms)

    return against_best_reference(corpus, words, compare, _score)


def _align(output: Words, reference: Words) -> dict[int, int]:
    """Exact matches first, then stems. Among equals the longest run wins, for fewer chunks."""
    alike = _sharing([{stem} for stem in output.stems], [{stem} for stem in reference.stems])
    pairs = sorted(alike | _sharing(output.senses, reference.senses))
    run: dict[tuple[int, int], int] = {}
    for i, j in pairs:
        run[i, j] = run.get((i - 1, j - 1), 0) + 1
    for i, j in reversed(pairs):
        run[i, j] = run.get((i + 1, j + 1), run[i, j])

    def rank(pair: tuple[int, int]) -> tuple[int, ...]:
        i, j = pair
        return output.forms[i] != reference.forms[j], pair not in alike, -run[pair], abs(i - j)

    links: dict[int, int] = {}
    taken = set()
    for i, j in sorted(pairs, key=rank):
        if i not in links and j not in taken:
            links[i] = j
            taken.add(j)
    return links


def _sharing(first: list[set[Any]], second: list[set[Any]]) -> set[tuple[int, int]]:
    """The places at which the two have something in common."""
    places = defaultdict(list)
    for j, keys in enumerate(second):
        for key in keys:
            places[key].append(j)
    return {(i, j) for i, keys in enumerate(first) for key in keys for j in places.get(key, ())}


def _score(totals: np.ndarray) -> np.ndarray:
    matches, chunks, length, reference_length = np.moveaxis(totals, -1, 0)
    f_mean = divide(matches, _ALPHA * reference_length + (1 - _ALPHA) * length, 0)
    return 100 * f_mean * (1 - _GAMMA * divide(chunks, matches, 0) ** _BETA)


def _signature(corpus: AlignedTexts, synonyms: bool = False) -> str:
    language = corpus.target_lang
    match = f"exact+stem|stem:snowball-{language}" if stemmer_for(language) else "exact"
    if synonyms:
        match = f"exact+stem+synonym|stem:snowball-en|wordnet:{_wordnet(language).version}"
    return own_signature(
        f"nrefs:{corpus.nrefs}|case:lc|tok:{word_tokeniser(language, corpus.tokenize).name}",
        f"match:{match}",
        f"alpha:{_ALPHA}|beta:{_BETA}|gamma:{_GAMMA}",
    )


METRIC = Metric(
    "meteor",
    "METEOR",
    "Words and stems shared with the reference, less a penalty for word order.",
    _statistics,
    _score,
    _signature,
    order=40,
    longest=5_000,
)
WITH_SYNONYMS = Metric(
    "meteor-synonyms",
    "METEOR with synonyms",
    "METEOR that also matches synonyms. It needs English, and WordNet on the server.",
    partial(_statistics, synonyms=True),
    _score,
    partial(_signature, synonyms=True),
    order=42,
    longest=5_000,
)
