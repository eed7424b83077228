"""Which uploaded files a segment's name for its media means.

A table and an archive seldom agree on the folders, so paths are compared from their ends. Where two
fit equally well, neither is taken: a wrong picture would be rated without anyone noticing.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import unquote

from mtcore.testsets.formats.base import Place

Parts = tuple[str, ...]

_DEEPEST = 8  # Parts of a path that are compared.
_LONGEST = 1000  # Characters of a path that are compared.
# WMT names a thread's screenshots NAME_1.png or NAME_1-anon.png, beside NAME-all-anon.png.
_IN_A_SERIES = re.compile(r"(.+)[_-](?:\d+|all)(?:-anon)?\.\w+")
_OF_THE_WHOLE = re.compile(r"[_-]all(?:-anon)?\.\w+$", re.I)

_KINDS = {
    "picture": "png jpg jpeg gif webp avif bmp tif tiff heic svg",
    "recording": "mp3 m4a aac ogg oga opus wav flac aif aiff wma",
    "video": "mp4 m4v webm mov mkv avi ogv wmv mpg",
}
_KIND_OF = {ending: kind for kind, endings in _KINDS.items() for ending in endings.split()}


@dataclass
class Matches:
    files: dict[str, list[str]] = field(default_factory=dict)  # By name. A folder has several.
    ambiguous: set[str] = field(default_factory=set)  # Names that may mean one file or another.


def match_names(names: Collection[str], files: Collection[str]) -> Matches:
    """A name is a file's, or else a file's without its ending, a folder's, or a series's.

    Failing those it may be that of a file before it was converted to another format.
    """
    matches = Matches()
    spellings: dict[Parts, list[str]] = defaultdict(list)
    for name in names:
        spellings[_parts(name)].append(name)
    free = {file: _parts(file) for file in sorted(files, key=_in_counting_order)}
    ways: tuple[Callable[[Parts], Parts], ...] = (tuple, _without_ending, _folder, _series)
    for way in ways:
        targets: dict[Parts, list[str]] = defaultdict(list)
        for file, parts in free.items():
            targets[way(parts)].append(file)
        pairs, doubtful = _pairs(spellings, targets)
        for parts, target in pairs.items():
            if len(targets[target]) > 1 and way in (tuple, _without_ending):
                doubtful.add(parts)
                continue
            matches.files |= dict.fromkeys(spellings.pop(parts), targets[target])
            for file in targets[target]:
                free.pop(file, None)
        for parts in doubtful:
            matches.ambiguous.update(spellings.pop(parts))
    _add_converted(matches, spellings, free)
    return matches


def _add_converted(
    matches: Matches, spellings: Mapping[Parts, list[str]], free: Mapping[str, Parts]
) -> None:
    named, offered = defaultdict(list), defaultdict(list)
    for parts in spellings:
        named[_in_any_format(parts)].append(parts)
    for file, parts in free.items():
        offered[_in_any_format(parts)].append(file)
    pairs, doubtful = _pairs(named, offered)
    for key in pairs.keys() | doubtful:
        names = [name for parts in named[key] for name in spellings[parts]]
        if key in pairs and len(named[key]) == len(offered[pairs[key]]) == 1:
            matches.files |= dict.fromkeys(names, offered[pairs[key]])
        else:
            matches.ambiguous.update(names)


def files_of_segments(
    places: Sequence[Place], matches: Matches, content_types: Mapping[str, str]
) -> list[list[str]]:
    """What each segment shows."""
    shown: list[list[str]] = []
    for (document, name), run in groupby(places, lambda place: (place.document, place.media)):
        size, files = len(list(run)), matches.files.get(name, [])
        shown += _spread(files, size) if document else _spread(files, 1) * size
    documents = defaultdict(list)
    for index, place in enumerate(places):
        if place.document:
            documents[place.document].append(index)
    for first, *others in documents.values():
        # A picture in the first row may well be that segment's alone.
        has_clip = any(not content_types[file].startswith("image/") for file in shown[first])
        if has_clip and not any(places[index].media for index in others):
            for index in others:
                shown[index] = shown[first]
    return shown


def _spread(files: list[str], segments: int) -> list[list[str]]:
    """A folder has a file for each of its document's segments. If not, each shows the whole."""
    whole = [file for file in files if _OF_THE_WHOLE.search(file)]
    parts = [file for file in files if not _OF_THE_WHOLE.search(file)]
    if len(parts) == segments:
        return [[file] for file in parts]
    return [whole[:1] or parts] * segments


