"""Pearmut's campaign file, which may hold several campaigns."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bs4 import BeautifulSoup

from mtcore.files.input_file import InputFile
from mtcore.files.json_files import expect, has_keys, json_records
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector, names_a_reference

Item = dict[str, Any]

# A source that is only a picture or a player, such as <video src='assets/a.mp4' controls></video>.
_MEDIA = re.compile(
    r"""\s*<(?:img|audio|video)\b[^<>]*?\bsrc=(["'])([^<>"']*)\1[^<>]*>\s*(?:</\w+>\s*)?""", re.I
)


class SegmentNames:
    """An item's id holds only within its campaign, so campaigns are joined by source text."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], str] = {}
        self._by_source: dict[str, list[str]] = defaultdict(list)
        self._used: Counter[tuple[str, str]] = Counter()
        self._names: set[str] = set()

    def of_document(self, campaign: str, items: list[Item]) -> list[str]:
        document = hash(tuple(str(item.get("src")) for item in items))
        return [self._of(campaign, item, (document, index)) for index, item in enumerate(items)]

    def _of(self, campaign: str, item: Item, place: object) -> str:
        given = "" if item.get("item_id") is None else str(item["item_id"])
        source = str(item.get("src") or item.get("ref") or given or item.get("tgt"))
        key = (campaign, source, given or place)
        if key not in self._known:
            same = self._by_source[source]
            if self._used[campaign, source] == len(same):
                same.append(self._new_name(given))
            self._known[key] = same[self._used[campaign, source]]
            self._used[campaign, source] += 1
        return self._known[key]

    def _new_name(self, given: str) -> str:
        name = given or str(len(self._names) + 1)
        while name in self._names:
            name = f"{name} ({len(self._names) + 1})"
        self._names.add(name)
        return name


def targets_of(file: InputFile, item: Item, where: str) -> dict[str, str]:
    given = item.get("tgt")
    targets = {"output": given} if isinstance(given, str) else expect(file, given, dict, where)
    return {name: expect(file, text, str, f"{name} in {where}") for name, text in targets.items()}


def source_of(item: Item) -> str:
    """Of a picture or a clip, its transcript if the item has one."""
    return str(item.get("src_text") or ("" if _media_of(item) else item.get("src") or ""))


def _media_of(item: Item) -> str:
    found = _MEDIA.fullmatch(str(item.get("src"))[:2000])
    return html.unescape(found[2]) if found else ""


def _instructions(item: Item) -> str:
    """Pearmut shows them as HTML."""
    given = item.get("instructions")
    if not isinstance(given, str) or "<" not in given:
        return html.unescape(given) if isinstance(given, str) else ""
    return " ".join(BeautifulSoup(given, "lxml").get_text(" ").split())


def _documents(data: list[Any]) -> Iterator[list[Item]]:
    """The innermost lists. They lie one level deeper where each rater has a task."""
    if items := [entry for entry in data if isinstance(entry, dict) and "tgt" in entry]:
        yield items
    for entry in data:
        if isinstance(entry, list):
            yield from _documents(entry)


def _read(file: InputFile, choices: Choices) -> Texts:
    found = Collector(file.name)
    names = SegmentNames()
    checks = 0
    for number, campaign in json_records(file):
        data = expect(file, campaign.get("data"), list, f"the data of campaign {number}")
        for items in _documents(data):
            keys = names.of_document(str(number), items)
            document = f"from {keys[0]}" if len(items) > 1 else ""
            # WMT gives a document's instructions with its first item.
            is_shared = not any(item.get("instructions") for item in items[1:])
            shared = _instructions(items[0]) if is_shared else ""
            for key, item in zip(keys, items, strict=True):
                if item.get("validation"):
                    checks += 1
                    continue
                place = Place(str(item.get("doc_id") or document), key, media=_media_of(item))
                _add(file, found, item, replace(place, note=shared or _instructions(item)))
    texts = found.texts()
    if checks:
        texts.warnings.append(f"Left out: tutorial items and attention checks ({checks:,}).")
    return texts


def _add(file: InputFile, found: Collector, item: Item, place: Place) -> None:
    where = f"item {place.id}"
    expect(file, item.get("src") or "", str, f"src of {where}")
    found.segment(place.id, place, source_of(item))
    if item.get("ref"):
        reference = expect(file, item["ref"], str, f"ref of {where}")
        found.translation(place.id, "reference", reference, is_reference=True)
    for name, text in targets_of(file, item, f"tgt of {where}").items():
        found.translation(place.id, name, text, is_reference=names_a_reference(name))


def _recognises(file: InputFile) -> bool:
    return has_keys(file, "data", "info", "tgt")


FORMAT = Format("pearmut", "Pearmut campaign", _recognises, _read, order=40)
