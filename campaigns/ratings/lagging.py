"""Keeps a system's earlier ratings in proportion to those of its new texts.

A new version has the ratings of its unchanged texts at once, and those of its changed ones only as
raters get to them. If all counted, it would look more like the old version than it is, for good if
a rater drops out. So each part of its texts counts only as far as the least rated part has come.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from campaigns.ratings.table import Rating

OutputKey = tuple[str, int]
"""A system's name and a segment's number."""

_EARLIEST = 0  # In place of a round, for outputs that were rated as early as any on their segment.
_TOLERATED = 0.05  # Of the outputs that set a system apart, these may be unrated.


def counted_shares(
    ratings: Iterable[Rating], planned: Mapping[OutputKey, int], excluded: Collection[str]
) -> dict[OutputKey, float]:
    """For the rated outputs of which only a share may count.

    `planned` gives each output's round, counted from 1 after the reused ones.
    """
    rated: dict[OutputKey, int] = {}  # The first round with a rating that counts.
    texts: dict[OutputKey, int] = {}
    due: dict[OutputKey, int] = {}
    flagged, reused_rounds = set(), 0
    for rating in ratings:
        if rating.kind != "system":
            continue
        output, round_number = (rating.system, int(rating.segment)), rating.rating_round or 1
        if rating.reused_from:
            reused_rounds = max(reused_rounds, round_number)
        if rating.rater in excluded:
            due.setdefault(output, round_number)
        elif rating.score is None:
            flagged.add(output)
        else:
            rated[output] = min(round_number, rated.get(output, round_number))
            texts[output] = hash(rating.target)
    due |= {output: reused_rounds + number for output, number in planned.items()}
    unrated = {o: number for o, number in due.items() if o not in rated and o not in flagged}

    first_round: dict[int, int] = {}
    for (_, segment), round_number in rated.items():
        first_round[segment] = min(round_number, first_round.get(segment, round_number))

    def part_of(segment: int, round_number: int) -> int:
        return round_number if round_number > first_round.get(segment, round_number) else _EARLIEST

    sharing = Counter((segment, text) for (_, segment), text in texts.items())
    parts: dict[str, _Parts] = defaultdict(_Parts)
    for (system, segment), round_number in rated.items():
        part = part_of(segment, round_number)
        parts[system].rated[part].append(segment)
        if part == _EARLIEST and sharing[segment, texts[system, segment]] == 1:
            parts[system].early_and_unique += 1
    for (system, segment), round_number in unrated.items():
        if (part := part_of(segment, round_number)) != _EARLIEST:
            parts[system].unrated[part] += 1
    return {
        (system, segment): share
        for system, own in parts.items()
        for segment, share in own.counted_shares().items()
    }


class _Parts:
    """One system's outputs, by the round that brought their texts."""

    def __init__(self) -> None:
        self.rated: dict[int, list[int]] = defaultdict(list)  # Segments.
        self.unrated: Counter[int] = Counter()
        self.early_and_unique = 0

    def counted_shares(self) -> dict[int, float]:
        """By segment."""
        sizes = Counter({part: len(segments) for part, segments in self.rated.items()})
        sizes += self.unrated
        done = {part: 1 - self.unrated[part] / size for part, size in sizes.items()}
        least = 1.0
        for part, missing in self.unrated.items():
            since = sum(size for other, size in sizes.items() if other >= part)
            if missing > _TOLERATED * (since + self.early_and_unique):
                least = min(least, done[part])
        return {
            segment: least / done[part]
            for part, segments in self.rated.items()
            if done[part] > least
            for segment in segments
        }
