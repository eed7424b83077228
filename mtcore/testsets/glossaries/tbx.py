"""TermBase eXchange of 2008 (`martif`) and 2019 (`tbx`), TBX-Min, and MultiTerm's own XML."""

from collections.abc import Iterator

from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import LANG, Element, parse_xml, root_name, text_of
from mtcore.testsets.formats import language_choice
from mtcore.testsets.glossaries.entries import Entries, Entry, is_no, is_yes, tidy
from mtcore.testsets.glossaries.languages import choose_languages

ROOTS = ("martif", "tbx", "TBX", "mtf")
# What TBX-Min and MultiTerm call the three levels of TBX 2008.
_LEVELS = {
    "TBX": {"entry": "termEntry", "langGroup": "langSet", "termGroup": "tig"},
    "mtf": {"conceptGrp": "termEntry", "languageGrp": "langSet", "termGrp": "tig"},
}
_STATUSES = {
    "administrativestatus",
    "normativeauthorization",
    "usagestatus",
    "termstatus",
    "status",
}
_NOTES = {"definition", "usagenote", "note"}
_TRANSLATABLE = {"translatable", "translationnote"}


def read_tbx(file: InputFile, source_lang: str, target_lang: str) -> Entries:
    root = parse_xml(file)
    for name, usual in _LEVELS.get(root_name(file), {}).items():
        for element in list(root.iter(f"{{*}}{name}")):
            element.tag = usual
    labels = dict.fromkeys(map(_label, root.iter("{*}langSet", "{*}langSec")))
    tags = {label: language_choice.tidy(label) for label in labels}
    if not tags:
        return Entries([], source_lang, [], [])
    sources, targets = choose_languages(file, list(tags.values()), source_lang, target_lang)
    entries = []
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        entry = Entry(concept.sourceline or 1)
        general, of_terms = list(_fields(concept)), []
        for section in concept.iter("{*}langSet", "{*}langSec"):
            tag = tags[_label(section)]
            if tag not in (*sources, *targets):
                continue
            general += _fields(section)
            for group in section.iter("{*}tig", "{*}ntig", "{*}termSec"):
                own = list(_fields(group))
                of_terms += own
                for term in [text for name, text in own if name == "term" and text]:
                    entry.add(term, list(_statuses(own)), is_source=tag in sources)
        fields = general + of_terms
        entry.note = next((text for name, text in fields if name in _NOTES and text), "")
        if any(name in _TRANSLATABLE and is_no(text) for name, text in fields):
            entry.targets = entry.targets or list(entry.sources)
        entries.append(entry)
    return Entries(entries, source_lang or sources[0], targets, [])


def _label(section: Element) -> str:
    if (language := section.find("{*}language")) is not None:  # MultiTerm's.
        return language.get("lang") or language.get("type", "")
    return section.get(LANG) or section.get("lang", "")


def _statuses(fields: list[tuple[str, str]]) -> Iterator[str]:
    for name, text in fields:
        # "Usage" is a status in some tools, and in others advice such as "Do not use in menus".
        if name in _STATUSES or (name == "usage" and len(text.split()) <= 3):
            yield text
        elif name in ("forbidden", "preferred") and is_yes(text):
            yield name


def _fields(element: Element) -> Iterator[tuple[str, str]]:
    """DCA names a field in its `type`, and DCT in its tag. Groups only wrap fields."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name.endswith("Grp"):
            yield from _fields(child)
        elif name not in ("langSet", "langSec", "tig", "ntig", "termSec"):
            name = name if name == "term" else child.get("type", name)
            yield name.lower().replace(" ", ""), tidy(text_of(child))
