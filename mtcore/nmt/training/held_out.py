"""How good a network is on held-out text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from sacrebleu.metrics import BLEU

from evalsite.common.languages import base_language
from mtcore.nmt.data.corpus import Row
from mtcore.nmt.data.schedule import Setup
from mtcore.nmt.data.vocabulary import MOST_TOKENS
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import Sample
from mtcore.nmt.settings import Decoding
from mtcore.nmt.unsupervised.symptoms import TokenCounts, is_copy, symptoms

# Japanese goes by characters here, so that a GPU machine needs no MeCab.
_TOKENISERS = {"zh": "zh", "ja": "char"}
_SAMPLES = 4


@dataclass(frozen=True)
class ValidationScores:
    loss: float
    bleu: float | None = None
    samples: list[Sample] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)


def score_one_way(setup: Setup, dev: Sequence[Row], network: Network) -> ValidationScores:
    """In the one direction that the settings name, or as a language model."""
    language, translates = setup.settings.target_lang, setup.settings.translates
    tags_source = setup.folder.read()["tags_source"]
    system = TrainedTranslator(network, setup.vocabulary, language, tags_source)
    sources, targets = [row[0] for row in dev], [row[-1] for row in dev]
    loss = _loss(system, sources if translates else None, targets)
    if not translates or not math.isfinite(loss):
        return ValidationScores(loss)
    outputs = _greedy(system, sources)
    bleu = _bleu(outputs, targets, language)
    return ValidationScores(loss, bleu, _samples(sources, outputs, targets, _SAMPLES))


def score_both_ways(
    setup: Setup, dev: Sequence[Row], network: Network, *, round_trip: bool
) -> ValidationScores:
    """The mean of the two directions. For round trips, the sides of `dev` are unrelated."""
    there, back = (_score_from(side, setup, dev, network, round_trip) for side in (0, 1))
    return ValidationScores(
        (there.loss + back.loss) / 2,
        ((there.bleu or 0) + (back.bleu or 0)) / 2,
        there.samples + back.samples,
        there.symptoms + back.symptoms,
    )


def _score_from(
    side: int, setup: Setup, dev: Sequence[Row], network: Network, round_trip: bool
) -> ValidationScores:
    own, other = setup.settings.languages[side], setup.settings.languages[1 - side]
    sources = [row[side] for row in dev]
    onward = TrainedTranslator(network, setup.vocabulary, other)
    outputs = _greedy(onward, sources)
    encoded, counts = setup.vocabulary.encode(outputs), TokenCounts.load(setup.folder.work)
    wrong = [counts.language(tokens) == side for tokens in encoded]
    if round_trip:
        # A network that only copies would come back perfectly, so such trips count as lost.
        fair = [
            "" if astray or is_copy(source, output) or len(tokens) > MOST_TOKENS else output
            for source, output, astray, tokens in zip(sources, outputs, wrong, encoded, strict=True)
        ]
        backward = TrainedTranslator(network, setup.vocabulary, own)
        thirds = _greedy(backward, fair)  # A sample shows these in place of references.
        loss, bleu = _loss(backward, fair, sources), _bleu(thirds, sources, own)
    else:
        thirds = [row[1 - side] for row in dev]
        loss, bleu = _loss(onward, sources, thirds), _bleu(outputs, thirds, other)
    found = symptoms(f"From {own} to {other}", sources, outputs, wrong)
    return ValidationScores(loss, bleu, _samples(sources, outputs, thirds, _SAMPLES // 2), found)


def _loss(system: TrainedTranslator, sources: list[str] | None, targets: list[str]) -> float:
    scores = system.score(sources, targets)
    return -sum(s.log_probability for s in scores) / sum(s.tokens for s in scores)


def _greedy(system: TrainedTranslator, sources: Sequence[str]) -> list[str]:
    return [each.text for each in system.translate(sources, Decoding(beam=1))]


def _bleu(outputs: Sequence[str], references: Sequence[str], language: str) -> float:
    bleu = BLEU(tokenize=_TOKENISERS.get(base_language(language), "13a"), force=True)
    return bleu.corpus_score(outputs, [references]).score


def _samples(sources: list[str], outputs: list[str], thirds: list[str], count: int) -> list[Sample]:
    return list(zip(sources, outputs, thirds, strict=True))[:: -(-len(sources) // count)]
