"""A goal's standing in the scores' own terms: the JSON that it stores, with a sentence."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from campaigns.results.figures import plain
from campaigns.results.stats.standing import Standing
from campaigns.results.wording import listed

VERSION = 1


def describe(standing: Standing, names: Sequence[str], goal: str, sign: int) -> dict[str, Any]:
    """`sign` is -1 for penalties. A pair's `lead` is positive where `a` is the better one."""
    order, unsettled = standing.order, standing.unsettled(goal)
    systems = [
        {
            "name": names[index],
            "mean": plain(sign * standing.levels[index]),
            "segments": int(standing.shared[index, index]),
            "cluster": cluster,
            "settled": not unsettled[index],
        }
        for index, cluster in zip(order, standing.clusters(), strict=True)
    ]
    return {
        "version": VERSION,
        "decided": standing.answers(goal),
        "conclusion": _conclusion(standing, names, goal),
        "systems": systems,
        "pairs": [_pair(standing, names, a, b) for a, b in combinations(order, 2)],
    }


def _pair(standing: Standing, names: Sequence[str], a: int, b: int) -> dict[str, Any]:
    winners = [names[x] for x, y in ((a, b), (b, a)) if standing.low[x, y] > 0]
    return {
        "a": names[a],
        "b": names[b],
        "segments": int(standing.shared[a, b]),
        "lead": plain(standing.difference[a, b]),
        "low": plain(standing.low[a, b]),
        "high": plain(standing.high[a, b]),
        "p": float(standing.p[a, b]),
        "winner": winners[0] if winners else None,
    }


def _conclusion(standing: Standing, names: Sequence[str], goal: str) -> str:
    order = standing.order
    leader = names[order[0]]
    contenders = [names[index] for index in order if standing.contenders[index]]
    if not standing.shared.any():
        return "There are no ratings yet."
    if len(names) == 2:
        if len(contenders) == 1:
            loser = next(name for name in names if name not in contenders)
            return f"Decided: {contenders[0]} is better than {loser}."
        return f"Still open: {listed(contenders)} cannot be told apart."
    if goal == "ranking":
        if standing.answers(goal):
            return f"Decided: the order, best first, is {listed([names[i] for i in order])}."
        pairs = len(names) * (len(names) - 1) // 2
        done = int(standing.beats.sum())
        return f"Still open: the order of {done} of the {pairs} pairs is known. {leader} leads."
    if len(contenders) == 1:
        return f"Decided: {contenders[0]} is the best system."
    rivals = [name for name in contenders if name != leader]
    others = listed(rivals) if len(rivals) <= 3 else f"any of {len(rivals)} others"
    return f"Still open: {leader} leads, but {others} could still be the best."
