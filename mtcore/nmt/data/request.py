"""What to train, and on what. It needs no torch, so the site can refuse a request at once."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError, file_errors
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import CleaningRules, TrainingSettings

MOST_LANGUAGES, MOST_TAGS = 32, 8


@dataclass(frozen=True)
class Part:
    """A corpus and how it is used. Its sides are (source, target), or one language alone."""

    corpus: CorpusFiles
    tag: int | None = None  # The back-translation tag, from 0, that starts each source.
    weight: float = 1.0  # Each line is drawn this many times as often as another part's.
    span: tuple[float, float] = (0.0, 1.0)  # The stretch of the budget in which it is trained on.
    is_synthetic: bool = False

    def __post_init__(self) -> None:
        if self.tag is not None and not 0 <= self.tag < MOST_TAGS:
            raise InputError(f"A model has {MOST_TAGS} back-translation tags.", "corpora")
        if not 0 < self.weight <= 1e6:
            raise InputError(f"{self.corpus}: its weight must be above 0.", "corpora")
        if not 0 <= self.span[0] < self.span[1] <= 1:
            raise InputError(f"{self.corpus}: its phase must lie between 0 and 1.", "corpora")

    @property
    def is_parallel(self) -> bool:
        return len(self.corpus.languages) == 2


@dataclass(frozen=True)
class TrainingRequest:
    settings: TrainingSettings  # Its languages are the default direction, which is validated.
    parts: list[Part]
    dev: CorpusFiles | None = None  # Without one, some lines are held out.
    rules: CleaningRules | None = field(default_factory=CleaningRules)  # None for clean corpora.
    vocabulary: Path | None = None  # The folder of a model whose vocabulary to reuse.
    tests: Sequence[TextFile] = ()  # Only checked for overlap.
    parent: Path | None = None  # The folder of a model to start from.

    @property
    def directions(self) -> list[tuple[str, ...]]:
        """The pairs of languages that are trained on."""
        if self.settings.method == "unsupervised":
            return [self.settings.languages, self.settings.languages[::-1]]
        return list(dict.fromkeys(p.corpus.languages for p in self.parts if p.is_parallel))

    @property
    def languages(self) -> list[str]:
        """In the order of their tags. A parent's languages keep theirs."""
        earlier = ModelFolder(self.parent).read()["languages"] if self.parent else []
        own = [language for part in self.parts for language in part.corpus.languages]
        return list(dict.fromkeys([*earlier, *self.settings.languages, *own]))

    def check(self) -> None:
        """Refuses what does not fit together. It opens no corpus, but reads the models named."""
        _check_parts(self.settings, self.parts)
        if self.dev and self.dev.languages != self.settings.languages:
            wanted = " and ".join(self.settings.languages)
            raise InputError(f"The validation text must be in {wanted}.", "dev")
        is_trained_on = self.settings.languages in self.directions
        if self.settings.translates and not (self.dev or is_trained_on):
            pair = " to ".join(self.settings.languages)
            raise InputError(f"No corpus goes from {pair}, so give validation text for it.", "dev")
        if self.parent:
            about = ModelFolder(self.parent).read()
            if about.get("kind") == "pretrained":
                raise InputError("Only a model trained by Evalsite can be a parent.", "parent")
            if not ModelFolder(self.parent).weights.exists():
                raise InputError("The parent model has no weights yet.", "parent")
            check_inheritance(self.settings, TrainingSettings(**about["settings"]))
            if self.vocabulary and _vocabulary_of(self.vocabulary) != _vocabulary_of(self.parent):
                message = "The parent's embeddings belong to its own vocabulary, not to this one."
                raise InputError(message, "vocabulary")
        elif self.settings.inherit or self.settings.freeze:
            raise InputError("Name the model to inherit or freeze parts from.", "parent")
        if len(self.languages) > MOST_LANGUAGES:
            raise InputError(f"A model has at most {MOST_LANGUAGES} languages.", "corpora")

    def signature(self) -> dict[str, Any]:
        """What must be the same for a run to be resumed."""
        corpora = [*(part.corpus for part in self.parts), *filter(None, [self.dev])]
        return {
            **asdict(self.settings),
            **(asdict(self.rules) if self.rules else {}),
            "corpus": [_fingerprint(file) for corpus in corpora for file in corpus.files],
            "use_of_corpora": [[*p.corpus.languages, p.tag, p.weight, *p.span] for p in self.parts],
            "vocabulary": self.vocabulary.name if self.vocabulary else None,
            "parent": self.parent.name if self.parent else None,
        }


