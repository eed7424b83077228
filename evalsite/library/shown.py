"""How a result looks in a terminal and in a notebook."""

from html import escape

import pandas as pd


class Shown:
    """A conclusion, then the table of systems, then what to keep in mind."""

    def _parts(self) -> tuple[str, pd.DataFrame, list[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        conclusion, table, notes = self._parts()
        return "\n\n".join([conclusion, table.to_string(float_format=_figure), *notes])

    def _repr_html_(self) -> str:
        conclusion, table, notes = self._parts()
        items = "".join(f"<li>{escape(note)}</li>" for note in notes)
        shown = table.to_html(float_format=_figure, na_rep="–")
        return f"<p><strong>{escape(conclusion)}</strong></p>{shown}<ul>{items}</ul>"


def _figure(value: float) -> str:
    return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3f}"
