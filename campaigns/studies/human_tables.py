"""The tables of a `campaign` step, from the same analysis as the campaign's own results."""

from collections.abc import Mapping
from itertools import combinations

from django.urls import reverse

from campaigns.collecting.progress import filled_in
from campaigns.deleting import count_ratings
from campaigns.models import Campaign, StudyStep
from campaigns.results import cache
from campaigns.results.figures import Figures, Pair
from campaigns.studies.differences import AWAITING
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table


def campaign_section(step: StudyStep, steps: Mapping[str, StudyStep]) -> Section:
    campaign: Campaign = step.made
    titles = {str(steps[name].made): steps[name].title for name in step.values["systems"]}
    text = f"{campaign.protocol.name}: {AWAITING}."
    figures = Figures()
    link = ("The campaign, and its raters’ links", campaign.get_absolute_url())
    if count_ratings(Campaign.objects.filter(pk=campaign.pk)):
        query = cache.ResultsQuery(campaign)
        cache.refresh(query, draw=False)
        snapshot = cache.latest(query)
        assert snapshot
        figures = snapshot.results.figures
        link = ("All results of this campaign", reverse("results", args=[campaign.pk]))
        counts = f"{filled_in(campaign):,} of {campaign.planned:,}"
        text = f"{figures.conclusion} {counts} ratings are in."
        if campaign.is_simulated:
            text += " They are simulated."
    # A protocol with several criteria gives the figures of its first.
    section = Section(step.name, step.title, text, [_systems(step, titles, figures)], link)
    if len(titles) > 1:
        baseline = str(steps[step.values["baseline"]].made) if "baseline" in step.values else ""
        section.parts.append(_pairs(step, titles, figures, baseline))
    return section


def _systems(step: StudyStep, titles: dict[str, str], figures: Figures) -> Table:
    protocol = step.made.protocol
    rated = {system.name: vars(system) for system in figures.systems}
    shown = {"mean": Column("Mean", "number"), "n": Column("Ratings", "count")}
    if protocol.compares_by_z:
        shown["z"] = Column("z", "number", 3)
    rows = [
        [title, *(rated[name].get(key) if name in rated else AWAITING for key in shown)]
        for name, title in titles.items()
    ]
    note = f"On the scale {step.made.settings.scale}." if protocol.has_scale else ""
    columns = [Column("System"), *shown.values()]
    return Table(f"{step.name}-means", protocol.name, columns, rows, note, most_shown=len(rows))


def _pairs(step: StudyStep, titles: dict[str, str], figures: Figures, baseline: str) -> Table:
    protocol = step.made.protocol
    has_shares = protocol.side_by_side or protocol.shows_several(step.made.settings)
    cells = {}
    for pair in figures.pairs:
        shares = pair.shares if has_shares and isinstance(pair, Pair) else []
        cells[pair.a, pair.b] = [*shares, pair.p_holm]
        cells[pair.b, pair.a] = [*reversed(shares), pair.p_holm]
    title = "Better, same or worse" if has_shares else "Tests of each pair"
    shown = [Column(name, "percent") for name in ("Better", "Same", "Worse")] if has_shares else []
    shown.append(Column("p", "p"))
    pairs = (
        [(a, baseline) for a in titles if a != baseline] if baseline else combinations(titles, 2)
    )
    rows = [[titles[a], titles[b], *cells.get((a, b), [AWAITING] * len(shown))] for a, b in pairs]
    note = "p is that of the verdict on the campaign's page of results, which explains it."
    columns = [Column("System"), Column("Against"), *shown]
    return Table(f"{step.name}-pairs", title, columns, rows, note, most_shown=len(rows))
