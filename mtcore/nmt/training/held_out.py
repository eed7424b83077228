"""How good a network is on held-out text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from sacrebleu.metrics import BLEU

from evalsite.common.languages import base_language
from mtcore.nmt.data.corpus import Row
from mtcore.nmt.data.vocabulary import MOST_TOKENS, Vocabulary
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.networks.network import Network
from mtcore.nmt.settings import Decoding, TrainingSettings
from mtcore.nmt.unsupervised.symptoms import TokenCounts, is_copy, symptoms

# Japanese goes by characters here, so that a GPU machine needs no MeCab.
_TOKENISERS = {"zh": "zh", "ja": "char"}
_SAMPLES = 4


@dataclass(frozen=True)
class ValidationScores:
    loss: float
    bleu: float | None = None
    samples: list[tuple[str, str, str]] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OneWayScorer:
    """Of the one direction that the settings name, or of a language model."""

    settings: TrainingSettings
    vocabulary: Vocabulary
    tags_source: bool
    dev: Sequence[Row]

    def __call__(self, network: Network) -> ValidationScores:
        system = TrainedTranslator(
            network, self.vocabulary, self.settings.target_lang, self.tags_source
        )
        sources, targets = [row[0] for row in self.dev], [row[-1] for row in self.dev]
        loss = _loss(system, sources if self.settings.translates else None, targets)
        if not self.settings.translates or not math.isfinite(loss):
            return ValidationScores(loss)
        outputs = _greedy(system, sources)
        bleu = _bleu(outputs, targets, self.settings.target_lang)
        return ValidationScores(loss, bleu, _samples(sources, outputs, targets, _SAMPLES))


@dataclass(frozen=True)
class TwoWayScorer:
    """Of an unsupervised network: the mean over its two directions."""

    settings: TrainingSettings
    vocabulary: Vocabulary
    counts: TokenCounts
    dev: Sequence[Row]
    round_trip: bool  # The two sides of `dev` do not translate each other.

    def __call__(self, network: Network) -> ValidationScores:
        systems = [
            TrainedTranslator(network, self.vocabulary, tag) for tag in self.settings.languages
        ]
        there, back = (self._one_way(systems, side) for side in (0, 1))
        return ValidationScores(
            (there.loss + back.loss) / 2,
            ((there.bleu or 0) + (back.bleu or 0)) / 2,
            there.samples + back.samples,
            there.symptoms + back.symptoms,
        )

    def _one_way(self, systems: list[TrainedTranslator], side: int) -> ValidationScores:
        own, other = self.settings.languages[side], self.settings.languages[1 - side]
        sources, targets = ([row[n] for row in self.dev] for n in (side, 1 - side))
        outputs = _greedy(systems[1 - side], sources)
        wrong = [self.counts.language(each) == side for each in self.vocabulary.encode(outputs)]
        found = symptoms(f"From {own} to {other}", sources, outputs, wrong)
        if not self.round_trip:
            loss, bleu = _loss(systems[1 - side], sources, targets), _bleu(outputs, targets, other)
            return ValidationScores(
                loss, bleu, _samples(sources, outputs, targets, _SAMPLES // 2), found
            )
        # A network that only copies would come back perfectly, so such trips count as lost.
        rows = zip(sources, outputs, wrong, self.vocabulary.encode(outputs), strict=True)
        fair = [
            "" if astray or is_copy(source, output) or len(tokens) > MOST_TOKENS else output
            for source, output, astray, tokens in rows
        ]
        returned = _greedy(systems[side], fair)
        loss, bleu = _loss(systems[side], fair, sources), _bleu(returned, sources, own)
        return ValidationScores(
            loss, bleu, _samples(sources, outputs, returned, _SAMPLES // 2), found
        )


def _loss(
    system: TrainedTranslator, sources: Sequence[str] | None, targets: Sequence[str]
) -> float:
    scores = system.score(sources, targets)
    return -sum(s.log_probability for s in scores) / sum(s.tokens for s in scores)


def _greedy(system: TrainedTranslator, sources: Sequence[str]) -> list[str]:
    return [each.text for each in system.translate(sources, Decoding(beam=1))]


def _bleu(outputs: Sequence[str], references: Sequence[str], language: str) -> float:
    bleu = BLEU(tokenize=_TOKENISERS.get(base_language(language), "13a"), force=True)
    return bleu.corpus_score(outputs, [references]).score


def _samples(
    sources: Sequence[str], outputs: Sequence[str], thirds: Sequence[str], count: int
) -> list[tuple[str, str, str]]:
    return list(zip(sources, outputs, thirds, strict=True))[:: -(-len(sources) // count)]