def _check_parts(settings: TrainingSettings, parts: Sequence[Part]) -> None:
    pairs = [part.corpus.languages for part in parts if part.is_parallel]
    alone = {part.corpus.languages[0] for part in parts if not part.is_parallel}
    if settings.method == "supervised":
        _check_direction(settings, pairs)
    elif pairs or alone != set(settings.languages):
        wanted = " and in ".join(settings.languages)
        message = f"The method {settings.method} needs monolingual text in {wanted}, and no other."
        raise InputError(message, "corpora")
    if settings.method == "unsupervised" and any(part.span != (0, 1) for part in parts):
        raise InputError("Unsupervised training sets its own phases.", "corpora")
    reached = 0.0
    for start, end in [*sorted(part.span for part in parts), (1.0, 1.0)]:
        if start > reached:
            message = f"No corpus is trained on from {reached:.0%} to {start:.0%} of the budget."
            raise InputError(message, "corpora")
        reached = max(reached, end)


def _check_direction(settings: TrainingSettings, pairs: list[tuple[str, ...]]) -> None:
    if not pairs:
        raise InputError("Supervised training needs a parallel corpus.", "corpora")
    for side, (name, verb) in enumerate([("source_lang", "from"), ("target_lang", "into")]):
        language, known = getattr(settings, name), dict.fromkeys(pair[side] for pair in pairs)
        if language not in known:
            message = f"No corpus translates {verb} {language}, only {verb} {', '.join(known)}."
            raise InputError(message, name)


def check_inheritance(settings: TrainingSettings, parent: TrainingSettings) -> None:
    """The child takes its size and vocabulary from the parent, so it may not ask for others."""
    if settings.preset and parent.preset and settings.preset != parent.preset:
        message = f"The parent has the width of the preset {parent.preset}, not {settings.preset}."
        raise InputError(message, "preset")
    if settings.vocabulary_size and settings.vocabulary_size != parent.vocabulary_size:
        raise InputError("The parent's vocabulary is kept, with its size.", "vocabulary_size")
    layers = set(settings.inherited) - {"embeddings"}
    if layers and settings.architecture != parent.architecture:
        message = f"The parent's architecture is {parent.architecture}. Inherit only embeddings."
        raise InputError(message, "architecture")
    if layers and settings.attention and settings.attention != (parent.attention or "additive"):
        raise InputError("The parent has another kind of attention.", "attention")
    has_encoder = parent.translates and settings.translates
    if settings.inherit and "encoder" in layers and not has_encoder:
        raise InputError("A language model has no encoder.", "inherit")
    if "encoder" in settings.frozen and not has_encoder:
        raise InputError("A language model has no encoder.", "freeze")


def _vocabulary_of(model: Path) -> bytes:
    try:
        return ModelFolder(model).vocabulary.read_bytes()
    except OSError as error:
        raise InputError(f"{model} has no vocabulary.", "vocabulary") from error


def _fingerprint(file: TextFile) -> str:
    """Its size and its start, which tell files apart without reading gigabytes."""
    if file.path.is_fifo():
        raise InputError(f"{file} is a pipe, and a corpus is read several times. Give a file.")
    with file_errors(file), file.path.open("rb") as stream:
        start = blake2b(stream.read(1 << 22), digest_size=8).hexdigest()
        return f"{file.path.stat().st_size}:{start}"
