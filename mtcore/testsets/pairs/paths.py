"""What a file's path says: its language pair, what it holds, and whose translation that is."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from evalsite.common.languages import language_name
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.headings import language_of
from mtcore.testsets.formats.language_choice import standing_for
from mtcore.testsets.formats.language_pairs import Pair

_FOLDERS = {
    **dict.fromkeys(("sources", "source"), "source"),
    **dict.fromkeys(("references", "reference", "refs"), "reference"),
    **dict.fromkeys(("system-outputs", "system_outputs", "systems", "outputs"), "output"),
    "documents": "documents",
    "metadata": "metadata",
}
_LANGUAGE = r"[a-z]{2,3}(?:_[a-z]{4}|(?-i:-[A-Z][a-z]{3}))?(?:_[a-z]{2}|(?-i:-[A-Z]{2}))?"
_PAIR = re.compile(rf"(?<![a-z0-9])(?=(({_LANGUAGE})-({_LANGUAGE}))(?![a-z0-9]))", re.I)
_RUN_TOGETHER = re.compile(r"(?<![a-z0-9])(?=(([a-z]{2})[2_]?([a-z]{2}))(?![a-z0-9]))", re.I)
_LAST_CODE = re.compile(r"[_ -]([a-z]+)$", re.I)
# Until 2023, WMT's files were named like generaltest2023.en-de.hyp.NAME.de.
_AFTER_MARKER = re.compile(r"\.(?:hyp|ref)\.(.+)")


class Mention(NamedTuple):
    pair: Pair  # Its source is blank where only one language is named.
    text: str  # As the path has it.
    is_in_name: bool  # And not in a folder's.


def kind_of(path: str) -> str:
    """By the nearest folder that tells: source, reference, output, documents or metadata."""
    folders = reversed(PurePosixPath(path).parts[:-1])
    return next((_FOLDERS[name.lower()] for name in folders if name.lower() in _FOLDERS), "")


def pairs_in(path: str) -> Iterator[Mention]:
    """What could be a pair, from the file's name outwards. A system's name can look like one."""
    for place, part in enumerate(reversed(PurePosixPath(path).parts)):
        for text, *labels in _PAIR.findall(part):
            source, target = map(tag_or_blank, labels)
            if source and target:
                yield Mention((source, target), text, not place)


def mentions_in(path: str) -> Iterator[Mention]:
    """The pairs, and then single languages, as in de.txt, mine.de or German/mine.txt."""
    yield from pairs_in(path)
    for place, part in enumerate(reversed(PurePosixPath(path).parts)):
        for text in reversed(part.split(".")):
            if language := language_of(text):
                yield Mention(("", language), text, not place)


def hints_in(path: str) -> Iterator[Mention]:
    """Spellings such as en2de, ende and mine_de, which are too often something else to be trusted
    unless they fit a pair that is known.
    """
    name = PurePosixPath(path).name
    for text, *labels in _RUN_TOGETHER.findall(name):
        source, target = map(tag_or_blank, labels)
        if source and target:
            yield Mention((source, target), text, True)
    if (last := _LAST_CODE.search(PurePosixPath(path).stem)) and (language := language_of(last[1])):
        yield Mention(("", language), last[1], True)


def name_in(path: str, mention: Mention | None) -> str:
    """The system's or the reference's name, which is what the languages leave of the path."""
    file = PurePosixPath(path.removesuffix(".gz"))
    name = file.stem
    if marked := _AFTER_MARKER.search(name):
        return marked[1]
    if mention and mention.is_in_name and mention.text in name and mention.text != file.suffix[1:]:
        before, _, after = name.rpartition(mention.text)
        name = ".".join(filter(None, (before.rstrip("._- "), after.lstrip("._- "))))
    folder = file.parent.name
    return name or ("" if folder.lower() in _FOLDERS else folder)


def fitting(pair: Pair, known: Sequence[Pair]) -> list[Pair]:
    """Those of the known pairs that this one can stand for: itself, or else another spelling."""
    options = list(known)
    for side in (1, 0):
        if pair[side]:
            tags = standing_for(pair[side], [option[side] for option in options])
            options = [option for option in options if option[side] in tags]
    return options


def pair_label(pair: Pair) -> str:
    """For a message: both as people say it and as files spell it."""
    named = list(filter(None, pair))
    return f"{' → '.join(map(language_name, named))} ({'-'.join(named)})"
