"""Reads Excel's XLSX."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.grid import TOP_ROWS, Grid, Line, cell_text
from mtcore.files.input_file import InputFile
from mtcore.files.spreadsheet import EXCEL_ROWS

_MOST_SHEETS = 100


def sheet_grids(file: InputFile) -> list[Grid]:
    with _reading(file):
        _check_archive(file)
        sheets = [sheet for sheet in _open(file).worksheets if sheet.sheet_state == "visible"]
    limits.check_count(file.name, len(sheets), _MOST_SHEETS, "sheets")
    grids = []
    for sheet in sheets:
        filled = (row for row in islice(_rows(file, sheet, 1), 100 * TOP_ROWS) if any(row[1]))
        top = list(islice(filled, TOP_ROWS))
        grids.append(Grid(top, partial(_rows, file, sheet), sheet=sheet.title))
    return grids


def _check_archive(file: InputFile) -> None:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        # zipfile never reads more of a member than the size declared here.
        size = sum(part.file_size for part in archive.infolist())
        limits.check_unpacked_size(file.name, len(file.data), size)
        for part in archive.infolist():
            with archive.open(part) as stream:
                if b"<!DOCTYPE" in stream.read(100_000).replace(b"\0", b""):
                    raise InputError(f"{file.name} declares XML entities, which are not read.")


def _open(file: InputFile, *, formulas: bool = False) -> Any:
    from openpyxl import load_workbook  # Slow to import, and most files are not workbooks.

    with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
        return load_workbook(
            io.BytesIO(file.data), read_only=True, data_only=not formulas, keep_links=False
        )


def _rows(file: InputFile, sheet: Any, start: int) -> Iterator[Line]:
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    typed = _typed_rows(file, sheet.title)
    width = 0
    with _reading(file):
        sheet.reset_dimensions()  # Some writers declare a wrong size.
        for number, row in enumerate(sheet.iter_rows(min_row=start), start):
            limits.check_count(file.name, number, EXCEL_ROWS, "rows")
            limits.check_count(file.name, len(row), limits.MOST_COLUMNS, "columns")
            values = [cell.value for cell in row]
            # A program that writes "=> next" makes it a formula, and one without a value.
            if any(cell.value is None and cell is not EMPTY_CELL for cell in row):
                formulas = next(cells for n, cells in typed if n == number)
                values = [f if v is None else v for v, f in zip(values, formulas, strict=True)]
            cells = [unescape(cell_text(value)).replace("\0", "") for value in values]
            width = max(width, len(cells))
            yield number, cells + [""] * (width - len(cells)) if cells else cells


def _typed_rows(file: InputFile, title: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet = _open(file, formulas=True)[title]
    sheet.reset_dimensions()
    yield from enumerate(sheet.iter_rows(values_only=True), 1)


@contextmanager
def _reading(file: InputFile) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, zlib and XML through as they are.
        raise InputError(f"{file.name} is damaged, or is not an XLSX workbook.") from error
