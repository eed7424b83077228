"""Gathers texts that come a segment or a translation at a time."""

import re
from collections.abc import Hashable

from mtcore.files import limits
from mtcore.testsets.formats.base import Column, Place, Texts

_REFERENCE = re.compile(r"(?:ref|reference|human)(?:[\W_].*|[a-z]?\d*)", re.I)


def names_a_reference(name: str) -> bool:
    """True for the likes of ref, refA, reference_2 and human."""
    return bool(_REFERENCE.fullmatch(name))


class Collector:
    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._segments: dict[Hashable, tuple[Place, str]] = {}
        self._columns: dict[tuple[bool, str], dict[Hashable, str]] = {}
        self._conflicts: set[str] = set()

    def __len__(self) -> int:
        return len(self._segments)

    def segment(self, key: Hashable, place: Place, source: str) -> None:
        """The first text for a key stands."""
        self._segments.setdefault(key, (place, source))
        limits.check_shape(self._file_name, len(self._segments), len(self._columns))

    def translation(self, key: Hashable, name: str, text: str, *, is_reference: bool) -> None:
        if (is_reference, name) not in self._columns:
            limits.check_shape(self._file_name, len(self._segments), len(self._columns) + 1)
        column = self._columns.setdefault((is_reference, name), {})
        if column.setdefault(key, text).strip() != text.strip():
            self._conflicts.add(name)

    def texts(self, source_lang: str = "", target_lang: str = "") -> Texts:
        texts = Texts(
            [place for place, _ in self._segments.values()],
            [source for _, source in self._segments.values()],
            source_lang=source_lang,
            target_lang=target_lang,
        )
        for (is_reference, name), found in self._columns.items():
            column: Column = [found.get(key) for key in self._segments]
            (texts.references if is_reference else texts.outputs)[name] = column
        if self._conflicts:
            names = ", ".join(sorted(self._conflicts)[:20])
            texts.warnings.append(
                f"{self._file_name} has several texts for one segment of {names}. The first counts."
            )
        return texts
