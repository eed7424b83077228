import json
from collections.abc import Iterator

from campaigns.protocols.spans import as_column
from campaigns.ratings.table import SPAN_COLUMNS
from campaigns.ratings.writers.base import TABLE_HEADER, Export, Writer
from mtcore.files.spreadsheet import CSV_TYPE, guard, write_csv

_SPANS = [TABLE_HEADER.index(name) for name in SPAN_COLUMNS]
_TEXTS = {side: TABLE_HEADER.index(side) for side in ("source", "target")}


def _rows(export: Export) -> Iterator[list[object]]:
    for row in export.table_rows():
        for spans in filter(row.__getitem__, _SPANS):
            for side, column in _TEXTS.items():
                if (text := guard(row[column])) != row[column]:
                    row[spans] = _past_the_guard(str(row[spans]), side, str(text))
        yield row


def _past_the_guard(cell: str, side: str, text: str) -> str:
    """Offsets index the text as the file has it. Its length tells a reader that drops the guard."""
    spans = json.loads(cell)
    for span in spans:
        if span["side"] == side and span["start"] is not None:
            span.update(start=span["start"] + 1, end=span["end"] + 1, text_length=len(text))
    return as_column(spans)


WRITER = Writer(
    "ratings.csv",
    "CSV",
    "The ratings table: a row for each rater, segment and system. It can be imported again.",
    CSV_TYPE,
    lambda export: write_csv(TABLE_HEADER, _rows(export)),
    order=10,
)
