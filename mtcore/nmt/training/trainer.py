"""The one training loop. What is learned is up to its schedule of tasks."""

import math
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict

import torch

from mtcore.nmt.data.schedule import Schedule, Setup
from mtcore.nmt.device import Team, release_memory
from mtcore.nmt.networks.architectures import load_tensors, save_tensors
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import TrainingSettings
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.validation import Validator

Watcher = Callable[[RunProgress], None]
REPORT_SECONDS = 2.0
SAVE_SECONDS = 30.0
_VALIDATION_SHARE = 0.08


def learning_rate(settings: TrainingSettings, step: int, share: float) -> float:
    """A linear rise, then a linear fall that reaches zero with the budget, whatever its unit."""
    # On a machine much slower than planned, the warm-up still ends within a quarter of the time.
    rise = min(max((step + 1) / (settings.warmup or 1), 4 * share), 1)
    return (settings.learning_rate or 0) * rise * (1 - share)


class Trainer:
    def __init__(self, setup: Setup, learner: Learner, schedule: Schedule, team: Team) -> None:
        self._folder, self._settings = setup.folder, setup.settings
        self._learner, self._schedule, self._team = learner, schedule, team
        self._validator = Validator(setup)
        self.progress = self._resume() if self._folder.state.exists() else self._start()
        self._loss: torch.Tensor | float = 0.0  # Summed since the last report, as are the tokens.
        self._tokens = 0
        self._validating = 0.0  # Seconds.

    def run(self, watch: Watcher) -> None:
        progress = self.progress
        self._watch = watch
        self._reported = time.monotonic()
        self._began = self._reported - progress.seconds
        self._save_at = self._reported + SAVE_SECONDS
        # The first process says where the run stands, and an early stop is the budget's end.
        from_leader = self._team.from_leader
        while (share := from_leader(1 if progress.stopped_early else progress.share)) < 1:
            self._update(share)
            if self._team.leads:
                self._after_update()
        if self._team.leads:
            self._finish()

    def _update(self, share: float) -> None:
        progress = self.progress
        task = self._schedule.task_at(progress.step, share)
        phase = self._schedule.phase_at(share)
        batches = [task.next_batch(self._team) for _ in range(self._settings.accumulate or 1)]
        rate = phase.pace * learning_rate(self._settings, progress.step, share)
        self._loss += self._learner.update(batches, rate, progress.step)
        self._tokens += sum(batch.tokens for batch in batches)
        lines = sum(len(batch.gold) for batch in batches) * self._team.size
        progress.epochs += lines / self._schedule.lines
        progress.step += 1
        progress.stage = phase.name

    def _after_update(self) -> None:
        progress, settings = self.progress, self._settings
        now = time.monotonic()
        before = progress.share
        progress.seconds = now - self._began
        by_time = progress.seconds / 60 / (settings.minutes or math.inf)
        progress.share = min(max(by_time, progress.step / (settings.steps or math.inf)), 1.0)
        count = settings.validations or 1
        validates = int(progress.share * count) > int(before * count)
        if settings.minutes and progress.share < 1:  # A short run on a slow machine has to learn.
            validates = validates and self._validating <= _VALIDATION_SHARE * progress.seconds
        saves = validates or now >= self._save_at
        if saves or now - self._reported >= REPORT_SECONDS:
            self._measure()
            if saves:
                self._checkpoint(validates)
            self._publish()
            self._reported = time.monotonic()

    def _measure(self) -> None:
        """The only place between validations where the host waits for the device."""
        loss = float(self._loss) / self._tokens
        if not math.isfinite(loss):
            raise FloatingPointError
        tokens = self._tokens * self._team.size
        self.progress.add_loss(loss)
        self.progress.tokens += tokens
        self.progress.tokens_per_second = tokens / max(time.monotonic() - self._reported, 1e-6)
        self._loss, self._tokens = 0.0, 0

    def _checkpoint(self, validates: bool) -> None:
        progress = self.progress
        if not self._learner.is_finite():
            raise FloatingPointError
        if validates:
            start = time.monotonic()
            self._validator.validate(self._learner.network, progress)
            self._validating += time.monotonic() - start
            stalled = self._validator.has_stalled(progress, self._schedule.phases[-1].start)
            progress.stopped_early = progress.share < 1 and stalled
        start = time.monotonic()
        positions = [task.position for task in self._schedule.tasks]
        about = {"progress": asdict(progress), "positions": positions}
        save_tensors(self._folder.state, self._learner.tensors(), about)
        self._validator.tidy(progress)
        release_memory()
        # A large model on a slow disk saves less often, so that saving takes 2% of the time.
        self._save_at = start + max(SAVE_SECONDS, 50 * (time.monotonic() - start))

    def _start(self) -> RunProgress:
        """Keeps what preparation found, but not the curve of an attempt that saved nothing."""
        earlier = RunProgress.load(self._folder)
        earlier.replace_symptoms([])
        return RunProgress(
            notes=earlier.notes, warnings=earlier.warnings, round_trip=earlier.round_trip
        )

    def _resume(self) -> RunProgress:
        tensors, about = load_tensors(self._folder.state)
        self._learner.restore(tensors)
        for task, position in zip(self._schedule.tasks, about["positions"], strict=True):
            task.position = position
        progress = RunProgress.from_json(about["progress"])
        progress.notes.append(f"Resumed from step {progress.step:,}.")
        return progress

    def _publish(self) -> None:
        self._watch(self.progress)  # First, because it raises if the run was cancelled.
        self.progress.save(self._folder)

    def _finish(self) -> None:
        self.progress.stage = "Averaging checkpoints"
        self._publish()
        self._validator.average(self._learner.network, self.progress)
        self.progress.tokens_per_second = self.progress.tokens / self.progress.seconds
        self.progress.stage, self.progress.finished = "Finished", True
        self.progress.save(self._folder)
        shutil.rmtree(self._folder.work)
