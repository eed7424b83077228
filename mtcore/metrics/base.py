"""What a metric is: statistics for each segment, and a score that follows from their sums."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, TypeVar

import numpy as np

from evalsite.common.errors import InputError
from mtcore.metrics.terms.glossary import Glossary

if TYPE_CHECKING:
    from mtcore.llm.chat import Chat

T = TypeVar("T")
Column = Sequence[str | None]
"""One text for each segment, with `None` where there is none."""

Tagged = tuple[str, str, str]
"""A text's words, universal tags and language-specific (fine) tags, each joined by spaces."""

Formula = Callable[[np.ndarray], np.ndarray]
"""From summed statistics (..., k) to scores (...), with NaN where a score is undefined."""

Family = Literal["lexical", "learned", "checks", "style"]


class Finding(TypedDict):
    """Something wrong in a translation. Offsets count code points, and the end is excluded."""

    side: str  # "target", or "source" for what a translation lacks.
    start: int | None  # Both are None for an error without a place.
    end: int | None
    severity: str  # "minor" or "major".
    category: str
    note: str  # What is wrong, in words.


Findings = list[list[Finding] | None]
"""For each segment of an output. `None` if it was not examined, which is not "no errors"."""


class Examined(NamedTuple):
    """What a metric returns in place of bare statistics if it has more to say."""

    statistics: np.ndarray  # (outputs, segments, k), with NaN where it could give no score.
    findings: Sequence[Findings] = ()  # For each output.
    warnings: Sequence[Sequence[str]] = ()  # For each output, as in "has 3 texts that were cut".


@dataclass(frozen=True)
class Setup:
    """What some metrics need beside the texts."""

    models: Mapping[str, str] = field(default_factory=dict)  # By a metric's key.
    progress: Callable[[float], None] = lambda share: None  # Of one call of `statistics`.
    glossary: Glossary | None = None
    device: Callable[[str], object] = lambda words: None  # Is told what a model runs on, and why.
    kept: dict[str, Any] = field(default_factory=dict, repr=False)

    def once(self, key: str, make: Callable[[], T]) -> T:
        """What a metric needs in several of its calls in one run, such as a model's revision."""
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    chat: "Chat | None" = None  # For a metric that sends texts.


@dataclass(frozen=True)
class AlignedTexts:
    """Aligned texts, in which every segment has what the metric compares an output with."""

    outputs: Sequence[Sequence[str]]
    references: Sequence[Column]
    source: Sequence[str]
    source_lang: str
    target_lang: str  # Languages are base tags, such as `pt`.
    tags: dict[str, dict[str, Tagged]] = field(default_factory=dict)  # By language, then by text.
    tokenize: str = ""  # A tokeniser's name, in place of the target language's own.
    setup: Setup = field(default_factory=Setup)
    numbers: Sequence[int] = ()  # Each segment's index in the whole test set.
    covers: Sequence[Sequence[bool]] = ()  # Where each output has a text.
    names: Sequence[str] = ()  # Of the outputs, for messages.

    @property
    def present(self) -> np.ndarray:
        """(references, segments): whether each reference covers each segment."""
        return np.array([[text is not None for text in column] for column in self.references])

    @property
    def nrefs(self) -> str:
        counts = np.unique(self.present.sum(axis=0))
        return str(counts[0]) if len(counts) == 1 else "var"


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    about: str
    statistics: Callable[[AlignedTexts], np.ndarray | Examined]  # (outputs, segments, k)
    score: Formula
    signature: Callable[[AlignedTexts], str]
    order: int
    higher_is_better: bool = True  # For a style metric: only the order of a table's rows.
    against: Literal["reference", "source", "nothing"] = "reference"
    with_source: bool = False  # It reads the source as well as the reference.
    needs_reference: bool = True  # If not, the metric itself says whether it can do without.
    family: Family = "lexical"  # A built-in metric gets this from its folder.
    digits: int = 2
    segment_score: Formula | None = None  # Where a single segment needs another formula.
    # Characters in a segment, for a metric whose cost grows faster than a segment's length.
    longest: int | None = None
    # From texts and their language to a score, for a metric not computed per segment.
    pooled: Callable[[Sequence[str], str], float] | None = None
    missing: Callable[[], str] = lambda: ""  # What must be installed first, and how. It is quick.
    takes_model: bool = False  # `Setup.models` can name one.
    default_model: str = ""
    # A name that always finds the model of this run. Its scores never meet another model's.
    pinned_model: Callable[[Setup], str] | None = None
    uses_device: bool = False  # It is faster on a GPU, so its job goes where there is one.
    sends_texts: bool = False  # To an endpoint. So it runs only when a researcher starts it.

    @property
    def is_style(self) -> bool:
        return self.family == "style"

    @property
    def is_check(self) -> bool:
        return self.family == "checks"

    @property
    def requires_reference(self) -> bool:
        return self.against == "reference" and self.needs_reference

    @property
    def has_own_form(self) -> bool:
        """On the site, a researcher chooses its endpoint or language model each time."""
        return self.sends_texts or (self.takes_model and not self.default_model)

    def model_in(self, setup: Setup) -> str:
        if model := setup.models.get(self.key, self.default_model):
            return model
        raise InputError(f"{self.name} needs a model. Name one, as in --model {self.key}=MODEL.")


def divide(top: Any, bottom: Any, otherwise: Any = np.nan) -> np.ndarray:
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), otherwise)


def ratio(totals: np.ndarray) -> np.ndarray:
    return divide(totals[..., 0], totals[..., 1])


def like_sacrebleu(corpus: AlignedTexts, settings: str) -> str:
    """The signature of a score that equals sacreBLEU's."""
    return f"nrefs:{corpus.nrefs}|{settings}|version:{version('sacrebleu')}"


def own_signature(*settings: str) -> str:
    return "|".join([*settings, f"version:evalsite-{version('evalsite')}"])


def signed_model(signature: str) -> str:
    """The part of a signature that says which model gave the score, or nothing."""
    return "|".join(re.findall(r"(?:^|\|)((?:model|revision|layer):[^|]*)", signature))


def with_segments(signature: str, scored: int, segments: int) -> str:
    """A score that leaves segments out says so, as sacreBLEU gives another on the same files."""
    settings, found, _ = signature.rpartition("|version:")
    if scored == segments or not found:
        return signature
    return own_signature(settings, f"segments:{scored}/{segments}")


def against_best_reference(
    corpus: AlignedTexts,
    prepare: Callable[[str], T],
    compare: Callable[[str, T], Sequence[float]],
    score: Formula,
) -> np.ndarray:
    """For metrics that compare with one reference at a time, and keep the one that scores best.

    Each reference is prepared once, and each distinct translation is compared with it once.
    """
    rows = []
    for index, outputs in enumerate(zip(*corpus.outputs, strict=True)):
        texts = (column[index] for column in corpus.references)
        references = [prepare(text) for text in texts if text is not None]
        best = {}
        for output in set(outputs):
            options = np.array([compare(output, reference) for reference in references], float)
            best[output] = options[score(options).argmax() if len(options) > 1 else 0]
        rows.append(np.array([best[output] for output in outputs]))
    return np.stack(rows, axis=1)
