"""One upload of media files, matched with the segments of one or more test sets."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.testsets.formats.base import Place
from mtcore.testsets.media.matching import files_of_segments, match_names
from mtcore.testsets.media.uploads import KNOWN_FORMATS, MediaUpload, OfferedFile, offered_files

_LISTED = 5
_BYTES_PER_ROW = 1000  # Copying so many takes no longer than reading a row of text.


@dataclass(frozen=True)
class MediaReport:
    """What matched, for the preview and the API."""

    pictures: int
    recordings: int
    videos: int
    segments: int  # That get a file.
    examples: list[tuple[int, str]]  # A segment's number, and its file.
    missing: list[str]  # Names for which there is no file.
    ambiguous: list[str]
    unused: list[str]

    @property
    def warnings(self) -> list[str]:
        kinds = (
            ("Media files that segments name, but that are not uploaded", self.missing),
            ("Names that were not matched, as they or their files differ only by folder or ending",
             self.ambiguous),
            ("Files that no segment names, and that were left out", self.unused),
        )  # fmt: skip
        return [f"{what}: {_abridged(names)}." for what, names in kinds if names]

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "examples"}


@dataclass(frozen=True)
class Delivery:
    files: dict[str, OfferedFile]  # Those that are used, by name.
    content_types: dict[str, str]
    shown: list[list[list[str]]]  # For each test set and segment, the names of its files.
    report: MediaReport


def rows_in_media(uploads: Sequence[MediaUpload]) -> int:
    """The pool's `size` for these."""
    return sum(upload.size for upload in uploads) // _BYTES_PER_ROW


@contextmanager
def delivery_of(
    uploads: Sequence[MediaUpload], testsets: Sequence[Sequence[Place]], held: Collection[str] = ()
) -> Iterator[Delivery]:
    """Its files can be read until the block ends. `held` are names that have files already."""
    names = dict.fromkeys(place.media for places in testsets for place in places if place.media)
    if uploads and not names:
        cause = "No segment names a media file."
        advice = "The test set needs a column headed media, with the files' names."
        raise InputError(f"{cause} {advice}", "media")
    with offered_files(uploads) as offered:
        files = {file.name: file for file in offered}
        types = {name: file.content_type() for name, file in files.items()}
        matches = match_names(names, [name for name in files if types[name]])
        lacking = [name for name in names if name not in matches.files]
        _refuse_unfit(lacking, [name for name in files if not types[name]])
        counts = Counter(file.name for file in offered)
        named = dict.fromkeys(file for found in matches.files.values() for file in found)
        if twice := [name for name in named if counts[name] > 1]:
            raise InputError(f"The upload has several files named {twice[0]}.", "media")
        for name in named:
            files[name].check_size(types[name])
        shown = [files_of_segments(places, matches, types) for places in testsets]
        filled = [(n, found) for each in shown for n, found in enumerate(each, 1) if found]
        for number, found in filled:
            limits.check_count(f"Segment {number}", len(found), limits.MOST_MEDIA, "media files")
        used = {name: files[name] for _, found in filled for name in found}
        kinds = Counter(types[name].partition("/")[0] for name in used)
        examples = {found[0]: number for number, found in reversed(filled)}
        report = MediaReport(
            pictures=kinds["image"],
            recordings=kinds["audio"],
            videos=kinds["video"],
            segments=len(filled),
            examples=sorted((number, name) for name, number in examples.items())[:_LISTED],
            missing=[n for n in lacking if n not in matches.ambiguous and n not in held],
            ambiguous=[name for name in names if name in matches.ambiguous],
            unused=[name for name in files if name not in named],
        )
        yield Delivery(used, types, shown, report)


def _refuse_unfit(names: Collection[str], unfit: Collection[str]) -> None:
    """Such files do no harm in an archive, unless a segment asks for one."""
    if files := next(iter(match_names(names, unfit).files.values()), None):
        cause = f"{files[0]} is no picture, audio or video that browsers can safely show."
        raise InputError(f"{cause} Save it as {KNOWN_FORMATS}.", "media")


def _abridged(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(name[-200:] for name in names[:_LISTED]) + more
