"""WMT's XML, used since 2021: the source, references and outputs in one file."""

from collections.abc import Iterator

from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import Element, parse_xml, root_name, text_of
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector


def _read(file: InputFile, choices: Choices) -> Texts:
    found = Collector(file.name)
    source_lang = target_lang = ""
    for number, document in enumerate(parse_xml(file).iter("doc")):
        src = document.find("src")
        if src is None:
            raise file.error(document.sourceline or 1, "this <doc> has no <src>.")
        source_lang = src.get("lang", "")
        title, origlang, domain = (document.get(key, "") for key in ("id", "origlang", "domain"))
        for key, text in _segments(file, src):
            found.segment((number, key), Place(title, key, origlang, domain), text)
        for part in document.iter("ref", "hyp"):
            target_lang = part.get("lang") or target_lang
            is_reference = part.tag == "ref"
            system = part.get("system") or "output"
            name = f"ref{part.get('translator', '')}" if is_reference else system
            for key, text in _segments(file, part):
                found.translation((number, key), name, text, is_reference=is_reference)
    return found.texts(source_lang, target_lang)


def _segments(file: InputFile, part: Element) -> Iterator[tuple[str, str]]:
    seen = set()
    for number, segment in enumerate(part.iter("seg"), 1):
        key = segment.get("id", str(number))
        if key in seen:
            raise file.error(segment.sourceline or 1, f"segment {key} stands twice.")
        seen.add(key)
        yield key, text_of(segment)


FORMAT = Format("wmt-xml", "WMT XML", lambda file: root_name(file) == "dataset", _read)
