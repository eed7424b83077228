"""All of a result as one HTML file that needs nothing else."""

from base64 import b64encode
from dataclasses import replace
from importlib.metadata import version

from django.conf import settings
from django.template.loader import render_to_string

from campaigns.results.figures import Results
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, parts_of

_STYLES = ("base.css", "site.css", "figures.css", "results.css", "evaluations.css")
_MOST_ROWS = 1000

Drawings = dict[tuple[str, bool], bytes]  # By file name, and whether it is dark.


def draw_charts(results: Results) -> Drawings:
    charts = [part for part in parts_of(results.sections) if isinstance(part, Chart)]
    return {
        (f"{chart.key}.svg", dark): chart.render("svg", dark=dark)
        for chart in charts
        for dark in (False, True)
    }


def report(
    title: str,
    results: Results,
    drawings: Drawings | None = None,
    is_simulated: bool = False,
    subject: str = "Human evaluation of machine translation",
) -> str:
    drawings = drawings or draw_charts(results)
    context = {
        "title": title,
        "subject": subject,
        "results": results,
        "is_simulated": is_simulated,
        "sections": [
            (section, [_embedded(part, drawings) for part in section.parts])
            for section in results.sections
        ],
    }
    return render_to_string("campaigns/results/report.html", context | standalone())


def standalone() -> dict[str, str]:
    """What a page needs that is saved as a file."""
    styles = "\n".join((settings.ASSETS / "static" / name).read_text("utf-8") for name in _STYLES)
    return {"styles": styles, "version": version("evalsite")}


def _embedded(part: Part, drawings: Drawings) -> tuple[Part, list[str]]:
    if not isinstance(part, Chart):
        return replace(part, most_shown=_MOST_ROWS), []
    images = (drawings[f"{part.key}.svg", dark] for dark in (False, True))
    return part, [f"data:image/svg+xml;base64,{b64encode(image).decode()}" for image in images]
