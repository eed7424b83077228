"""Pearmut's download of annotations, with an entry for each page and the names that WMT26 used."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import langcodes

from campaigns.ratings.readers.pearmut_conventions import (
    CHECK,
    OWN,
    OWN_FIELDS,
    SEPARATOR,
    WHOLE,
    in_units,
)
from campaigns.ratings.table import Rating
from campaigns.ratings.writers.base import Export, Writer
from campaigns.ratings.writers.pages import Page, Screen, is_control, pages_of
from mtcore.files.spreadsheet import in_chunks

_WMT_CODES = {"est": "ekk", "Kore": "Hang"}  # Where they differ from those of langcodes.

Json = dict[str, Any]


def _lines(export: Export) -> Iterator[str]:
    yield f"{{\n{json.dumps(_campaign_name(export))}: ["
    places: dict[object, int] = {}
    separator = "\n"
    for page in pages_of(export.counted(), by_document=export.by_document):
        if page.screens:  # WMT's scripts fail on an entry without items.
            place = places.setdefault(page.screens[0][0].segment, len(places))
            yield separator + json.dumps(_entry(export, page, place), ensure_ascii=False)
            separator = ",\n"
    yield "\n]}\n"


def _campaign_name(export: Export) -> str:
    """WMT's scripts read the languages from it, as in eng_Latn---deu_Latn."""
    sides = []
    for tag in (export.source_lang, export.target_lang):
        try:
            language = langcodes.get(tag or "und", normalize=False)
            codes = (language.to_alpha3(), language.maximize().script or "Zyyy")
        except (LookupError, ValueError):
            return export.name
        if not language.language:
            return export.name
        sides.append("_".join(_WMT_CODES.get(code, code) for code in codes))
    return "---".join(sides)


def _entry(export: Export, page: Page, place: int) -> Json:
    items, answers = zip(*(_screen(export, screen) for screen in page.screens), strict=True)
    entry: Json = {
        "annotation": answers,
        "actions": _actions(page),
        "item": items,
        "user_id": page.screens[0][0].rater,
        # Pearmut leaves its random checks out of its results, and so it does our controls.
        "item_i": f"random_{place}" if is_control(page.screens[0]) else place,
    }
    comments = (screen[0].comment for screen in (*page.screens, page.whole) if screen)
    if comment := "\n".join(dict.fromkeys(filter(None, comments))):
        entry["comment"] = comment
    if page.whole:
        entry[WHOLE] = {
            rating.system: {"score": _number(rating.score), OWN: _own(export, rating)}
            for rating in page.whole
        }
    return entry


def _screen(export: Export, screen: Screen) -> tuple[Json, Json]:
    """The item, with its translations in the order shown, and what the rater said of each."""
    first, shown = screen[0], sorted(screen, key=lambda rating: rating.position or 0)
    own = {rating.system: _own(export, rating) for rating in shown}
    common = {
        name: value
        for name, value in own[first.system].items()
        if all(fields.get(name) == value for fields in own.values())
    }
    given = {"src": first.source, "ref": first.reference, "doc_id": first.document}
    item: Json = {key: text for key, text in given.items() if text}
    item["tgt"] = {rating.system: rating.target for rating in shown}
    item["item_id"] = (CHECK if is_control(screen) else "") + _item_id(export, first)
    item[OWN] = common
    answers: Json = {}
    for rating in shown:
        if rating.system not in answers:
            rest = {name: v for name, v in own[rating.system].items() if name not in common}
            if export.protocol.marks_errors and not rating.spans:
                rest["unmarked"] = True  # Which is not the same as having no errors.
            spans = [
                _span(export, span, rating.target) for span in json.loads(rating.spans or "[]")
            ]
            answer = {"score": None, "error_spans": spans, "textfield": rating.edited or None}
            answers[rating.system] = answer | ({OWN: rest} if rest else {})
        score = _number(export.protocol.sign * (rating.score or 0))  # There, higher is better.
        if rating.criterion:
            answers[rating.system].setdefault("sliders", {})[rating.criterion] = score
        else:
            answers[rating.system]["score"] = score
    return item, answers


def _own(export: Export, rating: Rating) -> Json:
    fields = {name: getattr(rating, name) for name in OWN_FIELDS}
    fields["segment"] = export.segment_id(rating)
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _item_id(export: Export, rating: Rating) -> str:
    """WMT's scripts take its first part for the domain, and all but its last for the document."""
    segment = str(export.segment_id(rating))
    document = rating.document.rpartition(SEPARATOR)[2] or segment
    return SEPARATOR.join([rating.domain or "all", document, segment.rpartition(SEPARATOR)[2]])


def _span(export: Export, span: Json, target: str) -> Json:
    """The end is included. An error without a place lies on a special token after the text."""
    start, end, category = span["start"], span["end"], span.get("category") or None
    is_placed = start is not None and span["side"] == "target"
    if not is_placed:
        token = 1 + export.marks.index(category) if category in export.marks else 0
        first = last = in_units(target) + token
    elif target:
        first, last = in_units(target[:start]), in_units(target[:end]) - 1
    else:  # The ratings were imported without their texts.
        first, last = start, end - 1
    error = {"start_i": first, "end_i": last, "category": category, "severity": span["severity"]}
    if span["side"] != "target" or (is_placed and not target):
        error[OWN] = {"side": span["side"], "start": start, "end": end}
    return error


def _actions(page: Page) -> list[Json]:
    """Only each screen's active time is known. These times add up to it, and end with the last."""
    screens = [screen for screen in (*page.screens, page.whole) if screen]
    try:
        end = max(datetime.fromisoformat(screen[0].time).timestamp() for screen in screens)
    except (ValueError, OverflowError, OSError):  # An imported table may have any text there.
        return []
    seconds = {screen[0].item: screen[0].seconds or 0 for screen in screens}
    time = end - sum(seconds.values())
    actions: list[Json] = [{"time": round(time, 3), "action": "load"}]
    for index, screen in enumerate(page.screens):
        time += seconds.pop(screen[0].item, 0)
        for rating in screen:
            action = {"time": round(time, 3), "action": rating.criterion or "score", "index": index}
            actions.append(action | {"model": rating.system, "value": _number(rating.score)})
    return [*actions, {"time": end, "action": "submit"}]


def _number(score: float | None) -> float | None:
    return int(score) if score is not None and score % 1 == 0 else score


WRITER = Writer(
    "pearmut.json",
    "Pearmut",
    "Pearmut’s annotations, for WMT’s scripts since 2026.",
    "application/json",
    lambda export: in_chunks(_lines(export)),
    order=55,
    fits=lambda protocol: protocol.has_scale or protocol.weighs_errors,
)
