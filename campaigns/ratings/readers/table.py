"""The ratings table: a row for each rater, segment and system, or a column for each of some."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from campaigns.protocols.base import Protocol
from campaigns.protocols.spans import as_column
from campaigns.protocols.typology import penalty
from campaigns.ratings.readers.base import Reader, Reading
from campaigns.ratings.readers.columns import (
    CRITERIA,
    FLAG_WORDS,
    IDENTITY,
    KIND_WORDS,
    NAMES,
    WIDE,
)
from campaigns.ratings.readers.headed_table import HeadedTable
from campaigns.ratings.readers.headers import Required, read_headed
from campaigns.ratings.readers.rows import counted_rows
from campaigns.ratings.readers.spans import own_spans, reviewed_spans
from campaigns.ratings.table import GOALS, KINDS, MOST_ROUNDS, SPAN_COLUMNS, Rating
from evalsite.common.errors import InputError
from evalsite.common.scripts import words
from mtcore.files.grid import Grid
from mtcore.files.input_file import InputFile
from mtcore.files.numbers import parse_number
from mtcore.files.tables import Names, Row, column_key

TABLE_NAMES: Names = {
    **{role: NAMES[role] for role in (*IDENTITY, "score")},
    **dict.fromkeys((*WIDE, *CRITERIA), ()),
    **NAMES,
    "excluded": (),
}
_SCORES = (("score",), CRITERIA, *((role,) for role in WIDE))
"""The ways to hold scores, of which a table has one."""
_SCORE_ROLES = tuple(role for roles in _SCORES for role in roles)
_KEY = (*IDENTITY, "kind", "criterion", "document", "item")
_PENALTIES = ("mqm", "mqmavgscore", "penalty")
_LONGEST_PAGE = 1_000_000


def _read(file: InputFile, reading: Reading) -> None:
    for row, rating in table_ratings(file, reading, TABLE_NAMES):
        reading.add(rating, row.error)


def table_ratings(
    file: InputFile, reading: Reading, names: Names, grid: Grid | None = None
) -> Iterator[tuple[Row, Rating]]:
    tables = read_headed(file, reading, names, _required(reading.protocol), grid)
    for table in tables:
        _settle_scores(table, reading)
        reading.show_columns(file, table.described())
        _check_measure(table, reading)
    for table in tables:
        ratings_in = _RowReader(table, reading).ratings
        for row in counted_rows([table], reading, _KEY):
            for rating in ratings_in(row):
                yield row, rating


def _required(protocol: Protocol) -> Required:
    if protocol.edits_text:
        return "segment", "system", "seconds", ("source_words", "source")
    scores = (*_SCORE_ROLES, "spans") if protocol.weighs_errors else _SCORE_ROLES
    return "segment", ("system", "system-score"), scores


def _settle_scores(table: HeadedTable, reading: Reading) -> None:
    """Keep one way of holding scores: the user's, or else the first that the headings suggest."""
    present = [roles for roles in _SCORES if table.having(*roles)]
    chosen = [roles for roles in present if table.chosen.intersection(table.having(*roles))]
    kept = (chosen or present or _SCORES)[0]
    idle = set(_SCORE_ROLES).difference(kept)
    if kept[0] in WIDE:
        # The row's one text and its errors could only be those of one system or rater.
        idle |= {WIDE[kept[0]], "spans", *(["target"] if kept[0] == "system-score" else [])}
    if clash := table.chosen.intersection(table.having(*idle)):
        cause = f"the roles {kept[0]} and {table.roles[min(clash)]} cannot be in one table."
        raise InputError(f"{table.file.name}: {cause}", "columns")
    asked = "adequacy" if reading.protocol.rates_adequacy else "fluency"
    if kept == CRITERIA and reading.protocol.in_pairs and asked in table:
        idle |= set(CRITERIA) - {asked}
    table.set_roles(["" if role in idle else role for role in table.roles])
    table.required = [role for role in table.required if role in table and role not in WIDE]


def _check_measure(table: HeadedTable, reading: Reading) -> None:
    if "score" not in table or reading.protocol.edits_text:
        return
    heading = table.headings[table.columns["score"]]
    if parse_number(heading) is not None:
        raise table.file.error(table.start, "this is no header. Add a row that names the columns.")
    if table.columns["score"] in table.chosen:
        return
    if column_key(heading) == "rank":
        reading.require(table.file, "ranks", lambda other: other.gives_ranks)
    elif column_key(heading) in _PENALTIES and heading.lower() != reading.protocol.score_name:
        reading.require(table.file, "MQM penalties", lambda other: other.weighs_errors)


