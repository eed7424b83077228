"""Two weeks of simulated ratings, of which the second has only what the planner asks for."""

from dataclasses import dataclass

import numpy as np

from campaigns.models import Campaign
from campaigns.planning.earlier import Earlier
from campaigns.planning.saving import Wording, without_rated
from campaigns.protocols import protocols
from campaigns.ratings.lagging import counted_shares
from campaigns.ratings.table import Rating
from campaigns.results.estimates.modelled import model_of, verdicts_of
from campaigns.results.frame import in_proportion, read_frame
from mtcore.models import Segment

_NOISE, _TEXT, _HARSHNESS, _SEGMENT = 10, 8, 6, 12  # Standard deviations, in points.


@dataclass(frozen=True)
class Weeks:
    documents: int = 40
    length: int = 5
    changed: float = 0.3  # The share of the units on which the new version has another text.
    gain: float = 0  # Of a changed text.
    harsher: float = 10  # The second week's raters, on average.
    luck: float = 0  # Of the new version, on a document.
    raters: int = 3
    old_systems: int = 1
    by_document: bool = False
    anchor_share: float = 0.25
    counts_errors: bool = False  # Scores are penalties, and most are 0.
    finished: float = 1  # The share of the second week's units that are rated.


def ratings_of(weeks, random):
    """The frame, and how many screens the second week took."""
    size = weeks.documents * weeks.length
    segments = [Segment(number=n + 1, document=f"d{n // weeks.length}") for n in range(size)]
    step = weeks.length if weeks.by_document else 1
    units = [segments[first : first + step] for first in range(0, size, step)]
    names = [*(f"old{n}" for n in range(weeks.old_systems)), "new"]
    new = len(names) - 1
    quality = random.normal(0, _TEXT, (size, len(names))) + random.normal(60, _SEGMENT, (size, 1))
    luck = random.normal(0, weeks.luck, weeks.documents).repeat(weeks.length)
    quality[:, new] += weeks.gain + luck
    earlier, first_week, second_week = Earlier(), [], []
    for unit in units:
        shared = [] if random.random() < weeks.changed else [new]
        outputs = [[0, *shared], *([n] for n in range(1, new)), *([] if shared else [[new]])]
        pages = [[Wording((str(ids[0]),) * len(unit), ids)] for ids in outputs]
        first_week.append((unit, pages[:new]))
        second_week.append((unit, pages))
        for segment in unit:
            for n in range(new):
                earlier.screens[segment.number][frozenset({str(n)})].add("someone")
    protocol = protocols()["da"]
    campaign = Campaign(protocol_key="da", anchor_share=weeks.anchor_share)
    campaign.settings_json = protocol.default_settings().to_json()
    campaign.seed = int(random.integers(10**6))
    left = without_rated(second_week, earlier, campaign).left

    planned = {
        (names[n], segment.number): 2
        for unit, pages in left
        for (wording,) in pages
        for n in wording.outputs
        for segment in unit
    }
    if weeks.finished < 1:
        left = [work for work in left if random.random() < weeks.finished]

    rows = []
    for week, work in enumerate((first_week, left), 1):
        harshness = random.normal(weeks.harsher * (week - 1), _HARSHNESS, weeks.raters)
        screens = 0
        for unit, pages in work:
            rater = random.integers(weeks.raters)
            for (wording,) in pages:
                for segment in unit:
                    screens += 1
                    score = quality[segment.number - 1, wording.outputs[0]] - harshness[rater]
                    score += random.normal(0, _NOISE)
                    if weeks.counts_errors:
                        score = -5.0 * random.poisson(np.exp((40 - score) / 20))
                    shown = {"item": screens, "number": screens, "document": segment.document}
                    shown |= {"target": wording.texts[0], "rating_round": week}
                    rows += [
                        Rating(f"{week}-{rater}", segment.number, names[n], score, **shown)
                        for n in wording.outputs
                    ]
    shares = counted_shares(rows, planned, excluded=())
    for row in rows:
        row.counted_share = shares.get((row.system, row.segment))
    return in_proportion(read_frame(rows)), screens


@dataclass(frozen=True)
class Rates:
    confirmed: float
    on_this_test_set: float
    estimate: float  # The new version's mean lead over the one that it comes from.
    screens: float


def rates(weeks, runs, seed=0, *, knows_rounds=True):
    """How often the new version is told from any other system."""
    random, found = np.random.default_rng(seed), []
    for _ in range(runs):
        ratings, screens = ratings_of(weeks, random)
        if not knows_rounds:  # As a spreadsheet would have it.
            ratings = ratings.assign(rating_round=1, rater="anyone")
        names = sorted(ratings.system.unique())
        model = model_of(ratings, protocols()["da"], names, by_screen=False)
        pairs = verdicts_of(model)[: len(names) - 1]
        claims = [any(p.confirmed for p in pairs), any(p.on_this_test_set for p in pairs)]
        found.append([*claims, pairs[0].difference, screens])
    return Rates(*np.mean(found, axis=0))
