"""A glossary as a table: a row for each term, and columns named by language or by role."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.files.grid import Grid
from mtcore.files.input_file import InputFile
from mtcore.files.tables import InputTable, Row, best_row, column_key, grids, table_at
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.headings import language_of
from mtcore.testsets.formats.language_choice import standing_for
from mtcore.testsets.glossaries.entries import Entries, Entry, is_forbidden, tidy
from mtcore.testsets.glossaries.languages import choose_languages, tags_for

# Of the roles that a heading's words name, the first here counts: "Forbidden target" is forbidden.
_ROLE_WORDS = {
    "ignore": "id pos speech gender type domain subject date created modified author case example "
    "examples language lang",
    "keep": "dnt untranslatable",
    "forbidden": "forbidden deprecated prohibited banned avoid rejected blacklist obsolete wrong",
    "status": "status",
    "note": "note notes comment comments definition description context explanation remarks usage",
    "source": "source src original",
    "target": "target tgt trg translation translations",
    "alternative": "alternative alternatives alt synonym synonyms variant variants admitted",
    "term": "term terms preferred approved text word",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_PHRASES = {"do not use": "forbidden", "don't use": "forbidden", "do not translate": "dnt"}
_WORD = re.compile(
    r"(?<![^\W\d_])(?:[a-z]{2,3}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))+\b|[^\W\d_]+)"
)
_WITH_COUNTRY = re.compile(r"([a-z]{4,20}) \(?([a-z ]{4,40})\)?")
_WITH_LOCALE = re.compile(r"(.*\)) ?\(([a-z]{2,3}[-_][a-z]{2,4})\)")  # German (Austria) (de-AT)
_LIST = re.compile(r"(?<=\w{3})[,/] ?(?=\w{3})|[、，／]")
_ALTERNATIVES = re.compile(r"[|;；｜\n]|\s/\s")
_REMARK = re.compile(r"(?<=\S)\s+\([^()]*\)$")  # "file (noun)"
_TERM_ROLES = ("source", "target", "term")
_TITLE_ROWS = 5
_YES, _NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "0"}


class Heading(NamedTuple):
    role: str
    language: str


@dataclass
class Columns:
    of: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # By role.
    status_of: dict[int, int] = field(default_factory=dict)  # By a column of translations.


def read_table(file: InputFile, source_lang: str, target_lang: str) -> Entries:
    table = _find_table(file, source_lang, target_lang)
    if not table.has_header:
        headings = [Heading("source", ""), Heading("target", "")]
    else:
        headings = [_heading(cell, source_lang, target_lang) for cell in table.header]
    sources, targets = _sides(file, headings, source_lang, target_lang)
    columns = _columns(headings, sources, targets)
    if not columns.of["source"] or not (columns.of["target"] or columns.of["forbidden"]):
        lacking = "translations" if columns.of["source"] else "source terms"
        raise InputError(f"{file.name} has no column of {lacking}. Name one by its language.")
    warnings = [*file.warnings, *table.warnings, *table.rows_above]
    if not table.has_header:
        warnings.append(f"{file.name} has no header. Its first column was read as the source.")
    entries = [_entry(row, columns) for row in table]
    return Entries(entries, source_lang or "".join(sources[:1]), warnings)


def _find_table(file: InputFile, source_lang: str, target_lang: str) -> InputTable:
    filled = [grid for grid in grids(file) if grid.top]
    if not filled:
        raise InputError(f"{file.name} is empty.")
    found = []
    for grid in filled:
        widest = 0
        for place, (line, cells) in enumerate(grid.top):
            # A row of terms can be "it, es", but it stands under rows that are as wide.
            width = sum(bool(cell.strip()) for cell in cells)
            if width > widest or place < _TITLE_ROWS:
                headings = {_heading(cell, source_lang, target_lang) for cell in cells[:100]}
                if _is_header(headings, "" if width > widest else target_lang):
                    found.append((grid, (line, cells)))
            widest = max(widest, width)
    if header := best_row(file, found):
        return table_at(file, header[0], header[1][0])
    if not (grid_and_start := next(filter(None, map(_two_columns, filled)), None)):
        raise InputError(
            f"{file.name} has no header that names its columns. Name them by language, such as "
            f"“{source_lang or 'en'}” and “{target_lang}”, or call them “source” and “target”."
        )
    return table_at(file, *grid_and_start, has_header=False)


def _two_columns(grid: Grid) -> tuple[Grid, int] | None:
    """Where a list of pairs without a header starts."""
    widths = {line: len(cells) - _empty_at_end(cells) for line, cells in grid.top}
    if Counter(widths.values()).most_common(1)[0][0] != 2:
        return None
    return grid, next(line for line, width in widths.items() if width == 2)


def _empty_at_end(cells: list[str]) -> int:
    return next((count for count, cell in enumerate(reversed(cells)) if cell.strip()), len(cells))


def _is_header(headings: set[Heading], needed_lang: str) -> bool:
    sides = [each for each in headings if each.role in (*_TERM_ROLES, "forbidden")]
    names_target = (h.role == "target" or same_language(h.language, needed_lang) for h in sides)
    has_terms = any(each.role in _TERM_ROLES for each in sides)
    return len(sides) > 1 and has_terms and (not needed_lang or any(names_target))


@lru_cache(maxsize=1024)
def _heading(cell: str, *languages: str) -> Heading:
    """Such as "de", "German (Germany)", "Target term", "term_de" or "Forbidden (German)"."""
    text = tidy(cell[:100]).lower()
    if column_key(text) not in _ROLES and (language := _language(text, languages)):
        return Heading("term", language)
    if (coded := _WITH_LOCALE.fullmatch(text)) and language_of(coded[2]):
        role = next((_ROLES[word] for word in coded[1].split() if word in _ROLES), "term")
        return Heading(role, language_of(coded[2]))
    for phrase, word in _PHRASES.items():
        text = text.replace(phrase, word)
    words = _WORD.findall(re.sub(r"(source|target)(?=term|text)", r"\1 ", text))
    roles = {_ROLES[word] for word in words if word in _ROLES}
    others = [word for word in words if word not in _ROLES]
    tags = [
        _language(" ".join(others), languages),
        *(_language(w, languages) for w in others[::-1]),
    ]
    if others and not tags[0] and not all(tags[1:]) and roles <= {"source", "target", "term"}:
        return Heading("ignore", "")  # It is a term, such as "source code".
    language = next(filter(None, tags), "")
    return Heading(
        next((r for r in _ROLE_WORDS if r in roles), "term" if language else ""), language
    )


def _language(text: str, expected: tuple[str, ...]) -> str:
    """Also by its name in the test set's languages, such as "Deutsch" and "Englisch"."""
    import langcodes

    tags = [tag for tag in map(tag_or_blank, expected) if tag]
    for tag in tags:
        bare = langcodes.get(tag.partition("-")[0])
        if text in (tag.lower(), *(bare.display_name(other).lower() for other in tags)):
            return tag if text == tag.lower() else str(bare)
    named = _WITH_COUNTRY.fullmatch(text)
    return language_of(text) or (tag_or_blank(f"{named[1]} ({named[2]})") if named else "")


