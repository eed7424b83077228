"""gettext's PO files, parsed by translate-toolkit."""

import codecs
import gettext
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile, check_encoding
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector

if TYPE_CHECKING:
    from translate.storage.pypo import pofile

# Not with `re`, for the reason given in `xml_files`.
_ENTRY = regex.compile(r'^msgid[ \t]+".*\n(?:\s*".*\n)*+\s*(?:msgstr|msgid_plural)\b', regex.M)
# The plural is read in its form for five: that for two is a dual in Arabic and Slovene.
_MANY = 5
_FUZZY = "Translations in {} that are marked as fuzzy, and were left out"
_FORMS = f"Plurals in {{}} of which only the forms for 1 and {_MANY} were read"


def _recognises(file: InputFile) -> bool:
    return file.suffix in (".po", ".pot") or bool(_ENTRY.search(file.head))


def _read(file: InputFile, choices: Choices) -> Texts:
    store = _parse(file)
    header = store.parseheader()
    found = Collector(file.name)
    left_out: Counter[str] = Counter()
    forms: tuple[int, ...] = ()
    for unit in store.unit_iter():
        context, singular = unit.getcontext(), str(unit.source)
        name = f"{context}|{singular}" if context else singular
        entries = [(name, singular, str(unit.target))]
        if unit.hasplural():
            forms = forms or _plural_forms(file, store)
            targets = [str(text) for text in getattr(unit.target, "strings", [unit.target])]
            one, many = (targets[form] if 0 <= form < len(targets) else "" for form in forms)
            entries = [(name, singular, one), (f"{name}|plural", str(unit.source.strings[1]), many)]
            left_out[_FORMS] += len(targets) > 2
        note = "\n".join(filter(None, [context, unit.getnotes("developer").strip()]))
        for own_id, source, target in entries:
            key = len(found)
            found.segment(key, Place(id=own_id, note=note), source)
            # Tools that fill in machine translations mark them as fuzzy too.
            if unit.isfuzzy() and target and not choices.is_output:
                left_out[_FUZZY] += 1
                target = ""
            found.translation(key, "reference", target, is_reference=True)
    texts = found.texts(header.get("X-Source-Language", ""), _language(header.get("Language", "")))
    texts.warnings += [f"{what.format(file.name)}: {n:,}." for what, n in left_out.items() if n]
    return texts


def _parse(file: InputFile) -> "pofile":
    from translate.storage import poparser, pypo

    file.check_lines()
    store = pypo.pofile(noheader=True)
    lines = [f"{line}\n" for line in file.lines]
    try:
        poparser.parse_units(poparser.PoParseState(lines, store.create_unit), store)
    except (ValueError, LookupError) as error:
        raise InputError(f"{file.name} is not a valid PO file. {str(error)[:200]}") from error
    if file.encoding or codecs.lookup(store.encoding).name in ("utf-8", "ascii"):
        return store
    return _parse(replace(file, encoding=check_encoding(store.encoding)))  # As its header says.


def _plural_forms(file: InputFile, store: "pofile") -> tuple[int, ...]:
    """Which of an entry's translations are for one thing and for many."""
    rule = store.getheaderplural()[1]
    try:
        form = gettext.c2py(rule or "n != 1")
        return form(1), form(_MANY)
    except (ValueError, SyntaxError, ZeroDivisionError) as error:
        raise InputError(f"{file.name} has a Plural-Forms header that is not valid.") from error


def _language(label: str) -> str:
    """gettext writes a script after @, as in sr@latin."""
    language, _, variant = label.partition("@")
    script = {"latin": "Latn", "cyrillic": "Cyrl"}.get(variant)
    return f"{language.partition('_')[0]}-{script}" if script else language


FORMAT = Format("po", "gettext PO", _recognises, _read, order=40)
