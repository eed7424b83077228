"""What the sections' tables have in common."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from campaigns.results.wording import number
from mtcore.display.tables import Column, Table


def table_of(
    key: str, title: str, columns: dict[str, Column], records: Iterable[object], note: str = ""
) -> Table:
    """Columns are named by a field of the dataclasses or a key. Those with no value are dropped."""
    rows: list[Any] = [row if isinstance(row, Mapping) else vars(row) for row in records]
    used = [name for name in columns if any(row.get(name) is not None for row in rows)]
    cells = [[row.get(name) for name in used] for row in rows]
    return Table(key, title, [columns[name] for name in used], cells, note)


def by_system(key: str, title: str, numbers: pd.DataFrame, note: str = "") -> Table:
    columns = [Column("System"), *(Column(name, "number") for name in numbers.columns)]
    return Table(key, title, columns, [list(row) for row in numbers.itertuples()], note)


def interval(low: float | None, high: float | None, digits: int = 2) -> str | None:
    if low is None or high is None:
        return None
    return f"{number(low, digits)} to {number(high, digits)}"