def _sides(
    file: InputFile, headings: list[Heading], source_lang: str, target_lang: str
) -> tuple[list[str], list[str]]:
    """Which of the headings' languages are the source's, and which the target's."""
    of_terms = [heading for heading in headings if heading.role in _TERM_ROLES]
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


def _columns(headings: list[Heading], sources: list[str], targets: list[str]) -> Columns:
    columns = Columns()
    counts = Counter(headings)
    end_of_terms = max(i for i, heading in enumerate(headings) if heading.role in _TERM_ROLES)
    side = "target"  # That of the last column of terms.
    for index, heading in enumerate(headings):
        role, language = heading
        own = "source" if language in sources else "target" if language in targets else "other"
        if role in _TERM_ROLES:
            side = own if language else role
            if side == "term":
                side = "other" if sources or Heading("source", "") in counts else "source"
            columns.of[side].append(index)
            continue
        # Among the columns of terms, "Status" or "Synonyms" is about the one before it.
        is_attached = not language and (index < end_of_terms or counts[heading] > 1)
        about = own if language else side if is_attached else "target"
        if role == "alternative":
            columns.of[about].append(index)
        elif role == "status" and about == "target" and is_attached and columns.of["target"]:
            columns.status_of[columns.of["target"][-1]] = index
        elif about == "target" or (about == "source" and role != "status"):
            columns.of[role].append(index)
    return columns


def _alternatives(cell: str) -> list[str]:
    parts = map(tidy, _ALTERNATIVES.split(cell))
    return [_REMARK.sub("", part) for part in parts if any(map(str.isalnum, part))]


def _entry(row: Row, columns: Columns) -> Entry:
    def cells(role: str) -> list[str]:
        return [text for index in columns.of[role] if (text := row.text(index))]

    def terms(texts: list[str]) -> list[str]:
        found = [term for text in texts for term in _alternatives(text)]
        # Translations are also listed with commas and slashes, unless the term itself has one.
        if any(sign in source for source in sources for sign in ",/、，／"):
            return found
        return [part.strip() for term in found for part in _LIST.split(term) if part.strip()]

    sources = [term for text in cells("source") for term in _alternatives(text)]
    entry = Entry(row.line, sources, terms(cells("target")))
    entry.note = tidy(" ".join(cells("note")))
    # Such a column has either the words to avoid, or a tick for a row whose translation is one.
    entry.forbidden = terms([text for text in cells("forbidden") if text.lower() not in _YES | _NO])
    for column, status in columns.status_of.items():
        if is_forbidden(row.text(status)):
            wrong = terms([row.text(column)])
            entry.targets = [target for target in entry.targets if target not in wrong]
            entry.forbidden += wrong
    is_ticked = any(text.lower() in _YES for text in cells("forbidden"))
    if is_ticked or any(map(is_forbidden, cells("status"))):
        entry.targets, entry.forbidden = [], entry.forbidden + entry.targets
    elif any(text.lower() in _YES for text in cells("keep")):
        entry.targets = entry.targets or entry.sources
    return entry
