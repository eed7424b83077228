"""XLIFF 1.2 and 2, as translation editors save them."""

from collections import Counter

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import Element, parse_xml, root_name, text_of
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector
from mtcore.testsets.formats.language_choice import choose_target
from mtcore.testsets.formats.xliff_units import add_alternatives, segments_of

_UNITS = ("{*}trans-unit", "{*}unit")
_FOR_TRANSLATORS = ("", "developer", "description", "meaning", "context", "instruction")
_LOCKED = "Units of {} that are marked as not to be translated, and were left out"
_UNTRANSLATED = "Targets in {} that are marked as not yet translated, and were left out"
_MATCHES = "Alternatives in {} that are fuzzy matches or no proposals, and were left out"


def _read(file: InputFile, choices: Choices) -> Texts:
    root = parse_xml(file)
    parts = [part for part in root.iterfind("{*}file") if any(True for _ in part.iter(*_UNITS))]
    if not parts:
        raise InputError(f"{file.name} holds no translation units.")
    labels = [part.get("target-language") or root.get("trgLang", "") for part in parts]
    target_lang, wanted = choose_target(file, labels, choices.target_lang)
    parts = [part for part, label in zip(parts, labels, strict=True) if label in wanted]
    found = Collector(file.name)
    left_out: Counter[str] = Counter()
    for part in parts:
        document = part.get("original") or part.get("id", "")
        for unit in part.iter(*_UNITS):
            if _is_locked(unit):
                left_out[_LOCKED] += 1
            elif unit.get("restype") != "x-gettext-domain-header":
                _add_unit(file, found, unit, document, target_lang, choices, left_out)
    texts = found.texts(parts[0].get("source-language") or root.get("srcLang", ""), target_lang)
    if texts.outputs and not any(texts.references.get("reference", ())):
        texts.references = {}
    elif choices.is_output:
        texts.outputs = {}  # The targets are the output, whatever was proposed beside them.
        del left_out[_MATCHES]
    texts.has_private_notes = any(map(_may_be_a_review, root.iter("{*}note")))
    texts.warnings += [f"{what.format(file.name)}: {n:,}." for what, n in left_out.items() if n]
    return texts


def _is_locked(unit: Element) -> bool:
    """What the unit says of `translate` counts, or else the nearest group or file that says it."""
    values = (holder.get("translate") for holder in (unit, *unit.iterancestors()))
    return next(filter(None, values), "yes") == "no"


def _add_unit(
    file: InputFile,
    found: Collector,
    unit: Element,
    document: str,
    target_lang: str,
    choices: Choices,
    left_out: Counter[str],
) -> None:
    segments = list(segments_of(file, unit))
    left_out[_MATCHES] += add_alternatives(unit, segments, target_lang)
    note = _note(unit)
    for segment in segments:
        key = len(found)
        found.segment(key, Place(document, segment.id, note=note), segment.source)
        # Tools that fill in machine translations leave them marked as unfinished.
        is_left_out = bool(segment.target) and not (segment.is_translated or choices.is_output)
        left_out[_UNTRANSLATED] += is_left_out
        found.translation(
            key, "reference", "" if is_left_out else segment.target, is_reference=True
        )
        for origin, text in segment.alternatives:
            found.translation(key, origin, text, is_reference=False)


def _note(unit: Element) -> str:
    """The notes on the source. One on the target could give a system or its faults away."""
    notes = (*unit.iterfind("{*}note"), *unit.iterfind("{*}notes/{*}note"))
    return "\n".join(filter(None, (text_of(note).strip() for note in notes if _is_kept(note))))


def _is_kept(note: Element) -> bool:
    is_on_target = "target" in (note.get("annotates"), note.get("appliesTo"))
    return not is_on_target and note.get("category") != "location"


def _may_be_a_review(note: Element) -> bool:
    kind = note.get("from") or note.get("category") or ""
    return _is_kept(note) and kind.lower().removesuffix("s") not in _FOR_TRANSLATORS


FORMAT = Format("xliff", "XLIFF", lambda file: root_name(file) == "xliff", _read)
