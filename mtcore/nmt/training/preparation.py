"""From text files to a model's folder that is ready to train, or found ready to resume."""

import shutil
from dataclasses import asdict, replace
from typing import Any

from evalsite.common.errors import InputError, file_errors
from mtcore.nmt import plan
from mtcore.nmt.data.cleaning import clean
from mtcore.nmt.data.corpus import CorpusFiles, Row, overlap_warning, overlaps
from mtcore.nmt.data.encoded import encode
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.data.schedule import Setup
from mtcore.nmt.data.training_text import TrainingText
from mtcore.nmt.data.vocabulary import MOST_TOKENS, Vocabulary, learn_vocabulary
from mtcore.nmt.folder import Description, ModelFolder, write_json
from mtcore.nmt.networks.architectures import shape_for
from mtcore.nmt.networks.transfer import child_settings, inherit
from mtcore.nmt.progress import RunProgress, Tell
from mtcore.nmt.settings import NETWORK_PARTS, TrainingSettings
from mtcore.nmt.unsupervised.method import prepare_unsupervised

_MOST_VALIDATION_LINES = 3000
_VOCABULARY_LINES = 500_000


def prepare(
    request: TrainingRequest, folder: ModelFolder, hardware: plan.Hardware, tell: Tell
) -> None:
    signature = request.signature()
    if _is_prepared(folder, signature):
        return
    request.check()
    progress = RunProgress(round_trip=request.settings.method == "unsupervised" and not request.dev)
    dev = _read_dev(request.dev) if request.dev else []
    _claim(folder)
    parts = [_cleaned(request, n, folder, progress, tell) for n in range(len(request.parts))]
    tell("Counting the text")
    texts = TrainingText(parts, request.settings, holds_out=not dev)
    _warn_of_overlap(request, [part.corpus for part in parts], dev, progress)
    if not dev:
        dev = texts.held_out()
        progress.notes.append(f"Held out {len(dev):,} lines for validation.")
    parent = ModelFolder(request.parent) if request.parent else None
    asked = child_settings(request.settings, parent) if parent else request.settings
    settings = plan.complete(asked, texts.lines, texts.words, hardware, texts.repeated_words)
    tell("Learning the vocabulary")
    vocabulary = _vocabulary(request, settings, texts, folder)
    tell("Encoding the text")
    for n in range(len(parts)):
        if long := encode(texts.rows(n), vocabulary, folder.work / f"encoded{n}", tell):
            progress.warnings.append(f"Left out {long:,} lines that have too many tokens.")
    _write_dev(dev, vocabulary, folder)
    description = _description(request, settings, len(vocabulary))
    setup = Setup(folder, settings, vocabulary)
    description["usual_source_tokens"] = _usual_source_tokens(parts, setup, parent)
    if settings.method == "unsupervised":
        prepare_unsupervised(texts, setup, description["shape"]["width"], tell)
    if parent:
        inherit(parent, settings, folder)
    for n in range(len(parts)):
        shutil.rmtree(folder.work / f"cleaned{n}", ignore_errors=True)
    progress.save(folder)
    folder.describe(description | {"request": signature})


def _description(request: TrainingRequest, settings: TrainingSettings, tokens: int) -> Description:
    shape = shape_for(settings, vocabulary_size=tokens)
    written = {part.corpus.languages[-1] for part in request.parts}
    tags_source = settings.method == "supervised" and len(written) > 1
    if request.parent:  # Inherited layers go on getting their input as they are used to it.
        parent = ModelFolder(request.parent).read()
        if "decoder" in settings.inherited and parent["shape"]["language_embeddings"]:
            shape = replace(shape, language_embeddings=True)
        if "encoder" in settings.inherited and settings.method == "supervised":
            tags_source |= parent["tags_source"]
    return {
        "kind": "translation" if settings.translates else "language-model",
        "languages": request.languages,
        "directions": request.directions,
        "tags_source": tags_source,
        "shape": asdict(shape),
        "settings": asdict(settings),
    }


