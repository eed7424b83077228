"""Simulated raters who see several translations at once, for tests and `benchmarks.screens`."""

from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from campaigns.protocols import protocols
from campaigns.protocols.meetings import EvenScreens
from campaigns.results.estimates.modelled import model_of, verdicts_of


@dataclass(frozen=True)
class Design:
    """Spreads are standard deviations on 0-100. The first two systems are equal but for `lead`."""

    documents: tuple[int, ...] = (4, 12, 7, 2, 20, 5, 9, 3, 6, 15, 1, 8)  # Their sizes.
    systems: int = 13
    per_screen: int = 3
    by_document: bool = True
    lead: float = 0
    apart: float = 0  # The other systems lie evenly from this far below them to this far above.
    luck: float = 4  # On a document.
    is_luck_even: bool = True  # It averages 0 on the test set, so the claim for that is false too.
    screen: float = 8  # The rater's mood on a screen, and as much again on a document's page.
    contrast: float = 0.3  # The share of its lead over its neighbours that a text gains.
    left: float = 2  # What the first column gains.
    raters_per_item: int = 1
    # "even" is the product's. Under "drawn" each rater gets groups of their own, as in Pearmut.
    # Under "uneven" the first system mostly meets the worst ones.
    dealing: str = "even"
    twins: float = 0  # The share of segments on which the first two have the same text.
    protocol: str = "esa"


def campaign(random, design):
    """The columns of a ratings table that the model reads."""
    sizes, count = np.array(design.documents), design.systems
    document = np.repeat(np.arange(len(sizes)), sizes)
    levels = np.r_[design.lead, 0, np.linspace(-design.apart, design.apart, count - 2)]
    luck = random.normal(0, design.luck, (len(sizes), count))
    if design.is_luck_even:
        luck -= np.average(luck, axis=0, weights=sizes)
    quality = levels + luck[document] + random.normal(0, 10, (len(document), count))
    is_twin = random.random(len(document)) < design.twins
    quality[is_twin, 1] = quality[is_twin, 0]
    hardness, harshness = random.normal(0, 8, len(document)), random.normal(0, 8, 6)
    units = np.arange(len(document))[:, None]
    if design.by_document:
        units = np.split(units.ravel(), sizes.cumsum()[:-1])
    deal, rows = EvenScreens(design.per_screen, Random(int(random.integers(2**30)))).deal, []
    for number, unit in enumerate(units):
        texts = [[0, 1]] if is_twin[unit].all() else [[0], [1]]
        texts += [[system] for system in range(2, count)]
        pages = _pages(random, design, deal, texts)
        for seat in range(design.raters_per_item):
            rater = (number + seat) % len(harshness)
            if design.dealing == "drawn":
                pages = _pages(random, design, deal, texts)
            for page in pages:
                seen = _seen(random, design, quality[np.ix_(unit, [text[0] for text in page])])
                seen += 50 + hardness[unit, None] + harshness[rater]
                scores, item = _scores(random, design, seen), len(rows)
                for (row, column), score in np.ndenumerate(scores):
                    place = (rater, unit[row], document[unit[row]], item, column + 1)
                    rows += [(*place, system, score) for system in page[column]]
    columns = ["rater", "segment", "document", "item", "position", "system", "score"]
    return pd.DataFrame(rows, columns=columns).assign(kind="system", criterion="", rating_round=1)


def _pages(random, design, deal, texts):
    if design.dealing == "even":
        screens = deal([{"text": "", "outputs": text} for text in texts])
        return [[text["outputs"] for text in screen] for screen in screens]
    order = random.permutation(len(texts)).tolist()
    if design.dealing == "uneven" and random.random() < 0.7:
        worst = [0, *range(2, design.per_screen + 1)]
        order = worst + [index for index in order if index not in worst]
    starts = range(0, len(order), design.per_screen)
    groups = [random.permutation(order[start : start + design.per_screen]) for start in starts]
    return [[texts[index] for index in group] for group in groups]


def _seen(random, design, quality):
    """`quality` has a row for each screen of a page, and a column for each of its texts."""
    screens, columns = quality.shape
    seen = quality + random.normal(0, design.screen, (screens, 1))
    if design.by_document:
        seen += random.normal(0, design.screen)
    if columns > 1:
        neighbours = (quality.sum(axis=1, keepdims=True) - quality) / (columns - 1)
        seen += design.contrast * (quality - neighbours)
    seen[:, 0] += design.left
    return seen


def _scores(random, design, seen):
    if not protocols()[design.protocol].weighs_errors:
        return seen + random.normal(0, 10, seen.shape)
    rate = np.exp((50 - seen) / 30)
    return (random.poisson(0.5 * rate) + 5 * random.poisson(0.15 * rate)).astype(float)


@dataclass(frozen=True)
class Rates:
    """Shares of the runs with a claim: that is false, or with a lead, that the first is better."""

    on_this_test_set: float
    confirmed: float


def rates(design, runs, seed=1):
    """With the screens allowed for, and then as if each text had stood alone.

    Where only the first two systems are equal, theirs is the only claim that can be false. It is
    then tested by itself, as Holm's correction would hide a bias.
    """
    random, protocol, found = np.random.default_rng(seed), protocols()[design.protocol], []
    for _ in range(runs):
        ratings = campaign(random, design)
        for table in (ratings, ratings.assign(position=1)):
            model = model_of(table, protocol, list(range(design.systems)), by_screen=False)
            if design.apart or design.lead:
                found.append([_parts_first_two(d) for d in (model.test_set, model.new_documents)])
            else:
                pairs = verdicts_of(model)
                here, new = [p.on_this_test_set for p in pairs], [p.confirmed for p in pairs]
                found.append([any(here), any(new)])
    return [Rates(*shares) for shares in np.reshape(found, (runs, 2, 2)).mean(axis=0).tolist()]


def _parts_first_two(differences):
    return abs(differences.estimate[0, 1]) > differences.reach(0.975)[0, 1]
