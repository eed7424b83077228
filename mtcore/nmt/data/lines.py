"""Text files of any size, read a line at a time."""

import gzip
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from evalsite.common.errors import InputError, file_errors

LONGEST_LINE = 1_000_000  # Characters.
_UNREADABLE = re.compile("[\0\ud800-\udfff]")


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed letters, and single plain spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_lines(stream: IO[bytes], name: str, encoding: str = "") -> Iterator[str]:
    """The lines of a buffered stream, which may be gzipped."""
    source: Any = stream
    number = 0
    try:
        if source.peek(2).startswith(b"\x1f\x8b"):
            source = gzip.GzipFile(fileobj=stream)
        # UTF-8, unless the first bytes show UTF-16 or a byte order mark.
        encoding = encoding or json.detect_encoding(source.peek(4)[:4])
        # Only LF ends a line: crawled text has stray CRs, which would misalign a corpus.
        text = io.TextIOWrapper(source, encoding, errors="surrogateescape", newline="\n")
        while line := text.readline(LONGEST_LINE + 1):
            number += 1
            if len(line) > LONGEST_LINE:
                raise InputError(f"{name}, line {number:,}: over {LONGEST_LINE:,} characters.")
            if _UNREADABLE.search(line):
                raise InputError(
                    f"{name}, line {number:,}: this is not {encoding} text. "
                    "Save the file as UTF-8, or name its encoding, such as cp1252."
                )
            yield line.removeprefix("\ufeff").rstrip("\r\n")
    except LookupError:
        raise InputError(f"“{encoding}” is not an encoding. Try cp1252.", "encoding") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{name} cannot be read after line {number:,}: {error}.") from error


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str = ""
    label: str = ""  # What the user calls it, if that is not its path.

    def __str__(self) -> str:
        return self.label or str(self.path)

    def __iter__(self) -> Iterator[str]:
        with file_errors(self), self.path.open("rb") as stream:
            yield from map(tidy, read_lines(stream, str(self), self.encoding))