class _RowReader:
    """Most cells recur down their column, so each distinct one is read and held once."""

    def __init__(self, table: HeadedTable, reading: Reading) -> None:
        self.reading = reading
        self.fields: list[tuple[str, int, dict[str, Any]]] = [
            (role, index, {}) for role, index in table.columns.items() if role in _CELLS
        ]
        self.is_postediting = reading.protocol.edits_text
        self.has_spans = "spans" in table
        self.of_reviews = [role for role in SPAN_COLUMNS[1:] if role in table]
        self.scores_by_spans = not (table.having(*_SCORE_ROLES) or self.is_postediting)
        self.criteria = [role for role in CRITERIA if role in table]
        self.wide = [(i, WIDE[table.roles[i]], table.headings[i]) for i in table.having(*WIDE)]
        names = [name for _, _, name in self.wide]
        if not all(names) or len(set(names)) < len(names):
            raise table.file.error(table.start, "each column of scores needs a name of its own.")

    def ratings(self, row: Row) -> Sequence[Rating]:
        reading, cells = self.reading, row.cells
        given: dict[str, Any] = {"rater": "", "system": ""}
        for role, index, known in self.fields:
            value = known.get(cells[index])
            if value is None:
                value = _CELLS[role](row, role)
                known[cells[index]] = value = reading.shared(value) if type(value) is str else value
            given[role] = value
        is_excluded = given.pop("excluded", False)
        rating = Rating(**given)
        if self.has_spans and (cell := row.text("spans")):
            spans = own_spans(cell, rating, reading, row.error)
            rating.spans = reading.shared(as_column(spans))
            if self.scores_by_spans:
                rating.score = penalty(spans, reading.weights)
        for role in self.of_reviews:
            if cell := row.text(role):
                setattr(
                    rating, role, reading.shared(reviewed_spans(cell, rating, reading, row.error))
                )
        if self.is_postediting:
            _complete_postedit(rating)
        ratings = [rating]
        if self.criteria or self.wide:
            ratings = self._spread(row, rating)
        elif rating.score is None and rating == Rating(rating.rater, rating.segment, rating.system):
            reading.leave_out("rows without a score")
            ratings = []
        if is_excluded:
            reading.excluded.update(each.rater for each in ratings)
        return ratings

    def _spread(self, row: Row, rating: Rating) -> list[Rating]:
        """A rating for each score column. In a wide table, a blank is one that was not given."""
        ratings = [
            replace(rating, criterion=role, score=row.number(role)) for role in self.criteria
        ]
        for index, field, name in self.wide:
            if (score := row.number(index)) is not None:
                ratings.append(replace(rating, score=score))
                setattr(ratings[-1], field, name)
        return ratings


def _name(row: Row, role: str) -> str:
    if name := row.name(role):
        return name
    raise row.error(f"the {role} is blank.")


def _kind(row: Row, role: str) -> str:
    word = row.name(role)
    if word and column_key(word) not in KIND_WORDS:
        raise row.error(f"the kind is “{word[:40]}”, not one of {', '.join(KINDS)}.")
    return KIND_WORDS[column_key(word)] if word else "system"


def _page_length(row: Row, role: str) -> int | None:
    length = row.whole(role)
    if length is not None and not 1 <= length <= _LONGEST_PAGE:
        raise row.error(f"{role} is a number of segments from 1 to {_LONGEST_PAGE:,}.")
    return length


def _goal(row: Row, role: str) -> str:
    goal = row.name(role).lower()
    if goal and goal not in GOALS:
        raise row.error(f"the goal is “{goal[:40]}”, not one of {', '.join(GOALS)}.")
    return goal


def _round(row: Row, role: str) -> int | None:
    number = row.whole(role)
    if number is not None and not 1 <= number <= MOST_ROUNDS:
        raise row.error(f"{role} is a number from 1 to {MOST_ROUNDS}, not {number}.")
    return number


def _share(row: Row, role: str) -> float | None:
    share = row.number(role)
    if share is not None and not 0 <= share < 1:
        raise row.error(f"{role} is at least 0 and less than 1, not {share:g}.")
    return share


def _flag(row: Row, role: str) -> bool:
    word = row.name(role).lower()
    if word not in FLAG_WORDS:
        raise row.error(f"{role} is 1 or 0, not “{word[:40]}”.")
    return FLAG_WORDS[word]


def _not_negative(read: Callable[[Row, str], float | None]) -> Callable[[Row, str], float | None]:
    def checked(row: Row, role: str) -> float | None:
        value = read(row, role)
        if value is not None and value < 0:
            raise row.error(f"{role} cannot be negative.")
        return value

    return checked


_CELLS: dict[str, Callable[[Row, str], Any]] = {
    **dict.fromkeys(IDENTITY, _name),
    **dict.fromkeys(("source", "reference", "target", "edited", "comment"), Row.cell),
    **dict.fromkeys(("item", "document", "origlang", "domain", "time"), Row.name),
    **dict.fromkeys(("seconds", "match", "keystrokes"), _not_negative(Row.number)),
    **dict.fromkeys(
        ("position", "number", "source_words", "source_characters"), _not_negative(Row.whole)
    ),
    **dict.fromkeys(("flagged", "excluded"), _flag),
    "given_with_flag": Row.cell,
    "reused_from": Row.name,
    "prefilled_by": Row.name,
    "withheld_score": Row.number,
    "rating_round": _round,
    **dict.fromkeys(("identical_share", "counted_share"), _share),
    "score": Row.number,
    "kind": _kind,
    "criterion": lambda row, role: row.name(role).lower(),
    "adaptive_goal": _goal,
    "page_start": _not_negative(Row.whole),
    "longest_page": _page_length,
}
"""How the cell of each role is read."""


def _complete_postedit(rating: Rating) -> None:
    if rating.number is None:
        rating.number = rating.position  # With one text on a screen, this can only be its turn.
    if rating.source and rating.source_words is None:
        rating.source_words = len(words(rating.source))
    if rating.source and rating.source_characters is None:
        rating.source_characters = len(rating.source)


READER = Reader("table", "Ratings table", lambda file: True, _read, order=100)
