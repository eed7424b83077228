"""Appraise's batch file: the items that each rater's account was given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mtcore.files.input_file import InputFile
from mtcore.files.json_files import expect, has_keys, json_records
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector, names_a_reference

_LINE = re.compile(r".* \| (\d{1,9}) \| .*")  # System, line from 0, document.
_TUTORIAL = re.compile(r"(?:^|[-_.])tutorial\d*$")


@dataclass(frozen=True)
class BatchItem:
    number: str  # Its position in the batch, which is all that the score CSV says of it.
    label: str  # The document, with marks such as #ONLINE-A#bad2.
    kind: str
    systems: list[str]
    segment: int
    source: str
    target: str


@dataclass(frozen=True)
class Batches:
    items: list[list[BatchItem]]
    source_lang: str
    target_lang: str


def is_tutorial(document: str) -> bool:
    return bool(_TUTORIAL.search(document[-40:]))


def is_batch_file(file: InputFile) -> bool:
    return has_keys(file, "items", "itemID", "itemType")


def read_batches(file: InputFile) -> Batches:
    batches, task = [], {}
    numbers: dict[tuple[str, str], int] = {}  # For segments whose line the file does not give.
    for count, batch in json_records(file):
        task = expect(file, batch.get("task", {}), dict, f"the task of batch {count}")
        items = expect(file, batch.get("items"), list, f"the list of items of batch {count}")
        batches.append(list(_items(file, items, count, numbers)))
    source_lang, target_lang = task.get("sourceLanguage", ""), task.get("targetLanguage", "")
    return Batches(batches, str(source_lang), str(target_lang))


def _items(
    file: InputFile, items: list[Any], batch: int, numbers: dict[tuple[str, str], int]
) -> Iterator[BatchItem]:
    for place, item in enumerate(items, 1):
        where = f"item {place} of batch {batch}"
        label = str(expect(file, item, dict, where).get("documentID") or "")
        if is_tutorial(label) or item.get("isCompleteDocument"):
            continue
        source = expect(file, item.get("sourceText"), str, f"sourceText in {where}")
        target = expect(file, item.get("targetText"), str, f"targetText in {where}")
        systems = expect(file, item.get("targetID"), str, f"targetID in {where}")
        if line := _LINE.fullmatch(str(item.get("_item"))[:1000]):
            segment = int(line[1]) + 1
        else:
            segment = numbers.setdefault((label.partition("#")[0], source), len(numbers) + 1)
        names = [name.removeprefix(f"{item.get('sourceID')}.") for name in systems.split("+")]
        kind = str(item.get("itemType"))
        yield BatchItem(str(item.get("itemID")), label, kind, names, segment, source, target)


def _read(file: InputFile, choices: Choices) -> Texts:
    batches = read_batches(file)
    found = Collector(file.name)
    items = [item for batch in batches.items for item in batch if item.kind in ("TGT", "REF")]
    for item in sorted(items, key=lambda item: item.segment):
        document = item.label.partition("#")[0]
        found.segment(item.segment, Place(document, str(item.segment)), item.source)
        for name in item.systems if item.kind == "TGT" else ["reference"]:
            found.translation(item.segment, name, item.target, is_reference=names_a_reference(name))
    return found.texts(batches.source_lang, batches.target_lang)


FORMAT = Format("appraise", "Appraise batches", is_batch_file, _read, order=40)
