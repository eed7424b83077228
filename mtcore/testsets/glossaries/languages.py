"""Picks the two languages of a test set from those of a glossary."""

from collections.abc import Sequence

from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.language_choice import ask_for, standing_for


def choose_languages(
    file: InputFile, tags: Sequence[str], source_lang: str, target_lang: str
) -> tuple[list[str], list[str]]:
    """The tags to read as the source and as the target. The source language may be unknown."""
    tags = list(dict.fromkeys(filter(None, tags)))
    targets = tags_for(file, target_lang, tags)
    others = [tag for tag in tags if tag not in targets]
    if source_lang:
        return tags_for(file, source_lang, others or tags), targets
    if not others or not all(same_language(tag, others[0]) for tag in others):
        raise ask_for("source", file, tags)
    return others, targets


def tags_for(file: InputFile, wanted: str, tags: Sequence[str]) -> list[str]:
    tag = tag_or_blank(wanted) or wanted
    # A column "Chinese" serves zh-TW too, though zh alone implies the simplified script.
    bare = [each for each in tags if "-" not in each and same_language(each, tag)]
    if found := standing_for(tag, tags) or bare:
        return found
    raise InputError(f"{file.name} has no terms in {wanted}, only in {', '.join(tags[:30])}.")
