"""XLIFF 1.2 and 2, as translation editors save them."""

from collections.abc import Iterator

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import Element, parse_xml, root_name, text_of
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector

_CODES = ("bpt", "ept", "it", "ph")


def _read(file: InputFile, choices: Choices) -> Texts:
    root = parse_xml(file)
    found = Collector(file.name)
    parts = root.findall("{*}file")
    sources = [part.get("source-language") or root.get("srcLang", "") for part in parts]
    targets = [part.get("target-language") or root.get("trgLang", "") for part in parts]
    if len({target.lower() for target in targets if target}) > 1:
        raise InputError(f"{file.name} holds several target languages. Save a file for each.")
    for part in parts:
        document = part.get("original") or part.get("id", "")
        for unit in part.iter("{*}trans-unit", "{*}unit"):
            if unit.get("translate") != "no":
                _add_unit(file, found, unit, document)
    return found.texts(*max(zip(sources, targets, strict=True), default=("", "")))


def _add_unit(file: InputFile, found: Collector, unit: Element, document: str) -> None:
    pairs = list(_pairs(file, unit))
    for name, source, target in pairs:
        key = len(found)
        found.segment(key, Place(document, name), text_of(source, _CODES))
        if target is not None:
            found.translation(key, "reference", text_of(target, _CODES), is_reference=True)
    if len(pairs) != 1:
        return
    for other in unit.iterfind("{*}alt-trans"):
        if (target := other.find("{*}target")) is not None:
            system = other.get("origin") or other.get("tool-id") or "alternative"
            found.translation(key, system, text_of(target, _CODES), is_reference=False)


def _pairs(file: InputFile, unit: Element) -> Iterator[tuple[str, Element, Element | None]]:
    """Each segment's id, source and target."""
    name = unit.get("id", "")
    if sources := _segment_marks(unit.find("{*}seg-source")):
        targets = _segment_marks(unit.find("{*}target"))
        yield from ((f"{name}.{mid}", mark, targets.get(mid)) for mid, mark in sources.items())
        return
    segments = unit.findall("{*}segment") or [unit]
    for number, segment in enumerate(segments, 1):
        source = segment.find("{*}source")
        if source is None:
            raise file.error(segment.sourceline or 1, "this unit has no <source>.")
        yield f"{name}.{number}" if len(segments) > 1 else name, source, segment.find("{*}target")


def _segment_marks(text: Element | None) -> dict[str, Element]:
    """XLIFF 1.2 divides a unit into sentences with <mrk mtype="seg">."""
    marks = () if text is None else text.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


FORMAT = Format("xliff", "XLIFF", lambda file: root_name(file) == "xliff", _read)
