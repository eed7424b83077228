"""What it costs to detect a difference, judging by an earlier campaign or by defaults."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd

from campaigns.models import Campaign
from campaigns.planning.budget import screens_for
from campaigns.planning.material import Material, texts_of
from campaigns.planning.planner import SCREENS_TIMED
from campaigns.planning.timing import seconds_for
from campaigns.protocols.base import MOST_SYSTEMS
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from campaigns.results.estimates.modelled import model_of
from campaigns.results.frame import counted, read_frame
from campaigns.results.stats.power import MOST_SEGMENTS, Outlook
from evalsite.common.errors import InputError
from mtcore.display.charts import Chart, Figure, Palette

USUAL_LUCK = 0.16  # As a share of the spread. Google's MQM ratings have 0.09 and 0.23.
_LEAST_FREEDOM = 10
_FEWEST_DOCUMENTS = 5  # Fewer say too little about luck to plan on.
_BREAK = 5  # A screen that took so many times the median held a break.


@dataclass(frozen=True)
class Observed:
    """What an earlier campaign shows, in the terms of an `Outlook`."""

    spread: float
    luck: float | None
    seconds: float | None  # For each screen.


@dataclass(frozen=True)
class Eligible:
    """The segments that a campaign can draw on."""

    segments: int
    # Of their documents. A segment outside any stands for itself. Empty if no two share one.
    sizes: tuple[int, ...]
    seconds: float  # For each screen, where no earlier campaign tells.


def eligible_for(campaign: Campaign, outputs: list[int], selection: list[int] | None) -> Eligible:
    """The campaign need not be stored."""
    segments, translations = texts_of(campaign.rated_testset)
    # A system that translated everything rules out nothing, so its texts are left unread.
    limiting = {o.pk for o in translations if o.is_reference or o.coverage < len(segments)}
    chosen = [pk for pk in outputs if pk in limiting]
    eligible = Material(
        campaign, segments, translations, chosen, 0, selection, None, None
    ).eligible()
    sizes = sorted(Counter(segment.document or segment.number for segment in eligible).values())
    # Each translation is taken to be as long as its source.
    texts = round(fmean(screens_for(campaign, max(len(outputs), 2))))
    if campaign.settings.against != "nothing":
        texts += 1
    timed = eligible[:: math.ceil(len(eligible) / SCREENS_TIMED)]
    seconds = fmean(seconds_for(campaign.protocol, [each.source] * texts) for each in timed)
    return Eligible(len(eligible), tuple(sizes) if sizes[-1] > 1 else (), seconds)


def ratings_for(campaign: Campaign, segments: int, systems: int) -> int:
    """With the further raters of a screen, and the controls."""
    has_baseline = campaign.settings.baseline is not None
    screens = systems - 1 if has_baseline else len(screens_for(campaign, systems))
    seats = segments * campaign.raters_per_item + math.ceil(
        round(segments * campaign.double_share, 9)
    )
    return round(seats * screens / (1 - campaign.controls))


def observed_in(pilot: Campaign) -> Observed:
    """By the model of the verdict, with one rater for each output, as the power assumes."""
    ratings = counted(read_frame(ratings_of(pilot)))
    ratings = ratings[(ratings.kind == "system") & ~ratings.rater.isin(excluded_raters(pilot))]
    seconds = _seconds_per_screen(ratings)
    first = ratings.rater == ratings.groupby(["segment", "system"]).rater.transform("first")
    ratings, protocol = ratings[first], pilot.protocol
    if 1 < len(names := sorted(ratings.system.unique())) <= MOST_SYSTEMS:
        model = model_of(ratings, protocol, names, protocol.side_by_side and not pilot.is_imported)
        if model.noise > 0 and model.test_set.freedom.max() >= _LEAST_FREEDOM:
            luck = float(np.nan_to_num(model.luck))
            is_known = model.documents >= _FEWEST_DOCUMENTS
            spread = (2 * (model.noise**2 + luck**2)) ** 0.5
            return Observed(spread, luck if is_known else None, seconds)
    raise InputError(f"{pilot} has too few segments on which two systems were told apart.", "basis")


def _seconds_per_screen(ratings: pd.DataFrame) -> float | None:
    """The mean without breaks. The median would leave out what long segments cost."""
    screen = ratings["item"].where(ratings["item"] != "", ratings.system)
    seconds = ratings.assign(screen=screen).drop_duplicates(["rater", "segment", "screen"]).seconds
    seconds = seconds[seconds > 0]
    return float(seconds[seconds <= _BREAK * seconds.median()].mean()) if len(seconds) else None


def curve(outlook: Outlook, difference: float, chance: float) -> Chart:
    alt = f"The chance of detecting a difference of {difference:g}, by the number of segments."
    draw = partial(_draw, outlook, difference, chance)
    return Chart("power", "Power curve", alt, draw, size=(7, 3))


def _draw(outlook: Outlook, difference: float, chance: float, figure: Figure, ink: Palette) -> None:
    enough = outlook.segments_needed(difference, chance) or MOST_SEGMENTS
    segments = np.unique(np.linspace(3, max(2.2 * enough, 10), 60).astype(int))
    axes = figure.subplots()
    for factor, style in ((2, ":"), (1, "-"), (0.5, "--")):
        chances = [100 * outlook.power(count, difference * factor) for count in segments]
        colour = ink.accent if factor == 1 else ink.soft
        axes.plot(segments, chances, style, color=colour, label=f"{difference * factor:g}")
    axes.plot(enough, 100 * chance, "o", color=ink.accent)
    label = "Segments"
    if 0 < (size := sum(outlook.sizes)) < segments[-1]:
        axes.axvspan(size, segments[-1], color=ink.soft, alpha=0.12, linewidth=0)
        label += " (shaded: with further documents)"
    axes.set(xlabel=label, ylabel="Power (%)", xlim=(0, segments[-1]), ylim=(0, 102))
    axes.grid(axis="y")
    figure.legend(title="Difference", loc="outside right center")
