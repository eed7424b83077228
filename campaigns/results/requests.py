"""A campaign's results, as the web process gets them: from the cache, or from the analyst."""

import time
from dataclasses import replace
from typing import Any

from campaigns.models import Campaign
from campaigns.results import cache
from campaigns.results.base import Results
from campaigns.results.cache import ResultsQuery, Snapshot
from campaigns.results.sections.bins import bins_table
from evalsite.common import pool
from mtcore.display.charts import Chart
from mtcore.display.sections import Section, parts_of

_ANALYSIS = "campaigns.results.of_campaign"  # Named, not imported: it brings pandas and SciPy.
_PATIENCE = 600
_PAGE_PATIENCE = 3


def results_of(campaign: Campaign, split: str = "") -> dict[str, Any]:
    """The figures as JSON, with every rating so far. Raises `analyst.Busy` if it cannot wait."""
    return current(campaign, ResultsQuery(campaign.pk, split)).results.to_json()


def current(
    campaign: Campaign,
    question: ResultsQuery,
    *,
    draw: bool = False,
    since: float | None = None,
    patience: float = _PATIENCE,
) -> Snapshot:
    """Results that hold every rating given before `since`, which is now unless it is given."""
    since = min(since or time.time(), time.time())
    stamp = cache.stamp(campaign)
    while True:
        found = cache.load(campaign, question)
        is_whole = found and (found.drawings is not None or not draw)
        if found and is_whole and (found.stamp == stamp or found.started >= since):
            return found
        # This may join a run that began too early. The next one cannot have.
        pool.ask(f"{_ANALYSIS}.refresh", question, draw, patience=patience)


def for_page(
    campaign: Campaign, question: ResultsQuery, since: float, *, draw: bool = False
) -> Results | None:
    """`None` while they are being computed."""
    try:
        return current(campaign, question, draw=draw, since=since, patience=_PAGE_PATIENCE).results
    except pool.Busy:
        return None


def sections_of(results: Results, a: str = "", b: str = "") -> list[Section]:
    """The sections, with the adequacy bins of these two systems in place of the best two."""
    chosen = "bins" in results.figures and bins_table(results.figures["bins"], a, b)
    return [
        replace(s, parts=[chosen]) if chosen and s.key == "bins" else s for s in results.sections
    ]


def part_file(
    campaign: Campaign,
    question: ResultsQuery,
    name: str,
    *,
    dark: bool = False,
    pair: tuple[str, str] = ("", ""),
    as_shown: bool = False,
) -> bytes | None:
    """A table or chart, such as `systems.csv`. `as_shown` is for a page's own links and images."""
    snapshot = cache.load(campaign, question) if as_shown else None
    snapshot = snapshot or current(campaign, question)
    if snapshot.drawings and (name, dark) in snapshot.drawings:
        return snapshot.drawings[name, dark]
    key, _, format = name.rpartition(".")
    for part in parts_of(sections_of(snapshot.results, *pair)):
        if part.key == key and format in part.formats:
            if isinstance(part, Chart):
                path = f"{_ANALYSIS}.draw"
                return pool.ask(path, question, key, format, dark, patience=_PATIENCE)
            return part.render(format)
    return None


def report_of(question: ResultsQuery) -> str:
    return pool.ask(f"{_ANALYSIS}.write_report", question, patience=_PATIENCE)
