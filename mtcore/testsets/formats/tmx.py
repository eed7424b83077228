"""TMX, the exchange format of translation memories."""

from collections import Counter

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language, same_language
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import Element, parse_xml, root_name, text_of
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = ("bpt", "ept", "it", "ph", "ut")


def _read(file: InputFile, choices: Choices) -> Texts:
    root = parse_xml(file)
    source_lang, target_lang = _pair(file, root, choices)
    found, skipped = Collector(file.name), 0
    for number, unit in enumerate(root.iter("{*}tu")):
        variants = {_language(variant): variant for variant in reversed(unit.findall("{*}tuv"))}
        source = _text(variants, source_lang, target_lang)
        if source is None:
            skipped += 1
            continue
        found.segment(number, Place(id=unit.get("tuid", "")), source)
        if (target := _text(variants, target_lang, source_lang)) is not None:
            found.translation(number, "reference", target, is_reference=True)
    texts = found.texts(source_lang, target_lang)
    if skipped:
        texts.warnings.append(f"Units of {file.name} with no {source_lang} text: {skipped:,}.")
    return texts


def _language(variant: Element) -> str:
    return (variant.get(_LANG) or variant.get("lang") or "").replace("_", "-").lower()


def _pair(file: InputFile, root: Element, choices: Choices) -> tuple[str, str]:
    """The source and the target language, as the file spells them."""
    languages = [tag for tag, _ in Counter(map(_language, root.iter("{*}tuv"))).most_common()]
    header = root.find("{*}header")
    declared = "" if header is None else header.get("srclang", "").replace("*all*", "")
    if not languages:
        raise InputError(f"{file.name} holds no translation units.")
    target = _among(file, choices.target_lang, languages) if choices.target_lang else ""
    others = [tag for tag in languages if tag != target] or languages
    if declared and not choices.source_lang:
        others = [tag for tag in others if same_language(tag, declared)] or others
    source = _among(file, choices.source_lang, others) if choices.source_lang else others[0]
    rest = [tag for tag in languages if tag != source]
    rest = [tag for tag in rest if not same_language(tag, source)] or rest
    if not target and len({base_language(tag) for tag in rest}) > 1:
        cause = f"{file.name} holds {', '.join(languages[:30])}. Name the target language."
        raise InputError(cause, "target_lang")
    return source, target or next(iter(rest), "")


def _among(file: InputFile, wanted: str, languages: list[str]) -> str:
    alike = [tag for tag in languages if same_language(tag, wanted)]
    if not alike:
        raise InputError(f"{file.name} has no text in {wanted}, only {', '.join(languages[:30])}.")
    return wanted.lower() if wanted.lower() in alike else alike[0]


def _text(variants: dict[str, Element], language: str, other_side: str) -> str | None:
    """A memory that was merged from several may have en-US in one unit and en-GB in the next."""
    alike = (tag for tag in variants if same_language(tag, language))
    tag = language if language in variants else next((t for t in alike if t != other_side), None)
    segment = None if tag is None else variants[tag].find("{*}seg")
    return None if segment is None else text_of(segment, _CODES)


FORMAT = Format("tmx", "TMX", lambda file: root_name(file) == "tmx", _read)
