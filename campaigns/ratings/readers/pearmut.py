"""Pearmut's annotations: the download of several campaigns, or one campaign's log."""

from dataclasses import replace
from typing import Any

from campaigns.ratings.readers.base import Fail, Reader, Reading
from campaigns.ratings.readers.spans import mark_errors
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import expect, has_keys, json_records, load_json
from mtcore.testsets.formats.pearmut import targets_of

Entry = dict[str, Any]
"""What one rater submitted for one document."""


def _read(file: InputFile, reading: Reading) -> None:
    reading.require(file, "Pearmut's annotations", lambda p: p.has_scale or p.weighs_errors)
    read = []
    for campaign, entries in sorted(_campaigns(file).items()):
        reading.parts[campaign] = None
        if reading.part.lower() not in ("", campaign.lower()):
            continue
        before = len(reading.ratings)
        for number, entry in enumerate(entries, 1):
            where = f"annotation {number} of {campaign}"
            _add_entry(file, expect(file, entry, dict, where), where, campaign, reading)
        if len(reading.ratings) > before:
            read.append(campaign)
        else:
            reading.warnings.append(f"{campaign} has no {reading.protocol.key} ratings.")
    if len(read) > 1:
        reading.warnings.append(f"{', '.join(read)} were read as one. Name a part for only one.")


def _campaigns(file: InputFile) -> dict[str, list[Any]]:
    whole = load_json(file)
    if isinstance(whole, dict) and "annotation" not in whole:
        return {name: expect(file, log, list, f"the log of {name}") for name, log in whole.items()}
    return {file.stem: [entry for _, entry in json_records(file)]}


def _add_entry(file: InputFile, entry: Entry, where: str, campaign: str, reading: Reading) -> None:
    def fail(cause: str) -> InputError:
        return InputError(f"{file.name}, {where}: {cause}")

    if isinstance(entry.get("annotation"), str) or isinstance(entry.get("item"), dict):
        reading.leave_out("forms and log entries that are no ratings")
        return
    items, answers = (_objects(entry.get(key), key, fail) for key in ("item", "annotation"))
    if len(items) != len(answers):
        raise fail(f"there are {len(items)} items but {len(answers)} annotations.")
    screen = Rating(str(entry.get("user_id") or ""), "", "", item=reading.new_screen())
    screen.seconds, screen.comment = _seconds(entry), str(entry.get("comment") or "")
    segments = reading.pearmut_segments.of_document(campaign, items)
    for segment, item, answer in zip(segments, items, answers, strict=True):
        if item.get("validation"):
            reading.leave_out("tutorial items and attention checks")
            continue
        targets = targets_of(file, item, f"tgt of {where}")
        shown = replace(screen, segment=segment, document=str(item.get("doc_id") or ""))
        shown.source, shown.reference = (str(item.get(key) or "") for key in ("src", "ref"))
        for system, given in answer.items():
            rating = replace(shown, system=system, target=targets.get(system, ""))
            _add_answer(rating, expect(file, given, dict, where), reading, fail)


def _add_answer(rating: Rating, given: Entry, reading: Reading, fail: Fail) -> None:
    key = reading.protocol.key
    rating.edited = str(given.get("textfield") or "")
    if reading.protocol.marks_errors:
        marked = _objects(given.get("error_spans") or [], "error_spans", fail)
        mark_errors(rating, marked, reading, fail)
        if reading.protocol.weighs_errors:
            reading.add(rating, fail)
            return
    sliders = given["sliders"] if isinstance(given.get("sliders"), dict) else {}
    scores = {name.lower(): score for name, score in sliders.items()}
    if key.removeprefix("sxs-") in scores:
        scores = {"": scores[key.removeprefix("sxs-")]}
    elif key != "adequacy-fluency":
        scores = {"": given.get("score")}
    for criterion, score in scores.items():
        if score is not None:
            if type(score) not in (int, float) or not abs(score) < 1e15:
                raise fail(f"the score “{str(score)[:40]}” is not a number.")
            reading.add(replace(rating, criterion=criterion, score=float(score)), fail)


def _objects(value: Any, name: str, fail: Fail) -> list[Entry]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise fail(f"“{name}” is missing, or is not a list of objects.")
    return value


def _seconds(entry: Entry) -> float | None:
    actions = entry["actions"] if isinstance(entry.get("actions"), list) else []
    times = [action.get("time") for action in actions if isinstance(action, dict)]
    known = [time for time in times if isinstance(time, int | float) and 0 < time < 1e11]
    return round(max(known, default=0) - min(known, default=0), 1) or None


READER = Reader(
    "pearmut",
    "Pearmut annotations",
    lambda file: has_keys(file, "annotation", "item", "user_id"),
    _read,
    order=20,
)
