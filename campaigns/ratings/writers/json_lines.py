import json
from collections.abc import Iterator

from campaigns.ratings.table import SPAN_COLUMNS
from campaigns.ratings.writers.base import TABLE_HEADER, Export, Writer
from mtcore.files.spreadsheet import in_chunks


def _lines(export: Export) -> Iterator[str]:
    for row in export.table_rows():
        record = dict(zip(TABLE_HEADER, row, strict=True))
        for name in SPAN_COLUMNS:
            record[name] = json.loads(str(record[name] or "null"))
        record["flagged"], record["excluded"] = bool(record["flagged"]), bool(record["excluded"])
        line = json.dumps(record, ensure_ascii=False)
        # Many readers of JSON Lines would end a line at these.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield f"{line}\n"


WRITER = Writer(
    "ratings.jsonl",
    "JSON Lines",
    "The same table with an object on each line, for scripts.",
    "application/jsonl",
    lambda export: in_chunks(_lines(export)),
    order=30,
)
