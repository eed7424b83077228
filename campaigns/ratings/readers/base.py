"""What a reader of ratings is given, and adds to."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

from campaigns.protocols import protocols
from campaigns.protocols.base import Protocol
from campaigns.protocols.marking import MOST_PER_SCREEN
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from campaigns.protocols.typology import Weights
from campaigns.ratings.readers.unused_columns import UnusedColumns
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.column_roles import TableColumn
from mtcore.files.input_file import InputFile
from mtcore.files.tables import InputTable
from mtcore.testsets.formats.appraise_batches import BatchItem
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.pearmut import SegmentNames

LONGEST_NAME = 120

Fail = Callable[[str], InputError]
"""Makes the error for a cause, with the file and the place."""


@lru_cache(maxsize=256)
def is_part_named(part: str, name: str) -> bool:
    """Appraise's eng-hin is also en-hi."""
    sides = part.split("-")
    tags = "-".join(map(tag_or_blank, sides)) if len(sides) == 2 else part
    return name.lower() in (part.lower(), tags.lower())


@dataclass(frozen=True)
class Outline:
    """How the files were laid out, and what a user could choose otherwise."""

    columns: dict[str, list[TableColumn]]  # By the file's name.
    role_labels: dict[str, str]
    parts: list[str]

    def listed_columns(self) -> list[dict[str, str | None]]:
        """As JSON gives them. A column that was not used has no role."""
        return [
            {"file": name, "heading": column.heading, "role": column.role or None}
            for name, columns in self.columns.items()
            for column in columns
        ]


class ReadingError(InputError):
    outline: Outline


