"""The tables and the chart of post-editing."""

from functools import partial

from campaigns.results.sections import drawings
from campaigns.results.sections.tables import table_of
from campaigns.results.stats.effort import Condition, MatchBand, TimeModel, TimePair, Translator
from mtcore.display.charts import Chart
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_SPEED = {"n": Column("Segments", "count"), "words_per_hour": Column("Words per hour", "number", 0)}
_GAINS = {
    "gain": Column("Gain", "percent"),
    "gain_low": Column("Gain, lower bound", "percent"),
    "gain_high": Column("Gain, upper bound", "percent"),
}
_EFFORT = {
    "name": Column("Condition"),
    "hter": Column("HTER ↓", "number", 1),
    "seconds_per_char": Column("Seconds per character", "number"),
    "keys_per_char": Column("Keystrokes per character", "number"),
    "keys_per_second": Column("Keystrokes per second", "number"),
}
_BOUNDS = "The bounds are those of the 95% interval."
_P = {"p": Column("p", "p")}


def conditions(found: list[Condition], scratch: str | None) -> Section:
    section = Section("systems", "Speed and effort")
    timed = [own for own in found if own.words_per_hour is not None]
    if bars := [(own.name, own.words_per_hour, own.low, own.high) for own in timed]:
        alt = "Words per hour under each condition, with 95% intervals."
        draw, size = partial(drawings.speeds, bars), (7, 1 + 0.42 * min(len(bars), 40))
        section.parts.append(Chart("speed-chart", "Speed", alt, draw, size))
    columns = {"name": Column("Condition")} | _SPEED | _bounds("number", 0) | _GAINS
    note = f"{_BOUNDS} A gain is over translating from scratch." if scratch else _BOUNDS
    section.parts.append(table_of("speed", "Speed by condition", columns, found, note))
    note = "Characters are the source’s. HTER is edits for each 100 words of the final text."
    section.parts.append(table_of("effort", "Editing effort", _EFFORT, found, note))
    return section


def model(fit: TimeModel, pairs: list[TimePair]) -> Section:
    text = (
        "The model accounts for fast and slow translators, for easy and hard segments, "
        "for their length, and for getting faster with practice."
    )
    section = Section("model", "Mixed-effects model", text)
    if pairs:
        columns = {"a": Column("A"), "b": Column("B")}
        columns |= {"time": Column("A’s time against B’s", "percent")} | _bounds("percent") | _P
        note = f"Negative means that A is faster. {_BOUNDS}"
        section.parts.append(table_of("pairs", "Conditions compared", columns, pairs, note))
    terms = [(f"Intercept ({fit.baseline})", fit.intercept), *fit.conditions.items()]
    terms += [(f"{name.capitalize()}, standardised", term) for name, term in fit.covariates.items()]
    effects = [{"term": name, **vars(term)} for name, term in terms]
    columns = {"term": Column("Term"), "estimate": Column("Estimate", "number", 3)}
    columns |= _bounds("number", 3) | _P
    section.parts.append(table_of("effects", "Effects on log seconds", columns, effects))
    total = sum(filter(None, fit.variances.values()))
    shares = [
        (name.capitalize(), variance, None if variance is None else variance / total)
        for name, variance in fit.variances.items()
    ]
    headings = [Column("Source"), Column("Variance", "number", 3), Column("Share", "percent")]
    note = (
        "The segments’ share is how far translators agree on which segments are slow. A variance "
        "is undefined with one translator, or with one translation of each segment."
    )
    section.parts.append(Table("variances", "Variance components", headings, shares, note))
    return section


def matches(bands: list[MatchBand]) -> Section:
    table = table_of("matches", "Speed by fuzzy match", {"band": Column("Match")} | _SPEED, bands)
    return Section("matches", "Translation memory", parts=[table])


def translators(found: list[Translator], names: list[str]) -> Section:
    columns = [Column("Translator"), Column("Segments", "count")]
    columns += [Column(name, "number", 0) for name in ("All", *names)]
    rows = [[t.name, t.n, t.words_per_hour, *map(t.conditions.get, names)] for t in found]
    table = Table("translators", "Words per hour by translator", columns, rows)
    return Section("raters", "Translators", parts=[table])


def _bounds(kind: str, digits: int | None = None) -> dict[str, Column]:
    return {"low": Column("Lower bound", kind, digits), "high": Column("Upper bound", kind, digits)}
