"""A translation memory, from any format that holds sources with their translations."""

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats import read
from mtcore.testsets.formats.base import Choices


def read_memory(file: InputFile, source_lang: str, target_lang: str) -> list[tuple[str, str]]:
    texts = read(file, Choices(source_lang, target_lang))
    targets = next(iter((texts.references or texts.outputs).values()), None)
    if not texts.source or not targets:
        raise InputError(
            f"{file.name} holds no translations. A memory is a TMX or XLIFF file, or a table "
            "with the columns source and target."
        )
    pairs = [
        (source, target)
        for source, target in zip(texts.source, targets, strict=True)
        if source.strip() and target and target.strip()
    ]
    found = base_language(texts.source_lang), base_language(texts.target_lang)
    wanted = base_language(source_lang), base_language(target_lang)
    backwards = found != wanted and found == wanted[::-1]
    return [(target, source) for source, target in pairs] if backwards else pairs