def _pairs(
    names: Collection[Parts], targets: Collection[Parts]
) -> tuple[dict[Parts, Parts], set[Parts]]:
    """The longest common ends first, and of those the ones in the same letter case."""
    pairs: dict[Parts, Parts] = {}
    doubtful: set[Parts] = set()
    # What is left of each. Names that differ only in letter case may share a target.
    names, targets = set(names), set(targets) - {()}
    for depth in range(_DEEPEST, 0, -1):
        named, offered = _by_end(names, depth), _by_end(targets, depth)
        for end in named.keys() & offered.keys():
            rivals, options = named[end], offered[end]
            if len(options) == 1 and len(set(map(_folded, rivals))) == 1:
                found = dict.fromkeys(rivals, options[0])
            else:
                found = _told_apart(rivals, options, depth)
            pairs |= found
            names -= set(rivals)
            targets -= set(found.values())
            if len(set(found.values())) < len(options):
                doubtful |= set(rivals) - found.keys()
    return pairs, doubtful


def _told_apart(names: list[Parts], targets: list[Parts], depth: int) -> dict[Parts, Parts]:
    """Of paths with the same end, those that only their letter case or their start tells apart."""
    pairs: dict[Parts, Parts] = {}
    keys: tuple[Callable[[Parts], Hashable], ...] = (tuple, _folded, lambda parts: parts[-depth:])
    for key in keys:
        named, offered = defaultdict(list), defaultdict(list)
        for name in set(names) - pairs.keys():
            named[key(name)].append(name)
        for target in set(targets) - set(pairs.values()):
            offered[key(target)].append(target)
        pairs |= {n[0]: offered[k][0] for k, n in named.items() if len(n) == len(offered[k]) == 1}
    return pairs


def _by_end(paths: Collection[Parts], depth: int) -> dict[Parts, list[Parts]]:
    found = defaultdict(list)
    for parts in paths:
        if len(parts) >= depth:
            found[_folded(parts[-depth:])].append(parts)
    return found


def _parts(path: str) -> Parts:
    path = path.strip().strip('"')[-_LONGEST:]  # Windows copies a path with quotation marks.
    if "://" in path:
        path = path.partition("?")[0]
    # macOS names a screenshot with a narrow space before “AM”, which nobody types.
    path = re.sub(r"\s", " ", unicodedata.normalize("NFC", unquote(path)))
    parts = re.split(r"[/\\]", path)
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _folded(parts: Parts) -> Parts:
    return tuple(part.casefold() for part in parts)


def _without_ending(parts: Parts) -> Parts:
    return parts and (*parts[:-1], parts[-1].rpartition(".")[0])


def _in_any_format(parts: Parts) -> Parts:
    """With the kind for an ending: a recording never stands in for a picture of its name."""
    stem, _, ending = parts[-1].rpartition(".") if parts else ("", "", "")
    kind = _KIND_OF.get(ending.casefold())
    return (*parts[:-1], f"{stem}.{kind}") if kind else ()


def _folder(parts: Parts) -> Parts:
    return parts[:-1]


def _series(parts: Parts) -> Parts:
    found = _IN_A_SERIES.fullmatch(parts[-1]) if parts else None
    return (*parts[:-1], found[1]) if found else ()


def _in_counting_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold())
