"""Fits the model of scores to ratings, and gives its verdicts to a ranking's systems and pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from campaigns.protocols.base import Protocol
from campaigns.results.figures import Estimates, Pair, RatedSystem, plain
from campaigns.results.stats.least_squares import Observations
from campaigns.results.stats.model import Model, fit_model
from campaigns.results.stats.preferences import SCREEN
from campaigns.results.stats.rounds import levelled, link_rounds, with_link_error
from campaigns.results.stats.scores import document_numbers
from campaigns.results.stats.shared_screens import screen_numbers, shares_screens, within_screens
from campaigns.results.stats.significance import comparison_reaches
from mtcore.metrics.verdict import Differences, Verdict, verdicts


def model_of(ratings: pd.DataFrame, protocol: Protocol, names: list[str], by_screen: bool) -> Model:
    """The model's systems are in the order of `names`."""
    is_contrastive = not protocol.side_by_side and shares_screens(ratings)
    if link := None if by_screen or is_contrastive else link_rounds(ratings):
        ratings = levelled(ratings, link)
    segment = pd.factorize(ratings.segment, sort=True)[0]
    observed = Observations(
        score=ratings.score.to_numpy(),
        system=pd.Index(names).get_indexer(ratings.system),
        segment=segment,
        document=document_numbers(ratings),
        rater=pd.factorize(ratings.rater, sort=True)[0],
    )
    if is_contrastive:
        return fit_model(within_screens(observed, screen_numbers(ratings)))
    if link:
        return with_link_error(fit_model(observed), ratings, link, names)
    if not by_screen:
        return fit_model(observed)
    screen = ratings.groupby(SCREEN).ngroup().to_numpy()
    if protocol.gives_ranks:  # Ties are numbered in several ways, such as 1, 1, 2 and 1, 1, 3.
        observed = observed._replace(score=ratings.score.groupby(screen).rank().to_numpy())
    return _model_of_screens(observed, screen)


def _model_of_screens(observed: Observations, screen: np.ndarray) -> Model:
    """Outputs side by side are judged against each other, so a segment has a term for each set of
    systems that was shown together. The rater's harshness cancels within a screen.
    """
    shown = np.zeros((screen.max() + 1, observed.system.max() + 1), bool)
    shown[screen, observed.system] = True
    keys = pd.DataFrame(np.packbits(shown, axis=1)[screen]).assign(segment=observed.segment)
    meeting = keys.groupby(list(keys.columns)).ngroup().to_numpy()
    by_meeting = observed._replace(segment=meeting, rater=np.zeros_like(meeting))
    model = fit_model(by_meeting)
    if meeting.max() == observed.segment.max():
        return model
    # An output that meets several others is no new evidence each time: the error on this test
    # set is measured between segments.
    if observed.document.max() == observed.segment.max():
        found = model.new_documents
        return replace(model, test_set=found, documents=0)
    found = fit_model(by_meeting._replace(document=observed.segment)).new_documents
    return replace(model, test_set=found._replace(estimate=model.test_set.estimate))


def verdicts_of(model: Model) -> list[Verdict]:
    """For each pair of the model's systems, in the order of `itertools.combinations`."""
    upper = np.triu_indices(len(model.adjusted), 1)
    here, new = (
        Differences(*(matrix[upper] for matrix in found))
        for found in (model.test_set, model.new_documents)
    )
    return verdicts(here, new)


def add_verdicts(estimates: Estimates, model: Model, sign: int) -> None:
    """The model's systems are in the order of `estimates.systems`, and so are its pairs."""
    for pair, verdict in zip(estimates.pairs, verdicts_of(model), strict=True):
        give_verdict(pair, verdict, sign)
    for system, adjusted in zip(estimates.systems, plain(model.adjusted), strict=True):
        system.adjusted = adjusted
    is_one_document = model.documents == 1
    add_comparison_intervals(estimates.systems, estimates.pairs, on_test_set=is_one_document)
    if is_one_document:
        estimates.interval = "95% interval on this test set"


def give_verdict(pair: Pair, verdict: Verdict, sign: int) -> None:
    pair.difference, pair.low, pair.high = verdict.difference, verdict.low, verdict.high
    pair.ahead = None
    if verdict.difference:
        pair.ahead = pair.a if sign * verdict.difference > 0 else pair.b
    pair.confirmed, pair.p_holm, pair.detectable = verdict.confirmed, verdict.p, verdict.detectable
    pair.on_this_test_set, pair.test_set_p = verdict.on_this_test_set, verdict.test_set_p
    pair.test_set_low, pair.test_set_high = verdict.test_set_low, verdict.test_set_high


def add_comparison_intervals(
    systems: list[RatedSystem], pairs: list[Pair], *, on_test_set: bool = False
) -> None:
    """Intervals around the adjusted scores that overlap unless their pair's excludes zero."""
    place = {system.name: number for number, system in enumerate(systems)}
    margins = np.full((len(systems), len(systems)), np.nan)
    for pair in pairs:
        low, high = (
            (pair.test_set_low, pair.test_set_high) if on_test_set else (pair.low, pair.high)
        )
        if pair.difference is not None and low is not None and high is not None:
            margin = pair.difference - low if pair.difference > 0 else high - pair.difference
            margins[place[pair.a], place[pair.b]] = margins[place[pair.b], place[pair.a]] = margin
    for system, reach in zip(systems, plain(comparison_reaches(margins)), strict=True):
        system.adjusted_low = system.adjusted_high = None
        if system.adjusted is not None and reach is not None:
            system.adjusted_low = system.adjusted - reach
            system.adjusted_high = system.adjusted + reach
