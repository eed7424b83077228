"""What a recipe takes from outside: files, folders, and rows that the project already has."""

from collections.abc import Collection
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

from campaigns.models import StudyStep
from campaigns.planning.settings import Draft, read_draft
from campaigns.protocols import protocols
from campaigns.studies.recipes.keys import Values, blaming, joined, mistake, shown
from campaigns.studies.recipes.kinds import PATHS
from campaigns.studies.recipes.recipe import Recipe, Step
from campaigns.studies.shipped import is_shipped
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError, file_errors
from evalsite.common.misspelling import hint
from mtcore.files.input_file import InputFile
from mtcore.metrics.terms.glossary import Glossary
from mtcore.models import Output, TestSet
from mtcore.testsets.assemble import Layout, add_translations, read_source
from mtcore.testsets.formats.base import Column, Texts
from mtcore.testsets.glossaries.reading import read_glossary

_ROWS = {"prepare": "corpora", "testset": "testsets", "model": "trained_models"}
_WHERE = 'Give its full path, or the folder of all the files as data = "…".'
_ROW = "row "  # Before its id, in a fingerprint.
_READ_WHOLE = 64 << 20  # Bytes. Of a larger file, the size, the start and the date must do.


def existing(project: Project, step: Step, fingerprint: str = "") -> Any:
    """The project's row of the name that the step gives, if it gives one."""
    if (name := step.values.get("existing")) is None or step.kind not in _ROWS:
        return None
    rows = getattr(project, _ROWS[step.kind])
    at = f"{step.key}.existing"
    found = _meant(project, step, rows, "name", fingerprint)
    if not found:
        known = hint(name, rows.values_list("name", flat=True))
        raise mistake(at, f"The project has nothing of this kind named {shown(name)}. {known}")
    if len(found) > 1:
        raise mistake(at, f"The project has {len(found)} named {shown(name)}. Keep only one.")
    if not getattr(found[0], "is_ready", True):
        raise mistake(at, f"{name} is not ready yet.")
    return found[0]


def existing_output(testset: TestSet, step: Step, fingerprint: str = "") -> Output:
    outputs = testset.listed_outputs()
    if found := _meant(testset.project, step, outputs, "system__name", fingerprint):
        return found[0]
    raise no_such_output(step, list(map(str, outputs)))


def no_such_output(step: Step, known: Collection[str]) -> InputError:
    name = step.values["existing"]
    cause = f"The test set has no translation named {shown(name)}. {hint(name, known)}"
    return mistake(f"{step.key}.existing", cause.strip())


def _meant(project: Project, step: Step, rows: Any, field: str, fingerprint: str) -> list[Any]:
    """The rows that `existing` names, though one may have been renamed.

    So a step that has a `fingerprint` keeps its row, and a name that nothing has means the row that
    it meant to an earlier step.
    """
    name = step.values["existing"]
    earlier = StudyStep.objects.filter(
        study__project=project, kind=step.kind, values__existing=name
    )
    return (
        _marked(rows, fingerprint)
        or list(rows.filter(**{field: name}))
        or _marked(rows, earlier.values_list("fingerprint", flat=True).last() or "")
    )


def read_output(texts: Texts, values: Values) -> tuple[Column, list[str]]:
    """The file of an `output` step, aligned with its test set, and the warnings about it."""
    file = InputFile.open(values["file"], values.get("encoding", ""))
    alone = replace(texts, references={}, outputs={}, warnings=[])
    add_translations(alone, outputs=[file])
    if len(alone.outputs) > 1:
        raise InputError(f"{file.name} holds {len(alone.outputs)} translations, not one.")
    return next(iter(alone.outputs.values())), alone.warnings


def _marked(rows: Any, fingerprint: str) -> list[Any]:
    is_row = fingerprint.startswith(_ROW)
    return list(rows.filter(pk=fingerprint.removeprefix(_ROW))) if is_row else []


def check_paths(step: Step, may_name_paths: bool) -> None:
    for role, text, at in step.having(*PATHS):
        if not (may_name_paths or is_shipped(Path(text))):
            cause = "Only an administrator can use files on the server. Add it to the project, "
            raise mistake(at, f'{cause}and name it with existing = "…".')
        path = Path(text)
        with blaming(at), file_errors(text):
            if not (path.is_file() if role == "file" else path.is_dir()):
                raise mistake(at, f"There is no {role} {text}. {_WHERE}")
            _fingerprint(path, most=1)


def fingerprints(project: Project, recipe: Recipe) -> dict[str, str]:
    """By step. Each changes with its files' contents, but not when they are moved."""
    found, rows = {}, {}
    for name, step in recipe.steps.items():
        paths = sorted((at, Path(path)) for _, path, at in step.having(*PATHS))
        row = rows[name] = existing(project, step)
        if step.kind == "output" and "existing" in step.values and rows[step.values["testset"]]:
            row = existing_output(rows[step.values["testset"]], step)
        found[name] = (
            f"{_ROW}{row.pk}" if row else " ".join(_fingerprint(path) for _, path in paths)
        )
    return found


def _fingerprint(path: Path, most: int = _READ_WHOLE) -> str:
    digest = blake2b(digest_size=16)
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(stream.read(most))
        if (status := file.stat()).st_size > most:
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()


def draft_of(name: str, testset: TestSet, values: Values) -> Draft:
    """`values` are a campaign step's, with the ids of outputs in place of the systems' names."""
    given = values | {"name": name, "outputs": values["systems"]}
    return read_draft(testset, protocols()[values["protocol"]], given)


def read_testset(values: Values, at: str) -> Texts:
    encoding = values.get("encoding", "")
    with blaming(f"{at}.documents"):
        documents = InputFile.open(values["documents"], encoding) if "documents" in values else None
    layout = Layout(documents, values.get("paragraphs", False))
    with blaming(f"{at}.source"):
        source = InputFile.open(values["source"], encoding)
        texts = read_source(source, values["source_lang"], values["target_lang"], layout)
    if origlang := values.get("origlang"):
        texts.places = [replace(place, origlang=origlang) for place in texts.places]
    if "reference" in values:
        with blaming(f"{at}.reference"):
            held = texts.references  # Those in the source's own file.
            texts.references = {}  # The named one must come first, since scores are against it.
            _add_reference(texts, "reference", InputFile.open(values["reference"], encoding))
            texts.references |= {name: held[name] for name in held if name not in texts.references}
    for name, path in sorted(values.get("other_references", {}).items()):
        with blaming(joined(f"{at}.other_references", name)):
            _add_reference(texts, name, InputFile.open(path, encoding))
    return texts


def read_step_glossary(values: Values, texts: Texts, at: str) -> Glossary | None:
    """Its warnings join those of the test set."""
    if "glossary" not in values:
        return None
    with blaming(f"{at}.glossary"):
        file = InputFile.open(values["glossary"], values.get("encoding", ""))
        glossary, warnings, _ = read_glossary(file, texts.source_lang, texts.target_lang)
    texts.warnings += warnings
    return glossary


def _add_reference(texts: Texts, name: str, file: InputFile) -> None:
    alone = replace(texts, references={}, outputs={})  # It shares the list of warnings.
    add_translations(alone, [file])
    for own, column in alone.references.items():
        label = name if len(alone.references) == 1 else f"{name} {own}"[:120]
        if label in texts.references or label in texts.outputs:
            raise InputError(f"The test set has a translation named {label} already.")
        if not any(column):
            raise InputError(f"{file.name} holds no text.")
        texts.references[label] = column