def _usual_source_tokens(parts: list[Part], setup: Setup, parent: ModelFolder | None) -> int:
    """Denoising long text does not teach a model to translate it."""
    streams = [
        setup.stream(f"encoded{n}", len(part.corpus.languages))
        for n, part in enumerate(parts)
        if part.is_parallel or setup.settings.method != "supervised"
    ]
    lengths = [stream.usual_source_tokens() for stream in streams]
    if parent and set(setup.settings.inherited) == set(NETWORK_PARTS):
        lengths.append(parent.read().get("usual_source_tokens", 0))
    return max(lengths)


def _write_dev(dev: list[Row], vocabulary: Vocabulary, folder: ModelFolder) -> None:
    dev = [row for row in dev if max(map(len, vocabulary.encode(row))) <= MOST_TOKENS]
    if not dev:
        raise InputError(f"Every validation line has over {MOST_TOKENS:,} tokens.")
    write_json(folder.work / "dev.json", dev)


def _is_prepared(folder: ModelFolder, signature: dict[str, Any]) -> bool:
    if not folder.description.exists():
        return False
    earlier = folder.read().get("request", {})
    changed = [key.replace("_", " ") for key in signature if earlier.get(key) != signature[key]]
    if changed and (folder.state.exists() or folder.weights.exists()):
        raise InputError(
            f"{folder.path} holds a run that differs in: {', '.join(changed)}. "
            "Repeat its settings to resume it, or choose another folder."
        )
    return not changed


def _claim(folder: ModelFolder) -> None:
    """Only the leavings of a run that saved nothing are ever overwritten."""
    mark = folder.work / "evalsite"
    with file_errors(folder.path):
        for path in (folder.work, folder.vocabulary, folder.weights, folder.progress):
            if path.exists() and not mark.exists():
                raise InputError(f"{path} exists already. Choose another folder for the model.")
        folder.work.mkdir(parents=True, exist_ok=True)
        mark.touch()
        for path in (folder.description, folder.progress):
            path.unlink(missing_ok=True)


def _read_dev(corpus: CorpusFiles) -> list[Row]:
    # All of it is read, since unequal line counts show only at the end.
    rows = [row for n, row in enumerate(filter(all, corpus)) if n < _MOST_VALIDATION_LINES]
    if not rows:
        raise InputError(f"{corpus}: there is no text to validate on.")
    return rows


def _cleaned(
    request: TrainingRequest, n: int, folder: ModelFolder, progress: RunProgress, tell: Tell
) -> Part:
    part = request.parts[n]
    if request.rules is None:
        return part
    tell(f"Cleaning {part.corpus}")
    path = folder.work / f"cleaned{n}"
    result = clean(part.corpus, path, request.rules, tell)
    progress.notes.append(f"{part.corpus}: {result}.")
    progress.warnings += result.warnings
    return replace(part, corpus=CorpusFiles.in_folder(path, part.corpus.languages))


def _warn_of_overlap(
    request: TrainingRequest, corpora: list[CorpusFiles], dev: list[Row], progress: RunProgress
) -> None:
    tests = {str(file): list(file) for file in request.tests}
    if request.dev:
        tests[str(request.dev.files[0])] = [row[0] for row in dev]
    found = overlaps((row for corpus in corpora for row in corpus), tests)
    progress.warnings += [overlap_warning(n, name, "the corpus") for name, n in found.items() if n]


def _vocabulary(
    request: TrainingRequest, settings: TrainingSettings, texts: TrainingText, folder: ModelFolder
) -> Vocabulary:
    if owner := request.parent or request.vocabulary:
        other = ModelFolder(owner)
        Vocabulary(other.vocabulary, other.read().get("languages", []))
        shutil.copyfile(other.vocabulary, folder.vocabulary)
    else:
        size, sample = settings.vocabulary_size or 0, texts.sample(_VOCABULARY_LINES)
        grow = not request.settings.vocabulary_size  # A size that the user asked for is kept.
        learn_vocabulary(sample, folder.vocabulary, settings.pieces, size, grow)
    return Vocabulary(folder.vocabulary, request.languages)
