"""What a writer is given."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from campaigns.protocols.base import Protocol
from campaigns.protocols.typology import WEIGHTS, Weights
from campaigns.ratings.table import COLUMNS, Rating
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.joining import segment_ids

# Scripts may read columns by their place, so a new one goes to the end.
_FIRST_COLUMNS = COLUMNS[: COLUMNS.index("given_with_flag")]
_LAST_COLUMNS = COLUMNS[len(_FIRST_COLUMNS) :]
TABLE_HEADER = (*_FIRST_COLUMNS, "excluded", "source_lang", "target_lang", *_LAST_COLUMNS)
_SEGMENT, _FLAG = COLUMNS.index("segment"), COLUMNS.index("flagged")
_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Export:
    name: str
    protocol: Protocol
    ratings: Callable[[], Iterator[Rating]]
    excluded: Collection[str] = ()  # Raters' names.
    source_lang: str = ""
    target_lang: str = ""
    texts: Callable[[], Texts | None] = lambda: None  # The test set, if there is one.
    places: Sequence[Place] = ()  # Of its segments, which the ratings name by number.
    weights: Weights = field(default_factory=lambda: WEIGHTS)
    marks: Sequence[str] = ()  # The campaign's own.
    by_document: bool = False  # Screens that follow each other in a document were one page.

    @cached_property
    def _ids(self) -> Sequence[int | str]:
        ids = segment_ids(self.places)
        are_numbers = all(_NUMBER.fullmatch(each) for each in ids)
        return list(map(int, ids)) if are_numbers else ids

    def segment_id(self, rating: Rating) -> int | str:
        """What the segment was called when it came in, so that other files can be joined."""
        return self._ids[int(rating.segment) - 1] if self.places else rating.segment

    def table_rows(self) -> Iterator[list[object]]:
        """Every rating, under `TABLE_HEADER`."""
        first, last = attrgetter(*_FIRST_COLUMNS), attrgetter(*_LAST_COLUMNS)
        languages = self.source_lang, self.target_lang
        for rating in self.ratings():
            is_excluded = rating.rater in self.excluded
            row = [*first(rating), int(is_excluded), *languages, *last(rating)]
            row[_SEGMENT], row[_FLAG] = self.segment_id(rating), int(rating.flagged)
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
