"""The verdicts in sentences: what holds, and how it was found."""

from collections.abc import Sequence
from itertools import takewhile
from math import comb

from campaigns.protocols.base import Protocol
from campaigns.results.figures import Pair, RatedSystem, by_adjusted
from campaigns.results.stats.model import Model
from campaigns.results.wording import abridged, number, p_in_brackets

_BOTH = ", on this test set and on new documents like these"


def conclusion(
    systems: Sequence[RatedSystem], pairs: Sequence[Pair], sign: int, has_documents: bool
) -> str:
    """Without documents every segment stands for itself, and the two claims are nearly one."""
    if len(systems) == 1:
        score = "" if systems[0].mean is None else f", and scores {number(systems[0].mean)}"
        return f"{systems[0].name} is the only system rated{score}."
    by_score = by_adjusted(systems, sign)
    names = [system.name for system in by_score if system.adjusted is not None]
    apart = abridged(system.name for system in by_score[len(names) :])
    if not names:
        return f"{apart} cannot be compared on these ratings."
    compared = [pair for pair in pairs if pair.a in names and pair.b in names]
    if len(names) == 2:
        text = _two(compared[0], has_documents)
    elif claims := [pair for pair in compared if _is_claimed(pair, has_documents)]:
        others = abridged(names[1:]) if apart else "every other system"
        text = f"{_top(names, claims, others, has_documents)} {_rest(names, claims, has_documents)}"
    else:
        text = f"{abridged(names)} cannot be told apart on these ratings."
    return f"{text} {apart} cannot be compared with them." if apart else text


def _is_claimed(pair: Pair, has_documents: bool) -> bool:
    return bool(pair.on_this_test_set if has_documents else pair.confirmed)


def _two(pair: Pair, has_documents: bool) -> str:
    if not _is_claimed(pair, has_documents):
        p = pair.test_set_p if pair.p_holm is None else pair.p_holm
        return f"{pair.a} and {pair.b} cannot be told apart{p_in_brackets(p)}."
    better = f"{pair.ahead} is better than {pair.behind}"
    if pair.confirmed:
        return f"{better}{_BOTH if has_documents else ''}{p_in_brackets(pair.p_holm)}."
    return (
        f"On this test set, {better}{p_in_brackets(pair.test_set_p)}. That is not confirmed for "
        f"new documents like these{p_in_brackets(pair.p_holm)}."
    )


def _top(names: list[str], claims: list[Pair], others: str, has_documents: bool) -> str:
    first, where = names[0], " on this test set" if has_documents else ""
    losers = {pair.behind for pair in claims}
    if len(leaders := list(takewhile(lambda name: name not in losers, names))) > 1:
        return f"{abridged(leaders)} lead{where}, and cannot be told apart."
    beaten = {pair.behind: pair for pair in claims if pair.ahead == first}
    if close := abridged(name for name in names[1:] if name not in beaten):
        return f"{first} leads{where}, but cannot be told apart from {close}."
    if unconfirmed := abridged(name for name in names[1:] if not beaten[name].confirmed):
        return (
            f"On this test set, {first} is better than {others}. For new documents like these, it "
            f"cannot be told apart from {unconfirmed}."
        )
    return f"{first} is better than {others}{_BOTH if has_documents else ''}."


def _rest(names: list[str], claims: list[Pair], has_documents: bool) -> str:
    pairs, confirmed = comb(len(names), 2), len([pair for pair in claims if pair.confirmed])
    if confirmed == pairs and len(names) <= 5:
        return f"Then come {abridged(names[1:])}, in that order."
    text = f"Of the {pairs:,} pairs, {len(claims):,} {'differs' if len(claims) == 1 else 'differ'}"
    if len(claims) == pairs:
        text = f"All {pairs:,} pairs differ"
    if confirmed == len(claims):
        return f"{text} significantly{', also for new documents' if has_documents else ''}."
    some = f"{confirmed or 'none'} of these {'are' if confirmed > 1 else 'is'}"
    if len(claims) == 1:
        some = "that is not"
    return f"{text} on this test set, and {some} confirmed for new documents."


def model_methods(model: Model, protocol: Protocol, systems: int, is_contrastive: bool) -> str:
    scores = "the ranks within each screen" if protocol.gives_ranks else "the raw scores"
    terms = "system and screen" if is_contrastive else "system, segment and rater"
    text = f"Verdicts come from a linear model of {scores}, with fixed terms for {terms}"
    if model.documents > 1:
        text += (
            ", and a random term for each system on each document. A difference holds on this "
            "test set by a two-sided t-test against the noise within documents, and is confirmed "
            "for new documents by one against the variation between the "
            f"{model.documents:,} documents (Hartung and Knapp 2001)"
        )
    else:
        text += ". Differences were tested by two-sided t-tests that take segments as independent"
    text += f", at p < 0.05{' with Holm’s correction' if systems > 2 else ''}."
    if is_contrastive:
        text += (
            " A screen’s term takes up its segment, its rater and the contrast with its other "
            "translations, so systems were compared only within screens."
        )
    return text
