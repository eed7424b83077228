"""Scoring a network on held-out text, and keeping and averaging its best checkpoints."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from sacrebleu.metrics import BLEU
from torch import Tensor

from evalsite.common.languages import base_language
from mtcore.nmt.data.corpus import Row
from mtcore.nmt.data.schedule import Setup
from mtcore.nmt.data.vocabulary import MOST_TOKENS
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.folder import read_json
from mtcore.nmt.networks.architectures import load_tensors, save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import RunProgress, Sample, Validation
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


class Validator:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._folder, self._settings = setup, setup.folder, setup.settings
        self._dev = read_json(setup.folder.work / "dev.json")

    def validate(self, network: Network, progress: RunProgress) -> None:
        """Add a point to the curves. The best weights so far become the model's own."""
        scores = self._score(network, progress)
        result = Validation(progress.step, scores.loss, scores.bleu, progress.share)
        _show(scores, progress)
        if not math.isfinite(result.loss):
            raise FloatingPointError
        progress.validations.append(result)
        best = self._best(progress)
        if result in best:
            save_tensors(self._checkpoint(result), network.state_dict(), {})
        if result == best[0]:
            self._adopt(network.state_dict(), f"step {result.step:,}", result, progress)

    def tidy(self, progress: RunProgress) -> None:
        """Call once the state is saved: an older state may still need the checkpoints removed."""
        wanted = {self._checkpoint(result) for result in self._best(progress)}
        for path in set(self._folder.work.glob("step*.safetensors")) - wanted:
            path.unlink()

    def has_stalled(self, progress: RunProgress, since: float) -> bool:
        """BLEU is noisy and the loss turns early, so a gain in either counts.

        `since` is where the last phase starts: no earlier one says anything of what is to come.
        """
        results = [result for result in progress.validations if result.share > since]
        numbers = range(len(results))
        gains = (
            max(numbers, key=lambda n: results[n].merit, default=0),
            min(numbers, key=lambda n: results[n].loss, default=0),
        )
        return len(results) - 1 - max(gains) >= self._settings.patience

    def average(self, network: Network, progress: RunProgress) -> None:
        """Adopt the mean of the best checkpoints, or of fewer of them, if it is any better."""
        best = self._best(progress)
        total, _ = load_tensors(self._checkpoint(best[0]))
        for count, other in enumerate(best[1:], 2):
            weights, _ = load_tensors(self._checkpoint(other))
            total = {name: value + weights[name] for name, value in total.items()}
            network.load_state_dict({name: value / count for name, value in total.items()})
            scores = self._score(network, progress)
            result = Validation(progress.step, scores.loss, scores.bleu, progress.share)
            if progress.result and not _is_gain(result, progress.result):
                return
            steps = ", ".join(str(step) for step in sorted(each.step for each in best[:count]))
            self._adopt(network.state_dict(), f"average of steps {steps}", result, progress)
            _show(scores, progress)

    def _score(self, network: Network, progress: RunProgress) -> ValidationScores:
        if self._settings.method != "unsupervised":
            return score_one_way(self._setup, self._dev, network)
        # The mean of the two directions. For round trips, the sides of the text are unrelated.
        there = _score_from(0, self._setup, self._dev, network, progress.round_trip)
        back = _score_from(1, self._setup, self._dev, network, progress.round_trip)
        return ValidationScores(
            (there.loss + back.loss) / 2,
            ((there.bleu or 0) + (back.bleu or 0)) / 2,
            there.samples + back.samples,
            there.symptoms + back.symptoms,
        )

    def _best(self, progress: RunProgress) -> list[Validation]:
        ranked = sorted(progress.validations, key=lambda result: result.merit, reverse=True)
        return ranked[: self._settings.average]

    def _checkpoint(self, result: Validation) -> Path:
        return self._folder.work / f"step{result.step}.safetensors"

    def _adopt(
        self, weights: dict[str, Tensor], name: str, result: Validation, progress: RunProgress
    ) -> None:
        digest = blake2b(digest_size=8)
        for value in weights.values():
            digest.update(value.cpu().numpy().data)
        about = {"checkpoint": name, "weights": digest.hexdigest()}
        save_tensors(self._folder.weights, weights, about)
        progress.checkpoint, progress.result = name, result


def _show(scores: ValidationScores, progress: RunProgress) -> None:
    progress.samples = scores.samples
    progress.replace_symptoms(scores.symptoms)


def _is_gain(average: Validation, before: Validation) -> bool:
    """The best checkpoint owes part of its BLEU to luck, so a lower loss excuses half a point."""
    gain = (average.bleu or 0) - (before.bleu or 0)
    return gain > 0 or (average.loss < before.loss and gain > -0.5)
