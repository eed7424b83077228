"""Failed checks in sentences, which follow any sentence that calls a system the best."""

from collections.abc import Iterator, Mapping, Sequence

from campaigns.results.wording import count, listed
from mtcore.metrics import metrics
from mtcore.metrics.checks.failures import Tallies, Tally

_MOST_NAMES = 3


def with_failures(conclusion: str, tallies: Tallies, leaders: Sequence[str]) -> str:
    """The `leaders` are always named if they fail, and of the others those that fail most."""
    sentences, opening = [conclusion], "However, "
    for key, own in tallies.items():
        sentence = _sentence(key, own, leaders)
        if any(own[name].failed for name in leaders if name in own):
            sentence, opening = opening + sentence, "Also, "
        sentences.append(sentence)
    return " ".join(filter(None, sentences))


def leaders_of(ranking: Mapping[str, float | None]) -> list[str]:
    """`ranking` has the best first."""
    best = next(iter(ranking.values()), None)
    return [name for name, score in ranking.items() if score == best and score is not None]


def _sentence(key: str, tallies: Mapping[str, Tally], leaders: Sequence[str]) -> str:
    failed = sorted((n for n in tallies if tallies[n].failed), key=lambda n: -tallies[n].failed)
    if not failed:
        return ""
    named = [name for name in dict.fromkeys(leaders) if name in failed]
    others, room = [name for name in failed if name not in named], max(_MOST_NAMES - len(named), 0)
    named += others if len(others) == room + 1 else others[:room]  # A name is shorter than a count.
    first = tallies[named[0]]
    parts = [
        f"{named[0]} fails the check of {metrics()[key].name.lower()} in {first.failed:,} of "
        f"{count(first.segments, 'segment')}",
        *_others(named[1:], tallies, first.segments),
    ]
    if rest := [tallies[name].failed for name in failed if name not in named]:
        most = f"{max(rest):,}" if min(rest) == max(rest) else f"up to {max(rest):,}"
        parts.append(f"{count(len(rest), 'other system')} in {most}")
    return f"{parts[0]}, and {parts[1]}." if len(parts) == 2 else f"{listed(parts)}."


def _others(names: Sequence[str], tallies: Mapping[str, Tally], segments: int) -> Iterator[str]:
    for name in names:
        own = tallies[name]
        total = "" if own.segments == segments else f" of {own.segments:,}"
        yield f"{name} in {own.failed:,}{total}"
