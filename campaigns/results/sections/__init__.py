"""The sections of the results. Each adds its figures, sentences, tables and charts, if it applies.

A protocol's `own_sections` name files here, which define `add_section(results, rating_set)`.
"""

from mtcore.display.sections import Section

_ORDER = """
    systems categories errors model matches pairs documents detectable agreement overlap
    distributions bins metrics splits raters exclusions disagreement
""".split()  # noqa: SIM905


def place_on_page(section: Section) -> int:
    """Others, such as those of a second criterion, come last."""
    return _ORDER.index(section.key) if section.key in _ORDER else len(_ORDER)
