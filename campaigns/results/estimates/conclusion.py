"""The result in a sentence. It calls a system better only where the corrected test agrees."""

from campaigns.results.figures import Pair, RatedSystem
from campaigns.results.wording import abridged, count, number, p_in_brackets


def conclusion(systems: list[RatedSystem], pairs: list[Pair]) -> str:
    if len(systems) == 1:
        score = "" if systems[0].mean is None else f", and scores {number(systems[0].mean)}"
        return f"{systems[0].name} is the only system rated{score}."
    if len(systems) == 2 and pairs:
        return _two(pairs[0])
    if not any(pair.winner or pair.verdict for pair in pairs):
        return f"{abridged(s.name for s in systems)} cannot be told apart on these ratings."
    return f"{_top(systems, pairs)} {_rest(systems, pairs)}"


def _two(pair: Pair) -> str:
    p = p_in_brackets(pair.verdict_p)
    if better := pair.verdict:
        doubt = "" if pair.winner == better else " WMT’s unpaired test does not separate them."
        return f"{better} is better than {pair.b if better == pair.a else pair.a}{p}.{doubt}"
    test = "a sign test that ignores documents" if pair.by_segment else "WMT’s rank-sum test"
    hint = f" Only {test} puts {pair.winner} ahead." if pair.winner else ""
    return f"{pair.a} and {pair.b} cannot be told apart{p}.{hint}"


def _top(systems: list[RatedSystem], pairs: list[Pair]) -> str:
    first = systems[0].name
    beaten = {pair.b for pair in pairs if pair.a == first == pair.verdict}
    close = abridged(system.name for system in systems[1:] if system.name not in beaten)
    if not close:
        return f"{first} is better than every other system."
    top = [system.name for system in systems if system.cluster == 1]
    if len(top) == 1:
        alone = f"{first} is alone in the top cluster"
        return f"{alone}, but the corrected test cannot tell it from {close}."
    is_level = not any(pair.verdict for pair in pairs if pair.a in top and pair.b in top)
    if is_level and len(top) < len(systems):
        return f"{abridged(top)} lead, and cannot be told apart."
    return f"{first} comes first, but cannot be told apart from {close}."


def _rest(systems: list[RatedSystem], pairs: list[Pair]) -> str:
    clusters = systems[-1].cluster
    differing = len([pair for pair in pairs if pair.verdict])
    if clusters == len(systems) <= 5 and differing == len(pairs):
        return f"Then come {abridged(system.name for system in systems[1:])}, in that order."
    verb = "differs" if differing == 1 else "differ"
    return (
        f"The {len(systems)} systems fall into {count(clusters, 'cluster')}, and {differing:,} of "
        f"the {count(len(pairs), 'pair')} {verb} significantly."
    )
