"""The tables of a `campaign` step, from the same analysis as the campaign's own results."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from django.urls import reverse

from campaigns.deleting import count_ratings
from campaigns.models import Campaign, StudyStep
from campaigns.results import cache
from campaigns.results.cache import ResultsQuery
from campaigns.studies.differences import AWAITING
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

Row = dict[str, Any]


def campaign_section(step: StudyStep, steps: Mapping[str, StudyStep]) -> Section:
    campaign: Campaign = step.made
    titles = {str(steps[name].made): steps[name].title for name in step.values["systems"]}
    done = count_ratings(Campaign.objects.filter(pk=campaign.pk))
    if not done:
        text, figures, link = (
            f"{campaign.protocol.name}: {AWAITING}.",
            {},
            campaign.get_absolute_url(),
        )
    else:
        cache.refresh(query := ResultsQuery(campaign), draw=False)
        snapshot = cache.latest(query)
        assert snapshot
        figures, link = snapshot.results.figures, reverse("results", args=[campaign.pk])
        text = f"{snapshot.results.conclusion} {done:,} of {campaign.planned:,} ratings are in."
        text += " They are simulated." * campaign.is_simulated
    # A protocol with several criteria gives the figures of its first.
    tables = [_systems(step, campaign, titles, figures.get("systems", []))]
    if len(titles) > 1:
        baseline = str(steps[step.values["baseline"]].made) if "baseline" in step.values else ""
        tables.append(_pairs(step, campaign, titles, figures.get("pairs", []), baseline))
    label = "All results of this campaign" if done else "The campaign, and its raters’ links"
    return Section(step.name, step.title, text, list(tables), (label, link))


def _systems(
    step: StudyStep, campaign: Campaign, titles: dict[str, str], rated: list[Row]
) -> Table:
    found, scale = {row["name"]: row for row in rated}, campaign.settings.scale
    keys = {"mean": Column("Mean", "number"), "n": Column("Ratings", "count")}
    if campaign.protocol_key == "da":
        keys["z"] = Column("z", "number", 3)
    rows = [[title, *_cells(found.get(name), keys)] for name, title in titles.items()]
    note = f"On the scale {scale}." * campaign.protocol.has_scale
    columns = [Column("System"), *keys.values()]
    return Table(
        f"{step.name}-means", campaign.protocol.name, columns, rows, note, most_shown=len(rows)
    )


def _pairs(
    step: StudyStep, campaign: Campaign, titles: dict[str, str], rated: list[Row], baseline: str
) -> Table:
    found = {(row["a"], row["b"]): _shares(row) for row in rated}
    for (a, b), row in list(found.items()):
        found[b, a] = row | {"better": row["worse"], "worse": row["better"]}
    shares = ("better", "same", "worse") * campaign.protocol.side_by_side
    keys = {key: Column(key.title(), "percent") for key in shares} | {"p": Column("p", "p")}
    pairs = (
        [(a, baseline) for a in titles if a != baseline] if baseline else combinations(titles, 2)
    )
    rows = [[titles[a], titles[b], *_cells(found.get((a, b)), keys)] for a, b in pairs]
    return Table(
        f"{step.name}-pairs",
        "Better, same or worse" if shares else "Tests of each pair",
        [Column("System"), Column("Against"), *keys.values()],
        rows,
        "p is that of the strictest test on the campaign's page of results, which explains it.",
        most_shown=len(rows),
    )


def _shares(pair: Row) -> Row:
    counts = {key: pair.get(key) or 0 for key in ("better", "same", "worse")}
    total = sum(counts.values())
    shares = {key: count / total if total else None for key, count in counts.items()}
    return shares | {"p": pair.get("p_holm", pair["p"])}


def _cells(row: Row | None, keys: Mapping[str, Column]) -> list[Any]:
    return [row.get(key) if row else AWAITING for key in keys]
