"""What a user can ask of cleaning, training and decoding. `None` leaves a choice to `plan`."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from evalsite.common.errors import InputError
from evalsite.common.scripts import has_spaces

S = TypeVar("S")
METHODS = ("supervised", "unsupervised", "language-model")
ARCHITECTURES = ("transformer", "lstm", "gru", "cnn")
ATTENTIONS = ("additive", "multiplicative", "none")
STARTS = ("aligned", "mass", "aligned+mass")
NETWORK_PARTS = ("embeddings", "encoder", "decoder")
HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


@dataclass(frozen=True)
class Preset:
    layers: int  # In the encoder, and again in the decoder.
    width: int
    feed_forward: int
    heads: int
    vocabulary_size: int
    learning_rate: float
    least_lines: int  # The corpus and the budget from which it beats the preset before it.
    least_tokens: float


PRESETS = {
    "tiny": Preset(2, 128, 512, 4, 4_000, 4e-3, 0, 0),
    "small": Preset(3, 256, 1024, 4, 8_000, 1.8e-3, 4_000, 3e6),
    "medium": Preset(6, 512, 1024, 4, 16_000, 1e-3, 100_000, 1e8),
    "base": Preset(6, 512, 2048, 8, 32_000, 1e-3, 1_000_000, 5e8),
    "big": Preset(6, 1024, 4096, 16, 32_000, 7e-4, 4_000_000, 2e9),
}


def option(default: Any, kind: type, help: str, *limits: float, choices: Any = ()) -> Any:
    """A setting with what the command line, the form and the API need to offer and check it."""
    about = {"kind": kind, "help": help, "limits": limits, "choices": tuple(choices)}
    return field(default=default, metadata=about)


def settings_from(kind: type[S], given: dict[str, Any]) -> S:
    """Takes what belongs to `kind` from parsed input. A blank setting keeps its default."""
    known: Any = kind
    values = {f.name: given.get(f.name) for f in fields(known) if f.metadata}
    required = {f.name: given[f.name] for f in fields(known) if not f.metadata}
    return kind(**required, **{name: v for name, v in values.items() if v not in (None, "")})


class _Checked:
    def __post_init__(self: Any) -> None:
        for setting in fields(self):
            value, name = getattr(self, setting.name), setting.name.replace("_", " ")
            limits, choices = setting.metadata.get("limits"), setting.metadata.get("choices")
            if value is None:
                continue
            if limits and not (math.isfinite(value) and limits[0] <= value <= limits[1]):
                span = f"from {limits[0]:,} to {limits[1]:,}"
                raise InputError(f"The {name} must be {span}, not {value:,}.", setting.name)
            if choices and value not in choices:
                raise InputError(f"The {name} must be one of {', '.join(choices)}.", setting.name)


@dataclass(frozen=True)
class CleaningRules(_Checked):
    max_tokens: int = option(250, int, "Drop lines of more words than this.", 1, 1000)
    max_ratio: float = option(
        1.5, float, "Drop pairs where one side has over this many times the words. 0 keeps all.",
        0, 100,
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.max_ratio < 1:
            raise InputError("The max ratio must be at least 1, or 0 for none.", "max_ratio")


@dataclass(frozen=True)
class TrainingSettings(_Checked):
    source_lang: str  # Empty for a language model.
    target_lang: str
    method: str = option("supervised", str, "What to train.", choices=METHODS)
    minutes: float | None = option(None, float, "How long to train.", 0.01, 1_000_000)
    steps: int | None = option(None, int, "Updates to make. The run is then repeatable.", 1, 10**9)
    architecture: str = option("transformer", str, "The kind of network.", choices=ARCHITECTURES)
    attention: str | None = option(
        None, str, "How a recurrent decoder looks at the source.", choices=ATTENTIONS
    )
    preset: str | None = option(None, str, "The size of the network.", choices=PRESETS)
    pieces: str = option("bpe", str, "How words are split.", choices=["bpe", "unigram"])
    vocabulary_size: int | None = option(
        None, int, "Maximum vocabulary size, in tokens.", 400, 64_000
    )
    dropout: float | None = option(None, float, "Higher values resist overfitting.", 0, 0.9)
    label_smoothing: float | None = option(None, float, "0.1, or 0 for a language model.", 0, 0.9)
    learning_rate: float | None = option(None, float, "At the end of the warm-up.", 1e-7, 100)
    warmup: int | None = option(None, int, "Warm-up steps of the learning rate.", 1, 10**7)
    batch_tokens: int | None = option(None, int, "Tokens in a batch, on one device.", 16, 10**6)
    accumulate: int | None = option(None, int, "Batches in each update.", 1, 4096)
    validations: int | None = option(None, int, "How many times to validate.", 1, 10_000)
    patience: int = option(8, int, "Stop after this many validations with no gain.", 1, 10_000)
    average: int = option(4, int, "How many of the best checkpoints to average.", 1, 20)
    seed: int = option(1, int, "Fixes every random choice.", 0, 2**31)
    start: str | None = option(
        None, str, "The initialisation of unsupervised training.", choices=STARTS
    )
    pretraining: float | None = option(
        None, float, "The initialisation's share of the budget.", 0.01, 1
    )
    mask_share: float = option(0.5, float, "How much of a sentence MASS hides.", 0.01, 1)
    corpus_temperature: float = option(
        5.0, float, "1 draws language pairs by their size, and higher values more evenly.", 1, 100
    )
    denoising: float = option(
        0.3, float, "The share of updates that restore noised monolingual text.", 0.01, 0.99
    )
    subword_sampling: float = option(
        0.0, float, "How often words are split otherwise than usual in training. Try 0.1.", 0, 0.9
    )
    inherit: str | None = option(
        None, str, "Take only these from the parent model: embeddings, encoder, decoder."
    )
    freeze: str | None = option(
        None, str, "Leave these as the parent model has them: embeddings, encoder, decoder."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.minutes is None and self.steps is None:
            raise InputError("Give a budget in minutes or in steps.", "minutes")
        if not all(self.languages):
            side = "target" if self.source_lang or not self.translates else "source"
            raise InputError(f"Name the {side} language.", f"{side}_lang")
        self._check_kind()
        if set(self.frozen) == set(NETWORK_PARTS):
            raise InputError("With every part frozen there is nothing to train.", "freeze")
        if random := [part for part in self.frozen if part not in self.inherited]:
            raise InputError(f"The {random[0]} would stay random. Inherit it too.", "freeze")

    def _check_kind(self) -> None:
        unsupervised = self.method == "unsupervised"
        if self.method != "supervised" and self.architecture != "transformer":
            raise InputError(f"The method {self.method} needs a transformer.", "architecture")
        if self.attention and self.architecture == "transformer":
            raise InputError("A transformer has its own attention.", "attention")
        for name in ("start", "pretraining"):
            if getattr(self, name) and not unsupervised:
                raise InputError(f"Only unsupervised training takes a {name}.", name)
        if unsupervised and self.source_lang == self.target_lang:
            raise InputError("Unsupervised training needs two languages.", "target_lang")
        if "aligned" in (self.start or "") and not all(map(has_spaces, self.languages)):
            raise InputError("The aligned initialisation needs languages with spaces.", "start")
        if unsupervised and self.subword_sampling:
            raise InputError("Unsupervised training cannot sample subwords.", "subword_sampling")

    @property
    def inherited(self) -> tuple[str, ...]:
        return _network_parts(self.inherit, "inherit") or NETWORK_PARTS

    @property
    def frozen(self) -> tuple[str, ...]:
        return _network_parts(self.freeze, "freeze")

    @property
    def translates(self) -> bool:
        return self.method != "language-model"

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.source_lang, self.target_lang) if self.translates else (self.target_lang,)


def _network_parts(text: str | None, setting: str) -> tuple[str, ...]:
    names = tuple((text or "").lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in NETWORK_PARTS]:
        known = ", ".join(NETWORK_PARTS)
        raise InputError(f"A network has no part “{unknown[0]}”. Its parts are {known}.", setting)
    return names


@dataclass(frozen=True)
class Decoding(_Checked):
    beam: int = option(5, int, "Hypotheses kept at each step. 1 is greedy.", 1, 32)
    length_penalty: float = option(1.0, float, "Higher values favour longer output.", 0, 5)
    max_length: int | None = option(
        None, int, "Truncate at this many tokens: by default 3 times the source, plus 10.", 1, 2048
    )
    temperature: float = option(0.0, float, "Above 0, sample instead of searching.", 0, 10)
    top_k: int | None = option(None, int, "Sample among this many likeliest tokens.", 1, 400)
    seed: int = option(1, int, "Fixes the samples.", 0, 2**31)
    fusion: float = option(0.1, float, "The weight of a language model, if one is given.", 0, 2)

    def limit(self, source_tokens: int) -> int:
        return self.max_length or min(3 * source_tokens + 10, 2048)

    def record(self, fused: bool = False) -> dict[str, float | None]:
        """The settings that have a bearing on the output."""
        names = ["temperature", "top_k", "seed"] if self.temperature else ["beam", "length_penalty"]
        names += ["max_length", "fusion"] if fused else ["max_length"]
        return {name: getattr(self, name) for name in names}
