"""What each column of a test set's table holds. A column with a blank role is not used."""

import re
from collections.abc import Sequence

from mtcore.files.column_roles import with_choices
from mtcore.files.json_files import NESTED
from mtcore.files.numbers import parse_number
from mtcore.files.tables import column_key
from mtcore.testsets.formats.base import Choices, Column
from mtcore.testsets.formats.headings import (
    TEXT_ROLES,
    known_role,
    language_beside,
    language_of,
    name_of,
    names_remarks,
    notes_among,
    rank_of,
    states_its_role,
)
from mtcore.testsets.formats.language_choice import standing_for

ROLES = {
    "source": "Source",
    "reference": "Reference",
    "output": "System output",
    "document": "Document",
    "origlang": "Original language",
    "domain": "Domain",
    "id": "Segment id",
    "note": "Context or instructions",
    "media": "Name of a media file",
    "system": "System’s name, in a row for each",
    "pair": "Language pair",
    "source-lang": "Source language",
    "target-lang": "Target language",
    "script": "Script of the language",
    "exclude": "Rows to leave out, where true",
    "ignore": "Leave out",
}
REPEATABLE = ("reference", "output", "note", "media", "ignore")
SAMPLE_ROWS = 1000
"""Roles are suggested from so many rows."""

_OPEN = "?"  # The role of a column whose heading names none, until it is settled.
_STRUCTURE = re.compile(r"""\[\s*(?:["'{\[\d-].*)?\]|\{\s*(?:["'].*)?\}""", re.S)
_FLAG_OR_CODE = re.compile(r"(?i:true|false)|[\w.-]*+[/:][!-~]++|\d[\d :TZ.-]*", re.A)
_METADATA = re.compile(
    rf"(?!translation{NESTED})(?:(?:is|has)_.*|.*{NESTED}.*|.*[\W_]id|.*[a-z]I[Dd])", re.S
)


def heading_for(name: str, role: str, texts: Column, source: list[str]) -> str:
    """A heading under which these texts are read back with this name and role."""
    suggested = known_role(name) or _OPEN
    cells = [(text or "").strip() for text in texts[:SAMPLE_ROWS]]
    is_read_back = (
        suggested == (_OPEN if role == "output" else role)
        and name_of(name) == name
        and not language_of(name)
        and _holds_texts(suggested, name, cells, [text.strip() for text in source[:SAMPLE_ROWS]])
    )
    return name if is_read_back else f"{role}: {name}"


def assign_roles(
    header: Sequence[str], samples: Sequence[list[str]], choices: Choices
) -> list[str]:
    """Each column's role: the user's choice, or else what its heading and its cells suggest."""
    languages = _languages(header, choices)
    roles = [_OPEN if i in languages else known_role(h) or _OPEN for i, h in enumerate(header)]
    if _has_both(list(languages.values()), choices):  # `source` then says where a text is from.
        roles = ["" if role == "source" else role for role in roles]
    for role in set(roles) - {_OPEN, "target", *REPEATABLE}:
        _keep_the_best(roles, header, _having(roles, role))
    notes = _having(roles, "note")
    for index in set(notes).difference(notes_among(header, notes)):
        roles[index] = ""
    source = samples[roles.index("source")] if "source" in roles else []
    for index, (role, heading, cells) in enumerate(zip(roles, header, samples, strict=True)):
        is_suggested = role in (_OPEN, *TEXT_ROLES) and not states_its_role(heading)
        if is_suggested and not _holds_texts(role, heading, cells, source):
            roles[index] = ""
    _choose_languages(roles, _by_language(roles, header, languages, choices), choices)
    _find_source(roles, choices)
    # With a row for each system, the table's one column of translations is theirs.
    has_systems = "system" in with_choices(roles, header, choices.roles, ROLES, REPEATABLE)
    if choices.is_output and not has_systems:
        _keep_one_output(roles, header)
    for index in _having(roles, "target"):
        roles[index] = "output" if has_systems or "reference" in roles else "reference"
    for index in _having(roles, _OPEN):
        roles[index] = "" if has_systems else "output"
    # A column headed `language` names that of the translations, if there are any.
    side = "target-lang" if "reference" in roles or "output" in roles else "source-lang"
    for index in _having(roles, "language"):
        roles[index] = "" if side in roles else side
    return with_choices(roles, header, choices.roles, ROLES, REPEATABLE)


def _having(roles: list[str], role: str) -> list[int]:
    return [index for index, other in enumerate(roles) if other == role]


