"""The sections of a post-editing study's results."""

from functools import partial
from typing import TYPE_CHECKING, Any

from campaigns.results.sections.systems import table_of
from mtcore.display.charts import Chart, Palette, label
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows = list[dict[str, Any]]
_SPEED = Column("Words an hour", "number", 0)
_SPEEDS = {
    "name": Column("Condition"),
    "n": Column("Segments", "count"),
    "words_per_hour": _SPEED,
    "low": Column("Low", "number", 0),
    "high": Column("High", "number", 0),
    "gain": Column("Gain", "percent"),
    "gain_low": Column("Gain, low", "percent"),
    "gain_high": Column("Gain, high", "percent"),
}
_EFFORT = {
    "name": Column("Condition"),
    "hter": Column("HTER ↓", "number", 1),
    "seconds_per_char": Column("Seconds a character", "number"),
    "keys_per_char": Column("Keys a character", "number"),
    "keys_per_second": Column("Keys a second", "number"),
}
_PAIRS = {
    "a": Column("A"),
    "b": Column("B"),
    "time": Column("A’s time against B’s", "percent"),
    "low": Column("Low", "percent"),
    "high": Column("High", "percent"),
    "p": Column("p", "p"),
}
_TERMS = {
    "term": Column("Term"),
    **{key: Column(key.capitalize(), "number", 3) for key in ("estimate", "low", "high")},
    "p": Column("p", "p"),
}
_BANDS = {"band": Column("Match"), "n": Column("Segments", "count"), "words_per_hour": _SPEED}


def conditions(systems: Rows, scratch: str | None) -> Section:
    bounds = "Low and high bound the 95% interval."
    gains = " A gain is over translating from scratch." if scratch else ""
    characters = "Characters are the source’s. HTER is edits for each 100 words of the final text."
    section = Section("systems", "Speed and effort")
    if timed := [system for system in systems if system["words_per_hour"] is not None]:
        alt = "Words an hour under each condition, with 95% intervals."
        size = (7, 1 + 0.42 * min(len(timed), 40))
        section.parts.append(Chart("speed-chart", "Speed", alt, partial(_draw, timed), size))
    section.parts += [
        table_of("speed", "Speed by condition", _SPEEDS, systems, note=bounds + gains),
        table_of("effort", "Editing effort", _EFFORT, systems, note=characters),
    ]
    return section


def model(terms: dict[str, Any], pairs: Rows) -> Section:
    named = [
        (f"Intercept ({terms['baseline']})", terms["intercept"]),
        *terms["conditions"].items(),
        *((f"{name.capitalize()}, standardised", t) for name, t in terms["covariates"].items()),
    ]
    effects = [{"term": name, **term} for name, term in named]
    total = sum(filter(None, terms["variances"].values()))
    shares = [
        (name.capitalize(), variance, None if variance is None else variance / total)
        for name, variance in terms["variances"].items()
    ]
    columns = [Column("Source"), Column("Variance", "number", 3), Column("Share", "percent")]
    note = (
        "The segments’ share is how far translators agree on which segments are slow. A variance "
        "is undefined with one translator, or with one translation of each segment."
    )
    section = Section(
        "model",
        "Mixed-effects model",
        "The model allows for quick and slow translators, for easy and hard segments, "
        "for their length, and for getting quicker with practice.",
        [
            table_of("effects", "Effects on log seconds", _TERMS, effects),
            Table("variances", "What else time varies with", columns, shares, note),
        ],
    )
    if pairs:
        bounds = "Negative means that A is quicker. Low and high bound the 95% interval."
        section.parts.insert(
            0, table_of("pairs", "Conditions compared", _PAIRS, pairs, note=bounds)
        )
    return section


def matches(bands: Rows) -> Section:
    table = table_of("matches", "Speed by fuzzy match", _BANDS, bands)
    return Section("matches", "Translation memory", parts=[table])


def translators(raters: Rows, systems: Rows) -> Section:
    names = [system["name"] for system in systems]
    columns = [Column("Translator"), Column("Segments", "count"), Column("All", "number", 0)]
    columns += [Column(name, "number", 0) for name in names]
    rows = [
        [rater["name"], rater["n"], rater["words_per_hour"], *map(rater["conditions"].get, names)]
        for rater in raters
    ]
    table = Table("translators", "Words an hour by translator", columns, rows)
    return Section("raters", "Translators", parts=[table])


def _draw(systems: Rows, figure: "Figure", palette: Palette) -> None:
    axes = figure.subplots()
    places = range(len(systems))
    speeds = [system["words_per_hour"] for system in systems]
    axes.barh(places, speeds, height=0.6, color=palette.tint, edgecolor=palette.accent)
    for place, system in enumerate(systems):
        if system["low"] is not None:
            axes.hlines(place, system["low"], system["high"], color=palette.ink)
    axes.set_yticks(places, [label(system["name"]) for system in systems])
    axes.invert_yaxis()
    axes.set_xlabel("Source words an hour, with 95% interval")
    axes.grid(axis="x")
