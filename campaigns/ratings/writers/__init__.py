"""One writer for each format that ratings are exported in. A writer's module defines `WRITER`."""

from functools import cache

from campaigns.protocols.base import Protocol
from campaigns.ratings.writers.base import Writer
from evalsite.common.registry import collect


@cache
def writers() -> dict[str, Writer]:
    return collect(__name__, "WRITER")


def writers_for(protocol: Protocol) -> dict[str, Writer]:
    return {key: writer for key, writer in writers().items() if writer.fits(protocol)}
