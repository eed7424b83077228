"""What a reader returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from evalsite.common.errors import InputError
from evalsite.common.languages import as_usually_named, language_tag
from mtcore.files.column_roles import TableColumn
from mtcore.files.input_file import InputFile

Column = list[str | None]
"""One text for each segment, with `None` where there is none."""
TEST_SUITE = "testsuite:"
"""Starts the domain of a test suite's segments, which is all that is stored of it."""


@dataclass(frozen=True)
class Place:
    """Where a segment comes from. `id` is its file's, and may recur in another document."""

    document: str = ""
    id: str = ""
    origlang: str = ""
    domain: str = ""
    note: str = ""  # Context or instructions for the rater.
    media: str = ""  # The name of a picture, a recording or a video.

    @property
    def in_test_suite(self) -> bool:
        """Whether it is one of the challenge sentences that WMT adds to a test set."""
        return self.domain.startswith(TEST_SUITE)


@dataclass(frozen=True)
class Choices:
    """What the user said about a file. Whatever is blank is read from the file."""

    source_lang: str = ""
    target_lang: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)  # By a column's heading or number.
    has_header: bool | None = None
    is_output: bool = False  # The file was given as a system's output.
    is_reference: bool = False

    @property
    def is_translation(self) -> bool:
        return self.is_output or self.is_reference


@dataclass(frozen=True)
class Mark:
    """A stretch that a table marked with <v>, in code points with the end excluded."""

    side: str
    start: int
    end: int
    text: str


@dataclass
class Texts:
    """The aligned texts in one file, or in a whole test set."""

    places: list[Place]
    source: list[str] | None = None
    references: dict[str, Column] = field(default_factory=dict)
    outputs: dict[str, Column] = field(default_factory=dict)
    source_lang: str = ""
    target_lang: str = ""
    warnings: list[str] = field(default_factory=list)
    format_name: str = ""
    had_canary: bool = False  # Its files start with a line that is no segment.
    is_running_text: bool = False  # Each line follows the last, even where no document is named.
    has_private_notes: bool = False  # They may be colleagues' remarks, so raters do not get them.
    # How a table was read, for the preview.
    columns: list[TableColumn] = field(default_factory=list)
    has_header: bool = False
    marks: dict[int, list[Mark]] = field(default_factory=dict)  # By the segment's index.


class TableError(InputError):
    """A refusal that comes with the table's columns, since a role is often the way out."""

    def __init__(
        self,
        message: str,
        field: str | None = None,
        columns: Sequence[TableColumn] = (),
        has_header: bool = False,
    ) -> None:
        super().__init__(message, field)
        self.columns, self.has_header = list(columns), has_header


@dataclass(frozen=True)
class Format:
    key: str
    name: str
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile, Choices], Texts]
    order: int = 50


def tag_or_blank(label: str) -> str:
    """A file's own language label, tidied where it is a language and dropped where not."""
    try:
        return as_usually_named(language_tag(label[:100]))[:35] if label else ""
    except InputError:
        return ""
