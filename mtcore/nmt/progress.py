"""How a run is going, as the progress bar and the job's page show it."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from mtcore.nmt.folder import ModelFolder, read_json, write_json

Tell = Callable[[str], None]  # Takes a line about what preparation is doing.
Sample = tuple[str, str, str]  # Source, output, reference.
_CURVE_POINTS = 400


@dataclass(frozen=True)
class Validation:
    step: int
    loss: float  # Cross-entropy for each token, in nats.
    bleu: float | None  # Greedy. A language model has none.
    share: float = 1.0  # Of the budget.

    def __str__(self) -> str:
        if self.bleu is None:
            return f"loss {self.loss:.3f}, perplexity {self.perplexity:,.1f}"
        return f"loss {self.loss:.3f}, BLEU {self.bleu:.2f}"

    @property
    def perplexity(self) -> float:
        return math.exp(min(self.loss, 700))

    @property
    def merit(self) -> tuple[float, float]:
        return self.bleu or 0.0, -self.loss


@dataclass
class RunProgress:
    stage: str = "Preparing"
    step: int = 0
    seconds: float = 0.0  # Spent on training and validation, over all attempts.
    share: float = 0.0  # Of the budget.
    tokens: int = 0  # Target tokens, over all processes.
    epochs: float = 0.0
    tokens_per_second: float | None = None
    device: str = ""
    losses: list[tuple[int, float]] = field(default_factory=list)  # Step and training loss.
    validations: list[Validation] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    checkpoint: str = ""  # Which weights the model has now.
    result: Validation | None = None  # Of those weights.
    finished: bool = False
    stopped_early: bool = False
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)  # The warnings about the latest outputs.
    round_trip: bool = False  # BLEU is of text translated there and back, as is a sample's third.

    @property
    def seconds_left(self) -> float | None:
        if self.finished or not self.share:
            return None
        return max(self.seconds * (1 - self.share) / self.share, 0)

    def replace_symptoms(self, symptoms: list[str]) -> None:
        self.warnings = [each for each in self.warnings if each not in self.symptoms] + symptoms
        self.symptoms = symptoms

    def add_loss(self, loss: float) -> None:
        """Keeps the curve short, by merging the two neighbours that lie closest."""
        points = self.losses
        points.append((self.step, round(loss, 4)))
        if len(points) > _CURVE_POINTS:
            i = min(range(1, len(points) - 1), key=lambda i: points[i + 1][0] - points[i - 1][0])
            points[i : i + 2] = [(points[i + 1][0], (points[i][1] + points[i + 1][1]) / 2)]

    def save(self, folder: ModelFolder) -> None:
        write_json(folder.progress, asdict(self))

    @classmethod
    def load(cls, folder: ModelFolder) -> "RunProgress":
        return cls.from_json(read_json(folder.progress)) if folder.progress.exists() else cls()

    @classmethod
    def from_json(cls, stored: dict) -> "RunProgress":
        progress = cls(**stored)
        progress.validations = [Validation(**each) for each in stored["validations"]]
        progress.result = Validation(**stored["result"]) if stored["result"] else None
        return progress