def _keep_the_best(roles: list[str], header: Sequence[str], rivals: list[int]) -> None:
    for index in sorted(rivals, key=lambda index: rank_of(header[index]))[1:]:
        roles[index] = ""


def _holds_texts(role: str, heading: str, cells: list[str], source: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    if role == "source":
        return not filled or not all(map(_STRUCTURE.fullmatch, filled))
    if role in (_OPEN, "reference") and (_METADATA.fullmatch(heading) or names_remarks(heading)):
        return False
    if role == _OPEN and _is_label(cells, source):
        return False
    # Numbers may be translations, but only of numbers.
    return not _are_values(filled) or _are_values([cell for cell in source if cell])


def _are_values(cells: list[str]) -> bool:
    """Numbers, flags, dates, paths and lists."""
    return bool(cells) and all(
        parse_number(cell) is not None
        or _FLAG_OR_CODE.fullmatch(cell)
        or _STRUCTURE.fullmatch(cell)
        for cell in cells
    )


def _is_label(cells: list[str], source: list[str]) -> bool:
    """A translation changes with its source, while a model's name or a status comes back."""
    values = set(cells) - {""}
    if len(values) > 1 and not source:
        return False  # This may be the source, which comes back for each of its translations.
    pairs = {(source[row] if source else row, cell) for row, cell in enumerate(cells) if cell}
    return 3 * len(values) <= len(pairs)


def _languages(header: Sequence[str], choices: Choices) -> dict[int, str]:
    """The language of each column that is named by one."""
    languages = {
        index: tag for index, heading in enumerate(header) if (tag := language_of(heading))
    }
    wants_indonesian = "id" in (choices.source_lang, choices.target_lang)
    is_named = "id" in languages.values() or any(
        known_role(heading) in ("target", "reference") for heading in header
    )
    if languages and wants_indonesian and "id" in header and not is_named:
        languages[header.index("id")] = "id"
    return languages


def _has_both(tags: list[str], choices: Choices) -> bool:
    """Whether the source language and the target language each head a column of their own."""
    source, target = (standing_for(tag, tags) for tag in (choices.source_lang, choices.target_lang))
    return bool(source and target) and source != target


def _by_language(
    roles: list[str], header: Sequence[str], languages: dict[int, str], choices: Choices
) -> dict[int, str]:
    """The columns of texts among which the test set's languages choose."""
    free = {index: tag for index, tag in languages.items() if roles[index] == _OPEN}
    targets = {index: language_beside(header[index]) for index in _having(roles, "target")}
    if len(set(targets.values()) - {""}) > 1:
        return free | {index: tag for index, tag in targets.items() if tag}
    if "source" in roles and not standing_for(choices.target_lang, list(free.values())):
        return {}  # A system may well be called Yi.
    return free


def _choose_languages(roles: list[str], free: dict[int, str], choices: Choices) -> None:
    """Of the columns named by language, one is the source, one the target, and the rest unused."""
    for index in free:
        roles[index] = ""
    wanted = {"source": choices.source_lang, "target": choices.target_lang}
    if "source" in roles:
        del wanted["source"]
    for role, language in sorted(wanted.items(), key=lambda pair: not pair[1]):
        tags = standing_for(language, list(free.values())) if language else list(free.values())
        if tags:
            index = next(index for index, tag in free.items() if tag == tags[0])
            roles[index] = role
            del free[index]


def _find_source(roles: list[str], choices: Choices) -> None:
    """A lone `text` is what the file was given as. Unnamed columns are source, then reference."""
    is_alone = TEXT_ROLES.isdisjoint(set(roles) - {"text"})
    for index in _having(roles, "text"):
        if is_alone and choices.is_translation:
            roles[index] = "target"
        else:
            roles[index] = _OPEN if "source" in roles else "source"
    if set(roles) <= {_OPEN, ""} and not (choices.is_translation and choices.has_header):
        free = _having(roles, _OPEN)
        order = ["target"] if choices.is_translation and len(free) == 1 else ["source", "target"]
        for index, role in zip(free, order, strict=False):
            roles[index] = role


def _keep_one_output(roles: list[str], header: Sequence[str]) -> None:
    """In a system's own file, other texts beside its `hypothesis` are no further systems."""
    named = [index for index in _having(roles, "output") if not states_its_role(header[index])]
    named = named or [
        index
        for index in _having(roles, "target")
        if "source" not in roles or column_key(header[index]) == "translation"
    ]
    if named:
        for index in named:
            roles[index] = "output"
        _keep_the_best(roles, header, named)
        for index in _having(roles, _OPEN):
            roles[index] = ""
