"""A file that a user gave, as text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, TypeVar

from bs4 import UnicodeDammit

from evalsite.common.errors import InputError, file_errors
from mtcore.files import limits, unread_formats
from mtcore.files.grid import Grid

T = TypeVar("T")

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class InputFile:
    name: str
    data: bytes = field(repr=False)
    encoding: str = ""  # Empty unless the user named one.
    rows: Grid | None = field(default=None, repr=False)  # Of a part of a table, in place of `data`.
    _parsed: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def open(cls, path: str | Path, encoding: str = "") -> "InputFile":
        with file_errors(path):
            limits.check_size(str(path), Path(path).stat().st_size)
            with Path(path).open("rb") as stream:
                # A pipe has no size, so the limit is checked again on what came.
                data = stream.read(-1 if Path(path).is_file() else limits.MOST_BYTES + 1)
        limits.check_size(str(path), len(data))
        return cls(str(path), data, check_encoding(encoding))

    @property
    def stem(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).stem

    @property
    def suffix(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).suffix.lower()

    @cached_property
    def is_workbook(self) -> bool:
        """True of XLSX. Any other ZIP file is refused here, since every reader asks this first."""
        if not self.data.startswith(_ZIP):
            return False
        unread_formats.check_archive(self.name, self.data)
        return True

    @cached_property
    def content(self) -> bytes:
        """The bytes, unpacked if they were gzipped."""
        if not self.data.startswith(_GZIP):
            return self.data
        try:
            # Measured first, so that a file past the limit never takes the memory.
            with gzip.open(io.BytesIO(self.data)) as stream:
                size = stream.seek(limits.most_unpacked(len(self.data)) + 1)
            limits.check_unpacked_size(self.name, len(self.data), size)
            return gzip.decompress(self.data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged gzip file.") from error

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        """The text and its encoding."""
        unread_formats.check_bytes(self.name, self.content)
        if not self.encoding:
            found = UnicodeDammit(self.content, user_encodings=["utf-8", "cp1252"])
            return found.unicode_markup or "", found.original_encoding or "utf-8"
        try:
            return self.content.decode(self.encoding).removeprefix("\ufeff"), self.encoding
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cause = f"{self.name}, line {line}: this is not valid {self.encoding}."
            raise InputError(f"{cause} Name the encoding that it has.", "encoding") from error

    @property
    def warnings(self) -> list[str]:
        """Only Unicode can be told for sure. Any other encoding that was not named is a guess."""
        if self.encoding or self.is_workbook or (guess := self._decoded[1]).startswith("utf"):
            return []
        return [
            f"{self.name} is not Unicode, and was read as {guess}. "
            "If its letters look wrong, name its encoding, such as cp1251."
        ]

    @cached_property
    def text(self) -> str:
        if self.content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
            raise InputError(f"{self.name} is empty.")
        text = self._decoded[0]
        if not text or "\0" in text:
            raise InputError(f"{self.name} is not a text file. Save it as UTF-8 text.")
        unread_formats.check_text(self.name, self.suffix, text)
        # Excel on a Mac can end lines with CR alone, and keep LF for the breaks inside cells.
        ends_with_cr = "\r\n" not in text and text.count("\r") > text.count("\n")
        return text.replace("\r", "\n") if ends_with_cr and text[-1] != "\n" else text

    @cached_property
    def head(self) -> str:
        """The start of the text, which is enough to tell its format."""
        return "" if self.is_workbook else self.text[:20_000].lstrip()

    @cached_property
    def lines(self) -> list[str]:
        # Only LF ends a line: str.splitlines also splits at U+2028, which misaligns a test set.
        lines = self.text.removesuffix("\n").split("\n")
        return [line.rstrip("\r") for line in lines]

    def each_line(self) -> Iterator[str]:
        """The same as `lines`, without holding them all."""
        return (line[0].rstrip("\r\n") for line in _LINE.finditer(self.text))

    def check_lines(self) -> None:
        limits.check_count(self.name, self.text.count("\n"), limits.MOST_ROWS, "lines")

    def parsed(self, parse: Callable[["InputFile"], T]) -> T:
        """`parse(self)`, done once however many formats ask whether the file is theirs."""
        if parse not in self._parsed:
            self._parsed[parse] = parse(self)
        return self._parsed[parse]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {'row' if self.is_workbook else 'line'} {line}: {cause}")


def check_encoding(name: str) -> str:
    try:
        if name:
            "a".encode(name)  # Unlike codecs.lookup, this refuses codecs such as zlib.
    except (LookupError, ValueError):
        raise InputError(f"“{name}” is not an encoding. Try cp1251.", "encoding") from None
    return name
