"""Validating a network, and keeping and averaging its best checkpoints."""

import math
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path

from torch import Tensor

from mtcore.nmt.data.schedule import Setup
from mtcore.nmt.networks.architectures import load_tensors, save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import RunProgress, Validation
from mtcore.nmt.training.held_out import ValidationScores


class Validator:
    def __init__(self, setup: Setup, scorer: Callable[[Network], ValidationScores]) -> None:
        self._folder, self._settings, self._scorer = setup.folder, setup.settings, scorer

    def validate(self, network: Network, progress: RunProgress) -> None:
        """Add a point to the curves. The best weights so far become the model's own."""
        scores = self._scorer(network)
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
            scores = self._scorer(network)
            result = Validation(progress.step, scores.loss, scores.bleu, progress.share)
            if progress.result and not _is_gain(result, progress.result):
                return
            steps = ", ".join(str(step) for step in sorted(each.step for each in best[:count]))
            self._adopt(network.state_dict(), f"average of steps {steps}", result, progress)
            _show(scores, progress)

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
