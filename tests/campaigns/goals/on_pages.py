"""Simulated goals that deal whole documents or stretches, with three texts on a screen."""

from dataclasses import dataclass

import numpy as np

from campaigns.goals.finished_campaign import Finished
from campaigns.goals.replay import spend
from campaigns.goals.replay_design import Design, lay_out
from campaigns.results.stats.pages import Pages
from campaigns.results.stats.standing import assess

UNEVEN = (1,) * 60 + (5, 8, 10, 12) * 6 + (20, 30, 45, 70)
FEW_LONG = (100,) * 3 + (1,) * 300
_PER_SCREEN = 3
_CONTRAST = 0.3  # A text loses this share of what the others on its screen are above average.


@dataclass(frozen=True)
class Case:
    sizes: tuple[int, ...]  # Of the documents.
    stretch: int = 300
    systems: int = 2
    luck: float = 4  # A system's, on a document.
    # The first system gains this much on the documents of one segment, and loses as much in all on
    # the others. Its luck is taken out too, so that on this test set it equals the second.
    tilt: float = 0


def campaign(random, case, lead=0):
    """Beside luck, each page has a rater's harshness, a mood on each screen, and an impression of
    each system that lasts down the page. The noise is skewed.
    """
    documents = np.repeat(np.arange(len(case.sizes)), case.sizes)
    shape = (len(documents), case.systems)
    quality = random.normal(0, case.luck, (len(case.sizes), case.systems))[documents]
    if case.tilt:
        is_short = np.array(case.sizes)[documents] == 1
        quality[:, 0] += case.tilt * np.where(is_short, 1, -is_short.sum() / (~is_short).sum())
        quality -= quality.mean(axis=0)
    quality[:, 0] += lead
    names = [f"d{number}" for number in documents]
    blank = Finished(range(case.systems), quality, np.indices(shape)[1], names, 100)
    layout = lay_out(blank, "best", 0.6, Design(case.stretch, _PER_SCREEN))
    layout = layout.in_goals_order(blank, random)
    sizes = layout.problem.sizes
    page, by_page = np.repeat(np.arange(len(sizes)), sizes), (len(sizes), case.systems)
    screen = random.random(by_page).argsort(axis=1) // _PER_SCREEN
    seen = quality[layout.rows] + random.normal(0, 4, by_page)[page] + 14
    seen -= random.gamma(1, 14, shape)
    beside = (screen[:, :, None] == screen[:, None]) & ~np.eye(case.systems, dtype=bool)
    others = (beside[page] * seen[:, None]).sum(axis=2) / np.maximum(beside.sum(axis=2), 1)[page]
    mood = np.take_along_axis(random.normal(0, 6, by_page), screen, axis=1)
    harshness = random.normal(0, 10, (len(sizes), 1))
    scores = 70 + seen - _CONTRAST * others + (mood - harshness)[page]
    pages = Pages(page, int(sizes.max()))
    return layout.problem, scores, [names[row] for row in layout.rows], pages


def claims(case, runs, lead=0):
    """The shares of goals that confirm a pair, and that decide one on this test set.

    The third is that second share if the segments were taken as independent. With a lead, only the
    first system over the second counts. Two systems are rated to the end, which covers every rule
    for stopping, and more share 60% of the ratings.
    """
    found = []
    for seed in range(runs):
        problem, scores, documents, pages = campaign(np.random.default_rng(seed), case, lead)
        if case.systems == 2:
            standing = assess(scores, 100, documents, pages)
        else:
            run = spend(problem, scores, 100, documents)
            standing, scores = run.standing, run.seen
        orders = standing.confirmed, standing.on_this_test_set, assess(scores, 100).on_this_test_set
        found.append([order.beats[0, 1] if lead else order.beats.any() for order in orders])
    return np.mean(found, axis=0)
