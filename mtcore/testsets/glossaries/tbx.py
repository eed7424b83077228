"""TermBase eXchange: TBX 2008 (`martif`), and TBX 2019 (`tbx`) in its DCA and DCT styles."""

from collections.abc import Iterator

from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import LANG, Element, parse_xml, text_of
from mtcore.testsets.formats import language_choice
from mtcore.testsets.glossaries.entries import Entries, Entry, is_forbidden, tidy
from mtcore.testsets.glossaries.languages import choose_languages

ROOTS = ("martif", "tbx")
_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "status"}
_NOTES = {"definition", "usagenote", "note"}


def read_tbx(file: InputFile, source_lang: str, target_lang: str) -> Entries:
    root = parse_xml(file)
    labels = dict.fromkeys(map(_label, root.iter("{*}langSet", "{*}langSec")))
    tags = {label: language_choice.tidy(label) for label in labels}
    if not tags:
        return Entries([], source_lang, [])
    sources, targets = choose_languages(file, list(tags.values()), source_lang, target_lang)
    entries = []
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        entry = Entry(concept.sourceline or 1)
        notes = [text for name, text in _fields(concept) if name in _NOTES]
        for section in concept.iter("{*}langSet", "{*}langSec"):
            tag = tags[_label(section)]
            if tag not in (*sources, *targets):
                continue
            notes += [text for name, text in _fields(section) if name in _NOTES]
            for term, status in _terms(section):
                if tag in sources:  # A source may well use a deprecated word.
                    entry.sources.append(term)
                elif is_forbidden(status):
                    entry.forbidden.append(term)
                elif status.lower().startswith("preferred"):
                    entry.targets.insert(0, term)
                else:
                    entry.targets.append(term)
        entry.note = next(filter(None, notes), "")
        entries.append(entry)
    return Entries(entries, source_lang or sources[0], [])


def _label(section: Element) -> str:
    return section.get(LANG) or section.get("lang", "")


def _terms(section: Element) -> Iterator[tuple[str, str]]:
    """Each term with its status."""
    for group in section.iter("{*}tig", "{*}ntig", "{*}termSec"):
        fields = list(_fields(group))
        statuses = [text for name, text in fields if name in _STATUSES]
        if ("forbidden", "true") in ((name, text.lower()) for name, text in fields):
            statuses.append("forbidden")
        status = next(filter(is_forbidden, statuses), "".join(statuses[:1]))
        yield from ((text, status) for name, text in fields if name == "term" and text)


def _fields(element: Element) -> Iterator[tuple[str, str]]:
    """DCA names a field in its `type`, and DCT in its tag. Groups only wrap fields."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name.endswith("Grp"):
            yield from _fields(child)
        elif name not in ("langSet", "langSec", "tig", "ntig", "termSec"):
            name = name if name == "term" else child.get("type", name)
            yield name.lower().replace(" ", ""), tidy(text_of(child))
