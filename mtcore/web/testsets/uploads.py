"""Reading, previewing and saving uploaded texts in the pool, for the pages and the API alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalsite.accounts.models import Project, User
from evalsite.accounts.projects import own_project
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.column_roles import TableColumn
from mtcore.files.input_file import InputFile
from mtcore.models import TestSet
from mtcore.testsets import saving
from mtcore.testsets.assemble import (
    AS_IT_STANDS,
    Layout,
    add_translations,
    check_source,
    read_main_file,
)
from mtcore.testsets.formats.base import Choices, TableError, Texts
from mtcore.testsets.media.delivery import Delivery, MediaReport, delivery_of, rows_in_media
from mtcore.testsets.media.uploads import MediaUpload
from mtcore.testsets.notes import NotesPreview, notes_preview


@dataclass(frozen=True)
class Upload:
    """Translations for a test set, or with `source` a new one for a project or a user's own."""

    into: TestSet | Project | User
    references: Sequence[InputFile] = ()
    outputs: Sequence[InputFile] = ()
    source: InputFile | None = None
    name: str = ""  # Of the new test set, or else of the only translation.
    choices: Choices = field(default_factory=Choices)
    layout: Layout = AS_IT_STANDS
    new_names: Mapping[str, str] = field(default_factory=dict)  # By the name in the files.
    media: Sequence[MediaUpload] = ()  # Only beside a `source`.


@dataclass
class UploadOutcome:
    """What is known even if the upload is refused, so that the page can still show it."""

    error: InputError | None = None
    saved: TestSet | None = None
    warnings: list[str] = field(default_factory=list)
    columns: list[TableColumn] = field(default_factory=list)  # Of a source that is a table.
    has_header: bool = False
    preview: "Preview | None" = None
    media: MediaReport | None = None
    notes: NotesPreview | None = None


@dataclass(frozen=True)
class Preview:
    size: int
    source_lang: str
    target_lang: str
    documents: int
    origins: list[tuple[str, int]]
    translations: list[tuple[str, str, bool]]  # Its name, that in the files, and if a reference.
    segments: list[tuple[int, str, list[tuple[str, str | None]]]]  # Number, source, translations.


def receive(upload: Upload, *, save: bool) -> UploadOutcome:
    files = [upload.source, upload.layout.documents, *upload.references, *upload.outputs]
    size = saving.rows_in(filter(None, files)) + rows_in_media(upload.media)
    if isinstance(upload.into, TestSet):
        size += upload.into.size
    return pool.run(_receive, upload, save, size=size)


def _receive(upload: Upload, save: bool) -> UploadOutcome:
    outcome = UploadOutcome()
    try:
        texts = _read(upload, outcome)
        old_names = _rename(texts, upload)
        outcome.warnings = texts.warnings
        with delivery_of(upload.media, [texts.places] if upload.source else []) as media:
            outcome.preview = _preview(texts, old_names)
            outcome.warnings += media.report.warnings
            outcome.media = media.report if upload.media else None
            outcome.notes = notes_preview([texts]) if upload.source else None
            if save:
                outcome.saved = _save(upload, texts, media)
    except InputError as error:
        outcome.error = error
    return outcome


def _read(upload: Upload, outcome: UploadOutcome) -> Texts:
    if isinstance(upload.into, TestSet):
        texts = saving.source_texts(upload.into)
    else:
        assert upload.source
        try:
            texts = read_main_file(upload.source, upload.choices, upload.layout)
        except TableError as error:
            outcome.columns, outcome.has_header = error.columns, error.has_header
            raise
        outcome.columns, outcome.has_header = texts.columns, texts.has_header
        check_source(upload.source, texts)
        saving.check_languages(texts)
    add_translations(texts, upload.references, upload.outputs)
    return texts


def _rename(texts: Texts, upload: Upload) -> dict[str, str]:
    """Give the translations their new names. Returns the old name for each new one."""
    found = [*texts.references, *texts.outputs]
    new_names = {old: upload.new_names.get(old) or old for old in found}
    if upload.name and not upload.source:
        if len(found) > 1:
            (file,) = [*upload.references, *upload.outputs]
            raise InputError(f"{file.name} holds {len(found)} translations, not one.", "file")
        new_names[found[0]] = upload.name
    for name, count in Counter(new_names.values()).items():
        if count > 1:
            raise InputError(f"Two translations are named {name}. Rename one.")
    texts.references = {new_names[old]: column for old, column in texts.references.items()}
    texts.outputs = {new_names[old]: column for old, column in texts.outputs.items()}
    return {new: old for old, new in new_names.items()}


def _preview(texts: Texts, old_names: dict[str, str]) -> Preview:
    columns = texts.references | texts.outputs
    source = texts.source or []
    last = len(texts.places) - 1  # A misalignment is easiest to see at the end.
    return Preview(
        size=len(texts.places),
        source_lang=texts.source_lang,
        target_lang=texts.target_lang,
        documents=len({place.document for place in texts.places} - {""}),
        origins=Counter(place.origlang for place in texts.places if place.origlang).most_common(),
        translations=[(name, old_names[name], name in texts.references) for name in columns],
        segments=[
            (index + 1, source[index], [(name, column[index]) for name, column in columns.items()])
            for index in sorted({0, last // 2, last})
        ],
    )


def _save(upload: Upload, texts: Texts, media: Delivery) -> TestSet:
    if isinstance(upload.into, TestSet):
        saving.add_outputs(upload.into, texts)
        return upload.into
    saving.check_outputs(texts)  # A refused upload must not even make the user's own project.
    project = own_project(upload.into) if isinstance(upload.into, User) else upload.into
    return saving.create_testset(project, upload.name, texts, media)
