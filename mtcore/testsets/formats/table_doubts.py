"""What a user should know, or must settle, about the way that a table of texts was read."""

from collections import Counter
from collections.abc import Iterable, Iterator

from evalsite.common.errors import InputError
from mtcore.files.column_roles import TableColumn
from mtcore.files.numbers import is_numbering
from mtcore.files.tables import InputTable, Row, column_key
from mtcore.testsets.formats.base import Choices, Texts
from mtcore.testsets.formats.headings import known_role, language_of
from mtcore.testsets.formats.language_pairs import UNNAMED, Pair, contradicts, pair_name


def is_true(cell: str) -> bool:
    return cell.lower() in ("true", "1", "yes", "x")


def check_repeats(table: InputTable, texts: Texts, rows: Iterable[Row], choices: Choices) -> None:
    """Stop where sources come back: the rows are then no segments, or the sources are labels."""
    if not texts.source or "system" in table:
        return
    # A segment without a transcript is known by its media file.
    sources = zip(texts.places, texts.source, strict=True)
    counts = Counter((place.document, source or place.media) for place, source in sources)
    if 2 * len(counts) > len(texts.source):
        return
    unused = [index for index, column in enumerate(texts.columns) if not column.role]
    cells: dict[int, list[tuple[str, str, str]]] = {index: [] for index in unused}
    for row in rows if unused else ():
        for index in unused:
            source = row.cell("source") or row.text("media")
            cells[index].append((row.text("document"), source, row.text(index)))
    for index, found in cells.items():
        is_label = len({label for _, _, label in found}) <= max(counts.values()) < len(found)
        if is_label and len(set(found)) == len(found):
            raise InputError(
                f"The sources in {table.file.name} come once for each "
                f"“{texts.columns[index].heading}”. "
                "Give that column a role, such as system, or ignore to read every row.",
                "columns",
            )
    if not choices.roles and (rivals := _possible_sources(texts.columns)):
        raise InputError(
            f"The sources in {table.file.name}, such as “{texts.source[0][:40]}”, repeat so often "
            f"that they may only say where a text is from. Give “{rivals[0]}” the role source, "
            "or another role if they are the texts.",
            "columns",
        )


def _possible_sources(columns: list[TableColumn]) -> list[str]:
    others = [column.heading for column in columns if column.role in ("", "output")]
    named = [heading for heading in others if known_role(heading) in ("source", "text")]
    has_two_languages = sum(bool(language_of(column.heading)) for column in columns) > 1
    return named or [heading for heading in others if has_two_languages and language_of(heading)]


def check_order(table: InputTable, texts: Texts, rows: Iterable[Row]) -> None:
    """Stop where translations would go by line, though a column numbers them in another order."""
    unused = [index for index, c in enumerate(texts.columns) if not c.role and c.sample.isdecimal()]
    if not unused or texts.source or any(place.id for place in texts.places):
        return
    columns = zip(*([row.text(index) for index in unused] for row in rows), strict=True)
    for index, cells in zip(unused, columns, strict=False):
        if is_numbering(cells) and list(cells) != sorted(cells, key=int):
            raise InputError(
                f"“{texts.columns[index].heading}” numbers the rows of {table.file.name} in "
                "another order than they stand in. Head it id if it names their segments, "
                "or else remove it."
            )


def doubts(
    table: InputTable, texts: Texts, choices: Choices, pairs: Counter[Pair], pair: Pair
) -> Iterator[str]:
    name = table.file.name
    if not table.has_header and choices.has_header is None:
        yield f"No header was found in {name}, so its first row was read as a segment."
    yield from table.rows_above
    if len(pairs.keys() - {UNNAMED}) > 1:
        others = pairs.total() - pairs[pair]
        yield f"Only {pair_name(pair)} was read from {name}. Rows left out: {others:,}."
    elif contradicts(pair, choices):
        yield f"{name} says that it holds {pair_name(pair)}. Are the languages right?"
    if choices.has_header is None and table.has_header and not choices.roles:
        yield from _guessed_roles(name, texts.columns)
    yield from _unused_columns(table, texts.columns, choices)
    if texts.marks:
        yield f"The <v> marks in {name} were taken out of the texts."


def _guessed_roles(name: str, columns: list[TableColumn]) -> Iterator[str]:
    for column in columns:
        named = known_role(column.heading) or language_of(column.heading)
        if column.role == "source" and not named:
            yield f"No column of {name} is named as the source, so “{column.heading}” was taken."
    targets = {c.role: c.heading for c in columns if known_role(c.heading) == "target"}
    if "reference" in targets and "output" in targets:
        yield (
            f"In {name}, “{targets['reference']}” was read as the reference "
            f"and “{targets['output']}” as a system's output."
        )


def _unused_columns(
    table: InputTable, columns: list[TableColumn], choices: Choices
) -> Iterator[str]:
    # The roles of a main file's columns are shown anyway, so only the doubtful ones are named.
    roles = ("", "ignore") if choices.is_translation else ("",)
    unused = [column.heading[:40] for column in columns if column.role in roles and column.sample]
    if unused:
        more = f" and {len(unused) - 20} more" if len(unused) > 20 else ""
        yield f"Columns of {table.file.name} that were not used: {', '.join(unused[:20])}{more}."
    for index, column in enumerate(columns):
        if column_key(column.heading) == "isbadsource" and not column.role:
            # WMT24++ marks its canary too, which is left out in any case.
            rows = (row for row in table if row.text("domain") != "canary")
            if marked := sum(is_true(row.text(index)) for row in rows):
                yield (
                    f"{table.file.name} marks {marked:,} of its sources as bad. They were kept; "
                    f"to leave them out, give {column.heading} the role exclude."
                )
