"""Chooses the settings that the user left open, to suit the corpus, the budget and the device."""

import math
from dataclasses import dataclass, replace
from typing import Any

from evalsite.common.scripts import has_spaces
from mtcore.nmt.settings import PRESETS, Preset, TrainingSettings

_TOKENS_PER_WORD = 1.3
# From a number of epochs on. Dropout slows learning, and pays only once sentences come round again.
_DROPOUT = {0: 0.0, 4: 0.1, 14: 0.2, 45: 0.3}
_MASS_LINES = 10_000_000  # Below about this, MASS alone does not bring two languages together.
_LEFT_BY_DECODING = 0.65  # Of the time, when the training text is translated as the run goes.
_UPDATES = 5000  # With fewer than about this many, smaller batches learn more in the same time.
# How much the learning rate grows in an update. If it rises faster than the second, a transformer
# with several tasks or noisy text stalls before it has learned to attend to the source.
_GENTLE_RISE, _STEEPEST_RISE = 1e-5, 1.8e-5
_SAFE_RATE = 0.002  # Up to this, even a steep rise does little harm.


@dataclass(frozen=True)
class Hardware:
    operations: float  # A second, in training, on one device. A rough guess is enough.
    batch_tokens: int  # The largest batch that is sure to fit.
    processes: int


def complete(
    asked: TrainingSettings, lines: int, words: int, hardware: Hardware, repeated_words: int = 0
) -> TrainingSettings:
    """The size is that of the target side. `repeated_words` are its parallel part, if not all."""
    name = asked.preset or next(
        name
        for name, preset in reversed(PRESETS.items())
        if lines >= preset.least_lines and _tokens(asked, preset, hardware) >= preset.least_tokens
    )
    preset = PRESETS[name]
    tokens = _tokens(asked, preset, hardware)
    corpus = words * _TOKENS_PER_WORD + lines
    update = _power_of_two(min(max(tokens / _UPDATES, 1024), max(corpus / 50, 256), 32768))
    share = max(update // hardware.processes, 256)
    batch = asked.batch_tokens or min(share, hardware.batch_tokens)
    accumulate = asked.accumulate or (1 if asked.batch_tokens else share // batch)
    update = batch * accumulate * hardware.processes
    steps = min(asked.steps or math.inf, tokens / update if asked.minutes else math.inf)
    epochs = steps * update / corpus * words / (repeated_words or words)
    # A preset's rate is too much for the noisy gradients of the smallest updates.
    rate = round(preset.learning_rate * min(update / 1024, 1) ** 0.5, 5)
    warmup = steps / 8 if steps < 2000 else steps / 16 + 125
    if asked.architecture == "transformer":
        rate = min(rate, max(round(_STEEPEST_RISE * steps / 4, 5), _SAFE_RATE))
        warmup = max(warmup, min((asked.learning_rate or rate) / _GENTLE_RISE, steps / 4))
    chosen: dict[str, Any] = {
        "preset": name,
        "vocabulary_size": min(preset.vocabulary_size, max(words // 20, 1000)),
        "dropout": max(rate for least, rate in _DROPOUT.items() if epochs >= least),
        "label_smoothing": 0.1 if asked.translates else 0.0,
        "learning_rate": rate,
        "warmup": int(min(max(warmup, 1), 4000)),
        "batch_tokens": batch,
        "accumulate": accumulate,
        "validations": int(min(max(steps / 350, 3), max(20, steps / 4000), 200)),
    }
    if asked.method == "unsupervised":
        chosen |= _unsupervised(asked, lines, steps)
    return replace(asked, **{k: v for k, v in chosen.items() if getattr(asked, k) is None})


def _unsupervised(asked: TrainingSettings, lines: int, steps: float) -> dict[str, Any]:
    spaced = all(map(has_spaces, asked.languages))
    start = asked.start or ("aligned" if lines < _MASS_LINES and spaced else "mass")
    return {
        "start": start,
        "pretraining": {"aligned": 0.2, "aligned+mass": 0.35, "mass": 0.6}[start],
        "dropout": 0.1 if start == "mass" else 0.0,
        "validations": int(min(max(steps / 1200, 4), 200)),  # Each translates both ways.
    }


def _tokens(asked: TrainingSettings, preset: Preset, hardware: Hardware) -> float:
    """How many target tokens the budget pays for."""
    attention, feed_forward = 4 * preset.width**2, 2 * preset.width * preset.feed_forward
    layer = 3 * attention + 2 * feed_forward if asked.translates else attention + feed_forward
    weights = preset.layers * layer + preset.width * preset.vocabulary_size
    per_minute = 60 * hardware.operations * hardware.processes / (6 * weights)
    if asked.method == "unsupervised":
        per_minute *= _LEFT_BY_DECODING
    per_step = (asked.batch_tokens or hardware.batch_tokens // 2) * (asked.accumulate or 1)
    return min(
        (asked.minutes or math.inf) * per_minute,
        (asked.steps or math.inf) * per_step * hardware.processes,
    )


def _power_of_two(number: float) -> int:
    return 2 ** round(math.log2(number))
