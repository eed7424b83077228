"""Finds the segment and the system that each score belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.scoring.score_files.base import Series
from mtcore.scoring.score_files.names import spelling, split_off_system
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.joining import Address, differing_parts, join, same_words, segment_ids

Indices = Sequence[int | None]
"""For each row the index of its segment, or `None` if it is of a larger set than the test set."""


class Placer:
    def __init__(self, texts: Texts, testset: str, warnings: list[str]) -> None:
        self.texts, self.testset, self.warnings = texts, testset, warnings
        self.systems = texts.references | texts.outputs
        self.size = len(texts.places)
        self.ids = segment_ids(texts.places)
        self._joined: dict[tuple[InputFile, tuple[Address, ...]], dict[Address, int]] = {}
        # Own ids other than 1, 2, 3 suggest that the segments were taken from a larger set.
        self._may_be_part = set(self.ids) != {str(n) for n in range(1, self.size + 1)}

    def named_system(self, series: Series) -> str:
        """The system whose name or output file the scores carry, if the test set has it."""
        if not series.system_is_path:
            return spelling(series.system, self.systems)
        stem = PurePosixPath(series.system.replace("\\", "/")).stem
        return (
            spelling(stem, self.systems) or split_off_system(series.system, self.texts.outputs)[0]
        )

    def by_key(self, all_series: list[Series]) -> list[Indices]:
        """For one file's rows with ids or line numbers. They are all counted in one way."""
        file = all_series[0].file
        addresses = dict.fromkeys(row.address for series in all_series for row in series.rows)
        # A file with the canary's 0 ends at the last id. One without it may count from 0 too.
        lines = {str(line) for line in range(self.size)}
        if self.texts.had_canary and {address.id for address in addresses} != lines:
            addresses = {address: None for address in addresses if address.id != "0"}
        is_line = all_series[0].keyed_by == "line"
        is_checked = all(address.source for address in addresses)
        # Lines that are counted from 0 would fit a part's ids too, each beside its segment.
        from_zero = "0" not in self.ids and any(address.id == "0" for address in addresses)
        may_exceed = not is_line and (is_checked or (self._may_be_part and not from_zero))
        found = self._join(file, tuple(addresses), by_line=is_line, may_exceed=may_exceed)
        return [[found.get(row.address) for row in series.rows] for series in all_series]

    def by_order(self, series: Series) -> Indices:
        """For rows without ids."""
        count = len(series.rows)
        if count == self.size + 1 and self.texts.had_canary:
            return [None, *self.by_order(replace(series, rows=series.rows[1:]))]
        addresses = tuple(replace(r.address, id=str(n)) for n, r in enumerate(series.rows, 1))
        has_sources = any(address.source for address in addresses)
        if has_sources or (count == self.size and any(a.document for a in addresses)):
            is_larger = count > self.size
            found = self._join(series.file, addresses, by_line=not is_larger, may_exceed=is_larger)
            return [found.get(address) for address in addresses]
        if count == self.size:
            return range(count)
        if count > self.size and (lines := self._as_lines(count)):
            self.warnings.append(
                f"{series.file.name} scores {count:,} segments. The ids of {self.testset}'s "
                f"{self.size:,} were taken as their line numbers."
            )
            return [lines.get(line) for line in range(count)]
        whose = f" for {series.system}" if series.system else ""
        raise InputError(f"{series.file.name} has {count:,} scores{whose}, not {self.size:,}.")

    def _as_lines(self, count: int) -> dict[int, int]:
        """Each segment by its line in a whole set of `count`, from 0, if its id can be that."""
        if not self._may_be_part or not all(key.isdecimal() and len(key) < 10 for key in self.ids):
            return {}
        numbers = [int(key) for key in self.ids]
        first = 0 if self.texts.had_canary or 0 in numbers else 1
        lines = {number - first: index for index, number in enumerate(numbers)}
        is_whole = max(lines) == self.size - 1  # Its ids leave no gap, so the file is too long.
        return {} if is_whole or max(lines) >= count else lines

    def _join(
        self, file: InputFile, addresses: tuple[Address, ...], *, by_line: bool, may_exceed: bool
    ) -> dict[Address, int]:
        if (file, addresses) not in self._joined:
            texts = self.texts
            if by_line:
                texts = replace(texts, places=[replace(place, id="") for place in texts.places])
            found = join(addresses, texts, file.name, self.testset, may_exceed=may_exceed)
            self.warnings += found.warnings
            if strays := [address for address in addresses if address not in found.indices]:
                self.warnings.append(
                    f"Segments of {file.name} that {self.testset} lacks, and which were left out: "
                    f"{len(strays):,}. The first is {strays[0]}."
                )
            self._joined[file, addresses] = found.indices
        return self._joined[file, addresses]

    def systems_with(self, series: Series, indices: Indices) -> list[str]:
        """The systems whose output is the text that was scored, if the file gives that."""
        scored = [(r.translation, i) for r, i in zip(series.rows, indices, strict=True)]
        given = [(text.split(), index) for text, index in scored if text and index is not None]
        return [
            system
            for system, column in self.systems.items()
            if any(self._knows(column[index]) for _, index in given)
            and all(
                (column[index] or "").split() == words
                for words, index in given
                if self._knows(column[index])
            )
        ]

    def _knows(self, text: str | None) -> bool:
        """Beside ratings there is no source, and only the rated translations are known."""
        return text is not None or self.texts.source is not None

    def check_translations(self, series: Series, indices: Indices, system: str) -> None:
        column = self.systems[system]
        for row, index in zip(series.rows, indices, strict=True):
            if index is None or not row.translation or not self._knows(column[index]):
                continue
            if not same_words(row.translation, ours := column[index] or ""):
                scored, held = differing_parts(row.translation, ours)
                raise InputError(
                    f"{series.file.name} scores “{scored}”, but {system} has “{held}” "
                    f"for segment {self.ids[index]}."
                )
