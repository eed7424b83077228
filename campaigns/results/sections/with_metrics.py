"""The estimates for the whole test set, where metrics scored all of it and raters a part."""

from collections.abc import Iterator
from copy import copy
from itertools import combinations

from campaigns.results.estimates.assisted import Assisted, assisted_model
from campaigns.results.estimates.conclusion import conclusion
from campaigns.results.estimates.modelled import add_comparison_intervals, give_verdict, verdicts_of
from campaigns.results.figures import (
    AssistedPair,
    AssistedSystem,
    Pair,
    RatedSystem,
    Results,
    WithMetrics,
    by_adjusted,
    plain,
)
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.tables import interval, of_pairs, table_of
from campaigns.results.segment_scores import SegmentScores
from campaigns.results.stats.control_variates import FEWEST_SEGMENTS, LEAST_COVERAGE
from campaigns.results.wording import abridged, count
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column

_TITLE = "Estimates with the metrics’ help"
_MOST_RATED = 0.9  # Of the outputs. Above it, the metrics have nothing to add.
_LEAST_GAIN = 1.02
_FEWEST_RATED = 2 * FEWEST_SEGMENTS  # Enough are left when a part is held out.
_ANSWERS = {True: "yes", False: "no"}


def add_with_metrics(results: Results, rating_set: RatingSet) -> None:
    design, ratings = rating_set.design, rating_set.counted
    if not design.segment_scores:
        return
    scores = None if (cause := _why_not(rating_set)) else design.segment_scores()
    if scores and not (cause := _why_not_these(rating_set, scores)):
        systems = [copy(s) for s in results.figures.systems if isinstance(s, RatedSystem)]
        found = assisted_model(ratings, rating_set.protocol, [s.name for s in systems], scores)
        if found.metrics:
            _add(results, rating_set, found, systems, len(scores.segments))
        else:
            cause = f"no metric has scores that vary for {LEAST_COVERAGE:.0%} of the segments"
    # Most campaigns have scores without asking for this, and need no word on why it is absent.
    if cause and design.metrics is None:
        results.warnings.append(f"The metric scores were not used: {cause}.")


def _why_not(rating_set: RatingSet) -> str:
    ratings, design, protocol = rating_set.counted, rating_set.design, rating_set.protocol
    if not protocol.gives_one_score or protocol.side_by_side or ratings.criterion.nunique() > 1:
        return "they need one score for each output that stands by itself"
    if rating_set.goal:
        return "a goal chose what was rated"
    is_partial = ratings.identical_share.any() or ratings.counted_share.notna().any()
    if design.is_selection or design.is_balanced or is_partial:
        return "the rated segments are no plain random sample"
    if ratings.segment.nunique() < _FEWEST_RATED:
        return f"that takes {_FEWEST_RATED} rated segments"
    return ""


def _why_not_these(rating_set: RatingSet, scores: SegmentScores) -> str:
    ratings = rating_set.counted
    if (scores.rows_of(ratings.segment) < 0).any():
        return "some rated segments are not among theirs"
    rated = len(ratings.drop_duplicates(["segment", "system"]))
    if rated > _MOST_RATED * len(scores.segments) * ratings.system.nunique():
        return "nearly all of their segments are rated"
    return ""


def _add(
    results: Results, rating_set: RatingSet, found: Assisted, systems: list[RatedSystem], size: int
) -> None:
    model, sign = found.model, rating_set.protocol.sign
    without = {system.name: system.adjusted for system in systems}
    pairs = [Pair(0, 0, 0, None, a, b, 0, None) for a, b in combinations(without, 2)]
    for pair, verdict in zip(pairs, verdicts_of(model), strict=True):
        give_verdict(pair, verdict, sign)
    for system, adjusted in zip(systems, plain(model.adjusted), strict=True):
        system.adjusted = system.mean = adjusted
    add_comparison_intervals(systems, pairs, on_test_set=True)
    ratings = len(rating_set.counted)
    figures = results.figures.with_metrics = WithMetrics(
        found.metrics,
        size,
        rating_set.counted.segment.nunique(),
        ratings,
        round(ratings * found.factor),
        conclusion(systems, pairs, sign, model.documents > 0),
        [
            AssistedSystem(s.name, s.adjusted, s.adjusted_low, s.adjusted_high, without[s.name])
            for s in by_adjusted(systems, sign)
        ],
        [
            AssistedPair(**{key: getattr(p, key) for key in AssistedPair.__match_args__})
            for p in pairs
        ],
    )
    metrics = abridged(found.metrics, most=8)
    if found.factor < _LEAST_GAIN:
        text = f"The scores of {metrics} follow these ratings too little to sharpen the estimates."
        results.sections.append(Section("with-metrics", _TITLE, text))
        return
    text = " ".join(_sentences(figures, metrics, found.is_untypical))
    results.sections.append(Section("with-metrics", _TITLE, text, _tables(figures, rating_set)))
    results.methods.append(
        f"We also give estimates for all {size:,} segments, with the scores of {metrics} as "
        "control variates: each system’s metric scores were centred on its own mean over these "
        "segments, their ridge slopes were fitted on other ratings than those they corrected, and "
        "the same model and tests were applied to the corrected ratings, with the error of the "
        "metrics’ means added. The main verdicts use the ratings alone."
    )


def _sentences(figures: WithMetrics, metrics: str, is_untypical: bool) -> Iterator[str]:
    yield (
        f"Raters saw {figures.rated_segments:,} of the {figures.segments:,} segments. With the "
        f"scores of {metrics} for the rest, the {count(figures.ratings, 'rating')} are worth about "
        f"{figures.worth:,}."
    )
    yield f"With that help: {figures.conclusion}"
    if is_untypical:
        yield (
            "By the metrics, the rated segments are no random sample of the test set, so these "
            "estimates may be off by more than their intervals say."
        )


def _tables(figures: WithMetrics, rating_set: RatingSet) -> list[Part]:
    protocol = rating_set.protocol
    name = f"{protocol.score_name} {'↑' if protocol.higher_is_better else '↓'}"
    columns = {
        "name": Column("System"),
        "estimate": Column(f"Metric-assisted {name}", "number"),
        "range": Column("Comparison interval", "number", is_range=True),
        "ratings_alone": Column("From the ratings alone", "number"),
    }
    note = (
        "On the raters’ scale, for the whole test set. A metric only tells whether a system drew "
        "easy or hard segments, so its liking for a system changes nothing. Where two intervals do "
        "not overlap, the difference holds on this test set."
    )
    rows = [vars(s) | {"range": interval(s.low, s.high)} for s in figures.systems]
    systems = table_of("with-metrics", "Systems, with the metrics’ help", columns, rows, note)
    if not figures.pairs:
        return [systems]
    columns = {
        "a": Column("System A"),
        "b": Column("System B"),
        "ahead": Column("Ahead"),
        "here": Column("On this test set"),
        "new": Column("For new documents"),
        "difference": Column("A − B", "number"),
        "range": Column("95% interval", "number", is_range=True),
        "p_holm": Column("p", "p"),
    }
    note = (
        "The interval and p are for new documents, and allow for the number of pairs. Decide "
        "beforehand whether you report these or the main verdicts: taking the better of the two "
        "finds more false winners."
    )
    rows = [
        vars(pair)
        | {"here": _ANSWERS[pair.on_this_test_set], "new": _ANSWERS[pair.confirmed]}
        | {"range": interval(pair.low, pair.high)}
        for pair in figures.pairs
    ]
    title = "Pairs, with the metrics’ help"
    return [systems, of_pairs(table_of("with-metrics-pairs", title, columns, rows, note))]
