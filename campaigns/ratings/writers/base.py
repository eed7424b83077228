"""What a writer is given."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from operator import attrgetter

from campaigns.protocols.base import Protocol
from campaigns.ratings.table import COLUMNS, Rating
from mtcore.testsets.formats.base import Texts

TABLE_HEADER = (*COLUMNS, "excluded")
_FLAG = COLUMNS.index("flagged")


@dataclass(frozen=True)
class Export:
    name: str
    protocol: Protocol
    ratings: Callable[[], Iterator[Rating]]
    excluded: Collection[str] = ()  # Raters' names.
    source_lang: str = ""
    target_lang: str = ""
    texts: Callable[[], Texts | None] = lambda: None  # The test set, if there is one.

    def table_rows(self) -> Iterator[list[object]]:
        """Every rating, under `TABLE_HEADER`."""
        cells = attrgetter(*COLUMNS)
        for rating in self.ratings():
            row = [*cells(rating), int(rating.rater in self.excluded)]
            row[_FLAG] = int(rating.flagged)
            yield [int(c) if type(c) is float and c.is_integer() else c for c in row]

    def counted(self) -> Iterator[Rating]:
        """For formats that cannot say that an item was flagged or a rater excluded."""
        return (r for r in self.ratings() if r.score is not None and r.rater not in self.excluded)


@dataclass(frozen=True)
class Writer:
    key: str  # The end of the file's name and of its address.
    name: str
    summary: str
    content_type: str
    write: Callable[[Export], Iterator[bytes]]
    order: int
    fits: Callable[[Protocol], bool] = lambda protocol: True  # Whose ratings it can hold.
