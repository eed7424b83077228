"""Who leads under a metric, in sentences. They claim only what the pairs' verdicts do."""

from collections.abc import Mapping, Sequence

import numpy as np

from campaigns.results.wording import abridged, count, number, p_in_brackets
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import ComparedPair
from mtcore.metrics.ranking import on_same_segments

_MOST_NAMES = 4


def conclusion(
    measured: Mapping[str, Measurement],
    adjusted: Mapping[str, float | None],
    pairs: Sequence[ComparedPair],
    segments: np.ndarray,
) -> str:
    """`adjusted` is the ranking that `adjusted_scores` gives on these segments."""
    if not adjusted:
        return ""
    scores = {name: score for name, score in adjusted.items() if score is not None}
    apart = abridged([name for name in adjusted if name not in scores], _MOST_NAMES)
    if not scores:
        return f"{apart} have too few scored segments in common to be compared."
    first, *others = scores
    metric = measured[first].metric
    if not others:
        return f"{first} has a {_noun(metric)} of {number(scores[first], metric.digits)}."
    own = {
        pair.b if pair.a == first else pair.a: pair for pair in pairs if first in (pair.a, pair.b)
    }
    tested = {name: own[name] for name in others if name in own and own[name].p is not None}
    opening = _opening(metric, scores, on_same_segments(measured, segments))
    if metric.is_style:
        sentences = [f"{opening}.", _close_in_style(first, tested)]
    else:
        everyone = len(tested) == len(adjusted) - 1 > 1
        sentences = [_lead(opening, first, tested, everyone)]
        if untested := abridged([name for name in others if name not in tested], _MOST_NAMES):
            sentences.append(f"There are too few segment scores to test its lead over {untested}.")
    if apart:
        sentences.append(f"Too few segments are shared to compare them with {apart}.")
    return " ".join(filter(None, sentences))


def _noun(metric: Metric) -> str:
    if metric.sends_texts:
        return f"score from the {metric.name}"
    return f"pass rate for {metric.name.lower()}" if metric.is_check else metric.name


def _opening(metric: Metric, scores: Mapping[str, float], is_even: bool) -> str:
    """Scores of different segments are left out, as they would invite a false comparison."""
    first, *_, last = scores
    best, worst = (number(scores[name], metric.digits) for name in (first, last))
    shared = "on the segments that the systems share"
    if not metric.is_style:
        leads = f"{first} has the best {_noun(metric)}"
        return f"{leads}, {best}" if is_even else f"{leads} {shared}"
    top, bottom = ("highest", "lowest") if metric.higher_is_better else ("lowest", "highest")
    if is_even:
        return f"{metric.name} is {top} for {first} ({best}) and {bottom} for {last} ({worst})"
    return f"{metric.name} is {top} for {first} and {bottom} for {last} {shared}"


def _lead(opening: str, first: str, tested: Mapping[str, ComparedPair], everyone: bool) -> str:
    """`tested` has the first system's pairs, by the other system."""
    if not tested:
        return f"{opening}."
    decided = {name: pair for name, pair in tested.items() if pair.on_this_test_set}
    if better := [name for name, pair in decided.items() if pair.ahead != first]:
        names = abridged(better, _MOST_NAMES)
        return f"{opening}, but by the scores of the segments that both have, it is behind {names}."
    if close := [name for name in tested if name not in decided]:
        p = p_in_brackets(tested[close[0]].test_set_p) if len(close) == 1 else ""
        text = f"{opening}, but cannot be told apart from {abridged(close, _MOST_NAMES)}{p}."
        if here := abridged((n for n, pair in decided.items() if not pair.confirmed), _MOST_NAMES):
            text += f" Its lead over {here} holds on this test set, but is not confirmed for new "
            text += "documents like these."
        return text
    behind = "every other system" if everyone else abridged(tested, _MOST_NAMES)
    documents = [pair.documents for pair in tested.values() if pair.documents]
    if unconfirmed := [name for name, pair in tested.items() if not pair.confirmed]:
        here = f"{opening}, and is better than {behind} on this test set."
        return f"{here} {_obstacle(unconfirmed, tested)}"
    both = ": it is better on this test set and on new documents like these" if documents else ""
    p = p_in_brackets(next(iter(tested.values())).p_holm) if len(tested) == 1 else ""
    return f"{opening}, and is significantly ahead of {behind}{both}{p}."


def _obstacle(unconfirmed: list[str], tested: Mapping[str, ComparedPair]) -> str:
    documents = max(tested[name].documents or 0 for name in unconfirmed)
    names = abridged(unconfirmed, _MOST_NAMES)
    text = f"For new documents like these, it cannot be told apart from {names}."
    if not documents:
        return text
    return (
        f"{text} The scores come from {count(documents, 'document')}, and a system can be lucky on "
        "one. To find out, add further documents, even short ones."
    )


def _close_in_style(first: str, tested: Mapping[str, ComparedPair]) -> str:
    close = [name for name, pair in tested.items() if not pair.confirmed]
    if not close:
        return ""
    sentence = f"{first} cannot be told apart from {abridged(close, _MOST_NAMES)}."
    if any(tested[name].on_this_test_set for name in close):
        return f"For new documents like these, {sentence}"
    return sentence