@dataclass
class Reading:
    """The ratings read so far, and what is known about them."""

    protocol: Protocol
    scale: Scale
    scale_is_given: bool
    weights: Weights
    part: str
    choices: Mapping[str, str] = field(default_factory=dict)  # The user's roles, by heading.
    choices_found: set[str] = field(default_factory=set)
    columns: dict[str, dict[str, TableColumn]] = field(default_factory=dict)
    role_labels: dict[str, str] = field(default_factory=dict)  # Those that the readers know.
    unused: UnusedColumns = field(default_factory=UnusedColumns)
    file_count: int = 1
    stems: Counter[str] = field(default_factory=Counter)  # The files' names, which can name raters.
    ratings: list[Rating] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    formats: list[tuple[str, str]] = field(default_factory=list)  # Each file's name and format.
    parts: dict[str, None] = field(default_factory=dict)  # All that the files hold, chosen or not.
    excluded: set[str] = field(default_factory=set)  # Raters whom our own export marks so.
    source_lang: str = ""
    target_lang: str = ""
    pairs_read: int = 0  # Language pairs or other parts, of which only one may be read.
    is_standardised: bool = False  # The scores are z-scores.
    off_the_scale: str = ""  # The message about the first such score.
    batches: list[list[BatchItem]] = field(default_factory=list)  # For Appraise's scores.
    lacks_batches: bool = False  # Without them, some of Appraise's items cannot be placed.
    lines: int = 0  # For each system, in a file whose segments are only its lines.
    people: dict[str, str] = field(default_factory=dict)  # Whose each login is.
    pearmut_segments: SegmentNames = field(default_factory=SegmentNames)  # Shared by all its files.
    _left_out: Counter[str] = field(default_factory=Counter)
    _doubts: dict[str, tuple[str, int]] = field(default_factory=dict)
    _texts: dict[str, str] = field(default_factory=dict)
    _screens: int = 0

    @property
    def settings(self) -> ScreenSettings:
        """The protocol's defaults, with the scale and the weights that were read by."""
        usual = self.protocol.default_settings()
        weights = {"weights": dict(self.weights)} if self.protocol.weighs_errors else {}
        options = usual.options | weights
        if self.protocol.marks_errors:
            options["per_screen"] = min(_most_columns(self.ratings), MOST_PER_SCREEN)
        return replace(usual, scale=self.scale, options=options)

    def show_columns(self, file: InputFile, columns: Iterable[TableColumn]) -> None:
        """Say how a file's columns are read. Its sheets share those with the same heading."""
        self.columns.setdefault(file.name, {}).update({each.heading: each for each in columns})

    def show_fixed_columns(self, table: InputTable, unused: Collection[str]) -> None:
        """For a file without a header, where the format says what each column is."""
        samples = next(table.grid.rows_from(table.start))[1]
        shown = (
            TableColumn(f"column {number}", "" if name in unused else name, sample, key="")
            for number, (name, sample) in enumerate(zip(table.header, samples, strict=False), 1)
        )
        self.show_columns(table.file, shown)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Let a refusal say how the files were read up to it, since the way out is often there."""
        try:
            yield
        except InputError as error:
            refusal = ReadingError(str(error), error.field)
            refusal.outline = self.outline
            raise refusal from error

    @property
    def outline(self) -> Outline:
        columns = {name: list(found.values()) for name, found in self.columns.items()}
        return Outline(columns, self.role_labels, list(self.parts))

    def add(self, rating: Rating, fail: Fail) -> None:
        rating.rater = self.people.get(rating.rater, rating.rater)
        for what, name in (("rater", rating.rater), ("system", rating.system)):
            if not 0 < len(name) <= LONGEST_NAME or "\n" in name:
                raise fail(f"a {what}'s name is one line of 1 to {LONGEST_NAME} characters.")
        if not (rating.rater + rating.system).isascii():  # A Mac may spell é as e and ´.
            rating.rater = self.shared(unicodedata.normalize("NFC", rating.rater))
            rating.system = self.shared(unicodedata.normalize("NFC", rating.system))
        longest = max(len(rating.source), len(rating.reference), len(rating.target))
        if longest > limits.MOST_CHARACTERS:
            raise fail(f"a text is longer than the limit of {limits.MOST_CHARACTERS:,} characters.")
        if rating.score is not None and rating.kind != "document":
            self._check_score(rating.score, fail)
        self.ratings.append(rating)

    def add_shared_output(self, rating: Rating, fail: Fail) -> None:
        """WMT showed identical outputs once, and names their systems as A+B."""
        systems = rating.system.split("+")
        for system in systems if all(systems) else [rating.system]:
            self.add(replace(rating, system=self.shared(system)), fail)

    def _check_score(self, score: float, fail: Fail) -> None:
        if self.protocol.gives_ranks and score < 1:
            raise fail(f"the rank is {score:g}, but ranks count from 1, which is the best.")
        if self.protocol.has_scale and score not in self.scale:
            cause = f"the score {score:g} is off the scale {self.scale}."
            if self.scale_is_given:
                raise fail(cause)
            self.off_the_scale = self.off_the_scale or str(fail(cause))

    def shared(self, text: str) -> str:
        """One copy of a text that many rows repeat."""
        return self._texts.setdefault(text, text)

    def new_screen(self) -> int:
        self._screens += 1
        return self._screens

    def require(self, file: InputFile, what: str, fits: Callable[[Protocol], bool]) -> None:
        if not fits(self.protocol):
            choices = " or ".join(key for key, protocol in protocols().items() if fits(protocol))
            raise InputError(f"{file.name} holds {what}. Choose the protocol {choices}.")

    def wants_pair(self, source: str, target: str, group: str = "") -> bool:
        """Whether a row in these languages, and in this group of rows, is of the chosen part."""
        languages = [side.lower() for side in (source, target) if side[:1].isalpha()]
        pair = "" if set(languages) == {"und"} else "-".join(languages)
        name = f"{pair} {group}".strip()
        wanted = not (self.part and name) or is_part_named(name, self.part)
        if name and name not in self.parts:
            self.parts[name] = None
            if wanted:
                self.pairs_read += 1
                self.source_lang = tag_or_blank(source[:35]) if pair and target else ""
                self.target_lang = tag_or_blank(target[:35]) if pair else ""
        return wanted

    def leave_out(self, what: str, count: int = 1) -> None:
        self._left_out[what] += count

    def doubt(self, cause: str, fail: Fail) -> None:
        """Warn once of something that may recur on many lines."""
        first, count = self._doubts.get(cause) or (str(fail(cause)), 0)
        self._doubts[cause] = first, count + 1

    def close(self) -> None:
        """Turn the counts into warnings, and drop what only the readers needed."""
        for first, count in self._doubts.values():
            self.warnings.append(first + (f" It occurs {count:,} times." if count > 1 else ""))
        if counts := [f"{what} ({count:,})" for what, count in self._left_out.items() if count]:
            self.warnings.append(f"Left out: {', '.join(counts)}.")
        self._texts.clear()
        self.unused = UnusedColumns()
        self.batches, self.pearmut_segments = [], SegmentNames()


def _most_columns(ratings: Iterable[Rating]) -> int:
    shown = {(r.rater, r.segment, r.item, r.position) for r in ratings if r.position and r.item}
    return max(Counter(column[:3] for column in shown).values(), default=1)


@dataclass(frozen=True)
class Reader:
    key: str
    name: str
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile, Reading], None]
    order: int = 50  # In which readers are asked whether a file is theirs.
    turn: int = 1  # Files that others need are read earlier, and those that need others later.
    # For a format that must know the parts of all the files before it reads the first.
    parts: Callable[[InputFile], list[str]] | None = None
