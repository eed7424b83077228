"""Pearmut's annotations: the download of several campaigns, or one campaign's log."""

import re
from dataclasses import replace
from typing import Any

from campaigns.ratings.readers.base import Reader, Reading
from campaigns.ratings.readers.pearmut_answers import (
    add_answer,
    add_own_answer,
    checked_number,
    checked_objects,
)
from campaigns.ratings.readers.pearmut_conventions import (
    CHECK,
    OWN,
    PAIR,
    SEPARATOR,
    WHOLE,
    own_fields,
)
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import expect, has_keys, json_records, load_json
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.pearmut import FORMAT as CAMPAIGN
from mtcore.testsets.formats.pearmut import source_of, targets_of

_RESET = "__RESET__"
_EXTRAS = ("welcome_", "random_", "goodbye_")
_IS_NO_RATING = re.compile(f"^{CHECK}|_#_tutorial_#_")  # By its id, as WMT26 tells.

Entry = dict[str, Any]
"""What one rater submitted for one document."""


def _has_annotations(file: InputFile) -> bool:
    return has_keys(file, "annotation", "item", "user_id")


def _read(file: InputFile, reading: Reading) -> None:
    if not _has_annotations(file):
        raise InputError(
            f"{file.name} is a Pearmut campaign, which holds texts but no ratings. Give only "
            "the annotations, which have the texts too."
        )
    reading.require(file, "Pearmut's annotations", lambda p: p.has_scale or p.weighs_errors)
    read = []
    for campaign, entries in sorted(file.parsed(_campaigns).items()):
        if reading.part.lower() not in ("", campaign.lower()):
            continue
        if _add_campaign(file, campaign, entries, reading):
            read.append(campaign)
            _note_languages(campaign, reading)
        else:
            reading.warnings.append(f"{campaign} has no {reading.protocol.key} ratings.")
    if len(read) > 1:
        reading.warnings.append(f"{', '.join(read)} were read as one. Name a part for only one.")


def _note_languages(campaign: str, reading: Reading) -> None:
    """WMT26 names a campaign by its language pair, and two of those are never read as one."""
    if pair := PAIR.fullmatch(campaign):
        languages = tag_or_blank(pair[1]), tag_or_blank(pair[2])
        reading.pairs_read += languages != (reading.source_lang, reading.target_lang)
        reading.source_lang, reading.target_lang = languages


def _names(file: InputFile) -> list[str]:
    return sorted(file.parsed(_campaigns)) if _has_annotations(file) else []


def _campaigns(file: InputFile) -> dict[str, list[Any]]:
    whole = load_json(file)
    if isinstance(whole, dict) and "annotation" not in whole:
        return {name: expect(file, log, list, f"the log of {name}") for name, log in whole.items()}
    return {file.stem: [entry for _, entry in json_records(file)]}


def _standing(
    file: InputFile, campaign: str, log: list[Any], reading: Reading
) -> list[tuple[str, Entry]]:
    """The entries that no later reset of their rater has voided, each with its place."""
    standing = []
    reset: set[str] = set()
    for number, entry in reversed(list(enumerate(log, 1))):
        where = f"annotation {number} of {campaign}"
        rater = str(expect(file, entry, dict, where).get("user_id"))
        if entry.get("annotation") == _RESET:
            reset.add(rater)
        elif rater in reset:
            reading.leave_out("documents that were rated before a reset")
        else:
            standing.append((where, entry))
    return standing[::-1]


def _add_campaign(file: InputFile, campaign: str, log: list[Any], reading: Reading) -> int:
    """Returns the number of its ratings.

    A rater can go back and submit a document again, which adds to the log. With other models
    beside it, a translation is rated anew. Our own export has nothing but final answers.
    """
    first = len(reading.ratings)
    latest: dict[tuple[object, ...], Rating] = {}
    documents: dict[str, str] = {}
    for where, entry in _standing(file, campaign, log, reading):
        before = len(reading.ratings)
        _add_entry(file, entry, where, campaign, reading, documents)
        added = reading.ratings[before:]
        shown = where if _is_own(entry) else frozenset(rating.system for rating in added)
        latest |= {(r.rater, r.segment, r.system, r.criterion, r.kind, shown): r for r in added}
    reading.leave_out("earlier saves of an item", len(reading.ratings) - first - len(latest))
    reading.ratings[first:] = latest.values()
    return len(latest)


