"""What it costs to detect a difference, judging by an earlier campaign or by defaults."""

from functools import partial
from statistics import fmean

import numpy as np

from campaigns.models import Campaign
from campaigns.protocols.base import Protocol
from campaigns.ratings.judgements import ratings_of
from campaigns.results.stats import power
from campaigns.results.stats.score_matrix import same_rater_scores
from evalsite.common.errors import InputError
from mtcore.display.charts import Chart, Figure, Palette
from mtcore.models import TestSet

_SECONDS_TO_DECIDE = 4
_LEAST_FREEDOM = 10


def usual_seconds(testset: TestSet, protocol: Protocol) -> float:
    """For each screen, where no earlier campaign tells."""
    sources = testset.segments.values_list("source", flat=True)[:2000]
    # Bytes stand in for words in scripts without spaces.
    words = fmean(max(len(text.split()), len(text.encode()) / 8) for text in sources)
    texts = 2 if protocol.side_by_side else 1
    if protocol.against[0] != "nothing":
        texts += 1
    return _SECONDS_TO_DECIDE + words * texts * protocol.seconds_per_word


def observed_in(pilot: Campaign) -> tuple[float, float | None]:
    """The spread of differences within one rater's scores, and the mean time for a screen."""
    excluded = pilot.excluded_raters()
    rows, times = [], {}
    for rating in ratings_of(pilot):
        if rating.kind == "system" and rating.score is not None and rating.rater not in excluded:
            rows.append((rating.rater, (rating.rater, rating.segment), rating.system, rating.score))
            times[rating.rater, rating.segment, rating.item or rating.system] = rating.seconds
    systems = sorted({system for _, _, system, _ in rows})
    spread, freedom = power.pooled_spread(same_rater_scores(rows, systems))
    if freedom < _LEAST_FREEDOM or not spread:
        problem = f"{pilot} has too few segments where one rater told two systems apart."
        raise InputError(problem, "basis")
    timed = [seconds for seconds in times.values() if seconds]
    return spread, fmean(timed) if timed else None


def curve(difference: float, spread: float, chance: float, systems: int) -> Chart:
    alt = f"The chance of detecting a difference of {difference:g}, by the number of segments."
    draw = partial(_draw, difference, spread, chance, power.level(systems))
    return Chart("power", "Power curve", alt, draw, size=(7, 3))


def _draw(
    difference: float, spread: float, chance: float, alpha: float, figure: Figure, ink: Palette
) -> None:
    enough = power.segments_needed(difference, spread, alpha, chance) or power.MOST_SEGMENTS
    segments = np.unique(np.linspace(3, max(2.2 * enough, 10), 120).round())
    axes = figure.subplots()
    for factor, style in ((2, ":"), (1, "-"), (0.5, "--")):
        chances = power.power(segments, difference * factor, spread, alpha)
        colour = ink.accent if factor == 1 else ink.soft
        axes.plot(segments, 100 * chances, style, color=colour, label=f"{difference * factor:g}")
    axes.plot(enough, 100 * chance, "o", color=ink.accent)
    axes.set(xlabel="Segments", ylabel="Power (%)", xlim=0, ylim=(0, 102))
    axes.grid(axis="y")
    figure.legend(title="Difference", loc="outside right center")
