"""The sections of the results. Each adds its figures, sentences, tables and charts, if it applies.

A protocol's `own_sections` name files here, which define `add_section(results, rating_set)`.
"""

import re

from mtcore.display.charts import Chart
from mtcore.display.sections import Section

_OPEN = ("systems", "agreement")
_ORDER = """
    systems agreement pairs with-metrics convention detectable categories errors prefilled effort
    model matches documents coefficients overlap distributions bins metrics splits raters exclusions
    disagreement
""".split()  # noqa: SIM905


def arrange(sections: list[Section], group: dict[str, str], ranking: dict[str, str]) -> None:
    """Put the answer first and fold the rest. The dictionaries are what a download says of itself.

    No chart shows a convention's figures, so none names one.
    """
    for section in sections:
        section.folded = section.key not in _OPEN
        for part in section.parts:
            part.scope = part.scope | group | ({} if isinstance(part, Chart) else ranking)
    sections.sort(key=lambda section: (section.folded, _place(section)))


def _place(section: Section) -> int:
    """A further criterion's section follows the first one's of its kind."""
    kind = re.sub(r"^criterion\d+-", "", section.key)
    return _ORDER.index(kind) if kind in _ORDER else len(_ORDER)