def _is_own(entry: Entry) -> bool:
    items = entry.get("item")
    return isinstance(items, list) and any(isinstance(i, dict) and OWN in i for i in items)


def _add_entry(
    file: InputFile,
    entry: Entry,
    where: str,
    campaign: str,
    reading: Reading,
    documents: dict[str, str],
) -> None:
    """`documents` has each segment's, as it was first met."""

    def fail(cause: str) -> InputError:
        return InputError(f"{file.name}, {where}: {cause}")

    is_own = _is_own(entry)
    if str(entry.get("item_i")).startswith(_EXTRAS) and not is_own:
        reading.leave_out("documents for welcome, goodbye and random checks")
        return
    items, answers = entry.get("item"), entry.get("annotation")
    if not isinstance(items, list) or any(
        "form" in item for item in checked_objects(items, "item", fail)
    ):
        reading.leave_out("forms and log entries that are no ratings")
        return
    answers = expect(file, answers, list, f"“annotation” in {where}")
    if len(items) != len(answers):
        raise fail(f"there are {len(items)} items but {len(answers)} annotations.")
    screen = Rating(str(entry.get("user_id") or ""), "", "")
    if not is_own:
        screen.item, screen.seconds = reading.new_screen(), _seconds(entry)
        screen.comment = str(entry.get("comment") or "")
    segments = reading.pearmut_segments.of_document(campaign, items)
    for segment, item, answer in zip(segments, items, answers, strict=True):
        if not is_own and (
            item.get("validation") or _IS_NO_RATING.search(str(item.get("item_id")))
        ):
            reading.leave_out("tutorial items and attention checks")
            continue
        if answer is None:
            reading.leave_out("items that the rater skipped")
            continue
        targets = targets_of(file, item, f"tgt of {where}")
        shown = replace(screen, segment=segment, reference=str(item.get("ref") or ""))
        # Where the source is a clip or a picture, WMT26 keeps its transcript beside it.
        shown.source = source_of(item)
        if not is_own:
            shown.domain, document = _place(item, f"from {segments[0]}" if len(items) > 1 else "")
            shown.document = documents.setdefault(segment, document)
        columns = {system: number for number, system in enumerate(targets, 1) if not is_own}
        for system, given in expect(file, answer, dict, where).items():
            rating = replace(shown, system=system, target=targets.get(system, ""))
            rating.position = columns.get(system)
            own = own_fields(item, fail) | own_fields(expect(file, given, dict, where), fail)
            read = add_own_answer if is_own else add_answer
            read(replace(rating, **own), given, reading, fail)
    for system, given in expect(file, entry.get(WHOLE, {}), dict, f"{WHOLE} in {where}").items():
        own = own_fields(expect(file, given, dict, where), fail) | {"kind": "document"}
        rating = replace(
            screen, system=system, score=checked_number(given.get("score"), fail), **own
        )
        reading.add(rating, fail)


def _place(item: Entry, page: str) -> tuple[str, str]:
    """The domain and the document. Without a name, a document is what one `page` showed."""
    parts = str(item.get("item_id")).split(SEPARATOR)
    if len(parts) > 2:
        return parts[0], str(item.get("doc_id") or SEPARATOR.join(parts[:-1]))
    return "", str(item.get("doc_id") or page)


def _seconds(entry: Entry) -> float | None:
    actions = entry["actions"] if isinstance(entry.get("actions"), list) else []
    times = [action.get("time") for action in actions if isinstance(action, dict)]
    known = [time for time in times if isinstance(time, int | float) and 0 < time < 1e11]
    return round(max(known, default=0) - min(known, default=0), 1) or None


READER = Reader(
    "pearmut",
    "Pearmut annotations",
    lambda file: _has_annotations(file) or CAMPAIGN.recognises(file),
    _read,
    order=20,
    parts=_names,
)
