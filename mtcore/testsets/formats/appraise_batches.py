"""Appraise's batch file: the items that each rater's account was given."""

import re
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

    @property
    def document(self) -> str:
        return self.label.partition("#")[0]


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
    numbers: dict[tuple[str, str], int] = {}
    for count, batch in json_records(file):
        task = expect(file, batch.get("task", {}), dict, f"the task of batch {count}")
        items = expect(file, batch.get("items"), list, f"the list of items of batch {count}")
        found = (
            _item(file, item, f"item {place} of batch {count}", numbers)
            for place, item in enumerate(items, 1)
        )
        batches.append([item for item in found if item])
    return Batches(
        batches, *(str(task.get(f"{side}Language", "")) for side in ("source", "target"))
    )


def _item(
    file: InputFile, given: Any, where: str, numbers: dict[tuple[str, str], int]
) -> BatchItem | None:
    item = expect(file, given, dict, where)
    label = str(item.get("documentID") or "")
    if is_tutorial(label) or item.get("isCompleteDocument"):
        return None
    source, target, systems = (
        expect(file, item.get(key), str, f"{key} in {where}")
        for key in ("sourceText", "targetText", "targetID")
    )
    if line := _LINE.fullmatch(str(item.get("_item"))[:1000]):
        segment = int(line[1]) + 1
    else:
        segment = numbers.setdefault((label.partition("#")[0], source), len(numbers) + 1)
    names = [name.removeprefix(f"{item.get('sourceID')}.") for name in systems.split("+")]
    kind = str(item.get("itemType"))
    return BatchItem(str(item.get("itemID")), label, kind, names, segment, source, target)


def _read(file: InputFile, choices: Choices) -> Texts:
    batches = read_batches(file)
    found = Collector(file.name)
    items = [item for batch in batches.items for item in batch if item.kind in ("TGT", "REF")]
    for item in sorted(items, key=lambda item: item.segment):
        found.segment(item.segment, Place(item.document, str(item.segment)), item.source)
        for name in item.systems if item.kind == "TGT" else ["reference"]:
            found.translation(item.segment, name, item.target, is_reference=names_a_reference(name))
    return found.texts(batches.source_lang, batches.target_lang)


FORMAT = Format("appraise", "Appraise batches", is_batch_file, _read, order=40)
