"""One file for each way of rating. A protocol's module defines `PROTOCOL`."""

from functools import cache

from campaigns.protocols.base import Protocol
from evalsite.common.registry import collect


@cache
def protocols() -> dict[str, Protocol]:
    return collect(__name__, "PROTOCOL")
