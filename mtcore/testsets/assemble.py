"""Puts a test set together from the files that a user gave."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.files.input_file import InputFile
from mtcore.testsets.aligning import Frame, align, translations_in
from mtcore.testsets.canary import without_canary
from mtcore.testsets.documents import add_documents
from mtcore.testsets.formats import read
from mtcore.testsets.formats.base import Choices, Column, Texts, tag_or_blank
from mtcore.testsets.paragraphs import in_paragraphs


@dataclass(frozen=True)
class Layout:
    """How a main file's rows become segments."""

    documents: InputFile | None = None  # Names each row's document.
    paragraphs: bool = False  # Each paragraph of a row is a segment.


AS_IT_STANDS = Layout()


def read_source(
    file: InputFile, source_lang: str = "", target_lang: str = "", layout: Layout = AS_IT_STANDS
) -> Texts:
    """A test set's main file. Languages that the user names win over those in the file."""
    texts = read_main_file(file, Choices(source_lang, target_lang), layout)
    check_source(file, texts)
    return texts


def check_source(file: InputFile, texts: Texts) -> None:
    if any(text.strip() for text in texts.source or []):
        return
    if texts.source and any(place.media for place in texts.places):
        return
    hint = " Give it as a reference or an output." if texts.places else ""
    if texts.source is None and texts.columns:
        headings = ", ".join(column.heading[:30] for column in texts.columns[:20])
        hint = f" Say which of its columns is the source: {headings}."
    raise InputError(f"{file.name} holds no source text.{hint}", "source")


def read_main_file(file: InputFile, choices: Choices, layout: Layout = AS_IT_STANDS) -> Texts:
    """As `read_source`, but the file need not hold a source."""
    with _blaming("source"):
        texts = _laid_out(_read_in_languages(file, choices), file, layout)
    references = {name: as_reference(text) for name, text in texts.references.items()}
    texts.references = {name: column for name, column in references.items() if any(column)}
    source = texts.source or []
    sources = zip(texts.places, source, strict=False)
    texts.warnings.extend(_blanks("The source", [place.media or text for place, text in sources]))
    if texts.columns:
        for name, column in (references | texts.outputs).items():
            texts.warnings.extend(_doubts(name, [text or "" for text in column], source))
    return texts


def read_frame(file: InputFile, choices: Choices, layout: Layout = AS_IT_STANDS) -> Frame:
    """The segments of a reference or an output, for scoring where no source is given."""
    found = _read_in_languages(file, choices)
    given = translations_in(found, file, choices.is_reference, [])
    lines = given.source or [text or "" for text in next(iter(given.columns.values()))]
    texts = Texts(found.places, lines, source_lang=found.source_lang, target_lang=found.target_lang)
    texts = _laid_out(texts, file, layout)
    if not texts.places:
        raise InputError(f"{file.name} holds no segments.")
    return Frame(
        texts if given.source else replace(texts, source=None), texts.source or [], file.name
    )


def _read_in_languages(file: InputFile, choices: Choices) -> Texts:
    source_lang = language_tag(choices.source_lang, "source_lang") if choices.source_lang else ""
    target_lang = language_tag(choices.target_lang, "target_lang") if choices.target_lang else ""
    texts = read(file, replace(choices, source_lang=source_lang, target_lang=target_lang))
    texts.source_lang = source_lang or tag_or_blank(texts.source_lang)
    texts.target_lang = target_lang or tag_or_blank(texts.target_lang)
    return texts


def _laid_out(texts: Texts, file: InputFile, layout: Layout) -> Texts:
    if layout.documents:
        with _blaming("documents"):
            add_documents(texts, layout.documents, file.name)
    tags = {label: tag_or_blank(label) for label in {place.origlang for place in texts.places}}
    if any(label != tag for label, tag in tags.items()):
        texts.places = [replace(place, origlang=tags[place.origlang]) for place in texts.places]
    texts = without_canary(texts, file.name)
    return in_paragraphs(texts, file.name) if layout.paragraphs and texts.source else texts


def add_translations(
    texts: Texts, references: Sequence[InputFile] = (), outputs: Sequence[InputFile] = ()
) -> None:
    """Align files with the source. Each is named after its file, unless it holds several."""
    frame = Frame(texts, texts.source or [])
    for is_reference, files in ((True, references), (False, outputs)):
        held = texts.references if is_reference else texts.outputs
        for file in files:
            for name, column in read_translations(frame, file, is_reference=is_reference).items():
                # Files such as a.de and a.txt share a stem; the preview lets the user rename them.
                held[unused_name(name, texts.references | texts.outputs)] = column


def read_translations(frame: Frame, file: InputFile, *, is_reference: bool) -> dict[str, Column]:
    with _blaming("references" if is_reference else "outputs"):
        columns = align(frame, file, is_reference=is_reference)
    for name, column in columns.items():
        frame.texts.warnings.extend(_doubts(name, column, frame.texts.source or []))
    return {name: as_reference(texts) if is_reference else texts for name, texts in columns.items()}


def unused_name(name: str, taken: Collection[str]) -> str:
    options = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
    return next(option for option in options if option not in taken)


def as_reference(column: Column) -> Column:
    """A blank line in a reference means that there is none for that segment."""
    return [text if text and text.strip() else None for text in column]


def _blanks(name: str, column: Sequence[str | None]) -> Iterator[str]:
    if blank := [n for n, text in enumerate(column, 1) if text is not None and not text.strip()]:
        yield f"{name} is blank for {len(blank):,} of the segments, first at segment {blank[0]}."


def _doubts(name: str, column: Column, source: list[str]) -> Iterator[str]:
    yield from _blanks(name, column)
    if not unicodedata.is_normalized("NFC", "\n".join(filter(None, column))):
        yield f"{name} is not in Unicode NFC, so metrics may count equal words as different."
    if column == source:
        yield f"{name} is the same text as the source."


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.field = error.field or field
        raise
