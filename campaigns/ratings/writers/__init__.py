"""One writer for each format that ratings are exported in. A writer's module defines `WRITER`."""

from functools import cache

from campaigns.ratings.writers.base import Writer
from evalsite.common.registry import collect


@cache
def writers() -> dict[str, Writer]:
    return collect(__name__, "WRITER")


def writers_for(protocol_key: str) -> dict[str, Writer]:
    return {
        key: writer
        for key, writer in writers().items()
        if not writer.protocols or protocol_key in writer.protocols
    }
