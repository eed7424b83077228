"""Which columns of a glossary's table serve a test set's two languages, and as what."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.language_choice import standing_for
from mtcore.testsets.glossaries.headings import TERM_ROLES, Heading
from mtcore.testsets.glossaries.languages import choose_languages, tags_for

_OF_THE_ROW = ("concept", "language", "source language", "")


@dataclass
class Columns:
    sources: list[str]  # The languages that the headings name, if they do.
    targets: list[str]
    of: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # By role.
    # By a column of translations and a role: the "Status" or "Forbidden" that is only about it.
    attached: dict[tuple[int, str], list[int]] = field(default_factory=lambda: defaultdict(list))


def columns_of(
    file: InputFile, headings: list[Heading], source_lang: str, target_lang: str
) -> Columns:
    columns = Columns(*_sides(file, headings, source_lang, target_lang))
    _assign(headings, columns)
    if not columns.of["source"] or not (columns.of["target"] or columns.of["forbidden"]):
        lacking = "translations" if columns.of["source"] else "source terms"
        raise InputError(f"{file.name} has no column of {lacking}. Name one by its language.")
    return columns


def _sides(
    file: InputFile, headings: list[Heading], source_lang: str, target_lang: str
) -> tuple[list[str], list[str]]:
    """Which of the headings' languages are the source's, and which the target's."""
    of_terms = [heading for heading in headings if heading.role in TERM_ROLES]
    tags = list(dict.fromkeys(heading.language for heading in of_terms if heading.language))
    unlabelled = {heading.role for heading in of_terms if not heading.language}
    if len(tags) > 1 and unlabelled - {"target"} and not standing_for(source_lang, tags):
        return [], tags_for(file, target_lang, tags)  # "Term", and then a column for each language.
    if len(tags) > 1 or not unlabelled:
        return choose_languages(file, tags, source_lang, target_lang)
    if not tags:
        return [], []
    is_source = Heading("source", tags[0]) in of_terms or (
        "target" in unlabelled and Heading("target", tags[0]) not in of_terms
    )
    if is_source:
        return tags_for(file, source_lang or tags[0], tags), []
    return [], tags_for(file, target_lang, tags)


def _assign(headings: list[Heading], columns: Columns) -> None:
    counts = Counter(headings)
    sides = _terms_sides(headings, columns)
    end_of_terms = max(sides)
    side = "target"  # That of the last column of terms.
    for index, heading in enumerate(headings):
        role, language = heading
        if index in sides:
            columns.of[sides[index]].append(index)
            side = "source" if sides[index] == "headword" else sides[index]
            continue
        if role in _OF_THE_ROW or role in TERM_ROLES:
            columns.of[role if role in _OF_THE_ROW else ""].append(index)
            continue
        # Among the columns of terms, "Status" or "Synonyms" is about the one before it.
        is_repeated = counts[heading] > 1
        is_attached = not language and (index < end_of_terms or is_repeated)
        about = _side_of(language, columns) if language else side if is_attached else "target"
        is_own_status = role == "status" or (role == "forbidden" and is_repeated)
        if role == "alternative":
            columns.of[about].append(index)
        elif is_own_status and about == "target" and is_attached and columns.of["target"]:
            columns.attached[columns.of["target"][-1], role].append(index)
        elif about == "target" or (about == "source" and not is_own_status):
            columns.of[role].append(index)


def _terms_sides(headings: list[Heading], columns: Columns) -> dict[int, str]:
    """By column. Beside named languages, a first "Term" is the headword, for a blank source."""
    has_source = bool(columns.sources) or Heading("source") in headings
    sides: dict[int, str] = {}
    for index, (role, language) in enumerate(headings):
        if role not in TERM_ROLES:
            continue
        if language:
            sides[index] = _side_of(language, columns)
        elif role != "term" or not has_source:
            sides[index] = "target" if role == "target" else "source"
        elif not sides:
            sides[index] = "headword"
    return sides


def _side_of(language: str, columns: Columns) -> str:
    if language in columns.sources:
        return "source"
    return "target" if language in columns.targets else "other"
