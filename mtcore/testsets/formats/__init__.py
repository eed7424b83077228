"""One reader for each format of test set file. A reader's module defines `FORMAT`."""

from collections.abc import Sequence
from functools import cache

from evalsite.common.errors import InputError
from evalsite.common.registry import collect
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Choices, Format, Texts
from mtcore.testsets.formats.language_choice import other_language


@cache
def formats() -> dict[str, Format]:
    return collect(__name__, "FORMAT")


def format_of(file: InputFile) -> Format:
    """The first that recognises the file. Plain text comes last."""
    if file.rows:
        return formats()["table"]
    return next(found for found in formats().values() if found.recognises(file))


def read(file: InputFile, choices: Choices | None = None) -> Texts:
    found = format_of(file)
    texts = found.read(file, choices or Choices())
    texts.format_name = found.name
    limits.check_shape(file.name, len(texts.places), len(texts.references) + len(texts.outputs))
    columns: list[Sequence[str | None]] = [texts.source or [], *texts.references.values()]
    for column in (*columns, *texts.outputs.values()):
        for number, text in enumerate(column, 1):
            if text and len(text) > limits.MOST_CHARACTERS:
                raise InputError(
                    f"{file.name}: segment {number:,} is longer than the limit of "
                    f"{limits.MOST_CHARACTERS:,} characters."
                )
    texts.warnings.extend(file.warnings)
    if choices and not texts.columns:  # A table's reader weighs its own columns of languages.
        texts.warnings.extend(other_language(file, texts.target_lang, choices.target_lang))
    return texts
