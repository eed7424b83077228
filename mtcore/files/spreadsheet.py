"""CSV and XLSX that spreadsheets open correctly, without running any cell as a formula."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import IO, Any

from evalsite.common.errors import InputError

CSV_TYPE = "text/csv; charset=utf-8"
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
EXCEL_ROWS = 1_048_576

# Leading apostrophes are part of the pattern so that `unguard` can undo `guard` exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
# What XML cannot hold, and text that looks like the escape which Excel uses for it.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_EXCEL_CHARACTERS = 32_767
_CHUNK = 64_000


def guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def write_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """Stream a table. Without the byte-order mark Excel would not read it as UTF-8."""
    return in_chunks(chain(["\ufeff"], csv_lines(chain([header], rows))))


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    # `writerow` returns what the file's `write` returns, which here is the line itself.
    writer = csv.writer(SimpleNamespace(write=str))
    return (writer.writerow(map(guard, row)) for row in rows)


def in_chunks(lines: Iterable[str]) -> Iterator[bytes]:
    chunk = bytearray()
    for line in lines:
        chunk += line.encode()
        if len(chunk) > _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def write_xlsx(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """Builds the workbook on disk before it returns, so that a refusal comes before any byte."""
    from openpyxl import Workbook  # Slow to import.

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Evalsite")
    sheet.freeze_panes = "A2"
    stream = tempfile.TemporaryFile()  # noqa: SIM115  `file_chunks` closes it.
    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > EXCEL_ROWS:
                raise InputError(f"A sheet has at most {EXCEL_ROWS:,} rows. Download the CSV.")
            sheet.append([_xlsx_cell(sheet, cell) for cell in row])
    finally:
        workbook.save(stream)  # This is also what removes openpyxl's own temporary file.
    return file_chunks(stream)


def _xlsx_cell(sheet: Any, value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > _EXCEL_CHARACTERS:
        raise InputError(
            f"A cell holds at most {_EXCEL_CHARACTERS:,} characters. Download the CSV."
        )
    if not text.startswith(("=", "#")):
        return text or None
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Not a formula, and not an error such as #N/A.
    return cell


def file_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        stream.seek(0)
        yield from iter(lambda: stream.read(_CHUNK), b"")
