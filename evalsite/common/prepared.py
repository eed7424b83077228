"""Queries whose SQL is built once.

Django takes far longer to build a query over several wide tables than a database takes to answer
it. For the three that every rating makes, that was over half of the request.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models import query as orm

M = TypeVar("M", bound=Model)

_MARKER = 2_000_000_000  # Fits any integer column, and is no constant of a real query.
_LARGEST = 2**63 - 1


class Prepared(Generic[M]):
    """`build` takes integers or strings, of the given `types`, and only filters by them."""

    def __init__(self, build: Callable[..., QuerySet[M]], *types: type[int | str]) -> None:
        self._build = build
        self._markers = [kind(_MARKER + position) for position, kind in enumerate(types)]
        self._compiled: dict[str, _Compiled] = {}

    def first(self, *values: int | str) -> M | None:
        """The first row, in the query's own order."""
        if any(isinstance(value, int) and abs(value) > _LARGEST for value in values):
            return None
        if connection.vendor not in self._compiled:
            self._compiled[connection.vendor] = _Compiled(self._build(*self._markers)[:1])
        return self._compiled[connection.vendor].run(dict(zip(self._markers, values, strict=True)))


class _Compiled:
    """The steps of Django's own `ModelIterable`, with those that never change done ahead."""

    def __init__(self, rows: QuerySet) -> None:
        self.model, self.alias = rows.model, rows.db
        compiler: Any = rows.query.get_compiler(rows.db)
        self.sql, self.parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        self.names = [columns[i].target.attname for i in compiler.klass_info["select_fields"]]
        self.converters, self.convert = compiler.get_converters(columns), compiler.apply_converters
        self.related = orm.get_related_populators(compiler.klass_info, compiler.select, rows.db)  # type: ignore[call-arg]

    def run(self, values: dict[Any, Any]) -> Any:
        with connection.cursor() as cursor:
            cursor.execute(self.sql, [values.get(each, each) for each in self.parameters])
            rows = cursor.fetchall()
        for row in self.convert(rows, self.converters):
            found = self.model.from_db(self.alias, self.names, row[: len(self.names)])
            for related in self.related:
                related.populate(row, found)
            return found
        return None
