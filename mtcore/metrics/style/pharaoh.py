"""Word alignments in Pharaoh format: a line for each segment, such as `0-0 1-2 2-1`."""

import re
from collections.abc import Sequence

from evalsite.common.errors import InputError
from mtcore.metrics.base import own_signature
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.style.aligner import Links
from mtcore.metrics.style.reordering import METRIC as _REORDERING
from mtcore.metrics.style.reordering import tau_statistics

_MOST_LINKS = 5_000
_LINK = re.compile(r"([0-9]{1,6})[-p?]([0-9]{1,6})")  # `p` and `?` mark a possible link.


def reordering_from(name: str, lines: Sequence[str], segments: int) -> Measurement:
    """Reordering by the alignments in the file called `name`."""
    if len(lines) < segments or any(line.strip() for line in lines[segments:]):
        raise InputError(f"{name} has {len(lines):,} lines, but there are {segments:,} segments.")
    links = [_links(f"{name}, line {n}", line) for n, line in enumerate(lines[:segments], 1)]
    if not any(links):
        raise InputError(f"{name} holds no links.")
    return Measurement(_REORDERING, own_signature("tau:b|aligner:given"), tau_statistics(links))


def _links(place: str, line: str) -> Links:
    if len(words := line.split()) > _MOST_LINKS:
        raise InputError(f"{place} has {len(words):,} links, and the limit is {_MOST_LINKS:,}.")
    links = set()
    for word in words:
        if not (match := _LINK.fullmatch(word)):
            raise InputError(f"{place}: “{word[:30]}” is not a link such as 3-4.")
        links.add((int(match[1]), int(match[2])))
    return sorted(links)
