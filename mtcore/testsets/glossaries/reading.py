"""A glossary from a file."""

from typing import NamedTuple

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import root_name
from mtcore.metrics.terms.glossary import Glossary
from mtcore.testsets.glossaries import tbx
from mtcore.testsets.glossaries.table import read_table

MOST_PAIRS = 200_000
LONGEST_TERM = 200
_LONGEST_NOTE = 500


class ReadGlossary(NamedTuple):
    glossary: Glossary
    warnings: list[str]
    names_language: bool  # The file says that it is in the target language.


def read_glossary(file: InputFile, source_lang: str, target_lang: str) -> ReadGlossary:
    """Without a source language, a file that has just one other language gives that."""
    root = root_name(file)
    is_tbx = root in tbx.ROOTS
    if root and not is_tbx and file.suffix not in (".csv", ".tsv"):
        raise InputError(f"{file.name} is XML, but not TBX. Export it as TBX, CSV or XLSX.")
    if file.suffix in (".po", ".pot"):
        raise InputError(f"{file.name} is a PO file. Export its terms as TBX, CSV or XLSX.")
    read = tbx.read_tbx if is_tbx else read_table
    entries, source_lang, varieties, warnings = read(file, source_lang, target_lang)
    whole = [entry for entry in entries if entry.sources and entry.has_translation]
    if not whole:
        raise InputError(f"{file.name} has no term with a translation into {target_lang}.")
    if not source_lang:
        raise InputError(
            f"{file.name} does not name its source language. Give it, to allow for inflection.",
            "source_lang",
        )
    pairs = sum(len(e.sources) * (len(e.targets) + len(e.forbidden)) for e in whole)
    limits.check_count(file.name, pairs, MOST_PAIRS, "pairs of a term and a translation")
    for entry in whole:
        if max(map(len, entry.sources + entry.targets + entry.forbidden)) > LONGEST_TERM:
            raise file.error(entry.line, f"a term has more than {LONGEST_TERM} characters.")
        if len(entry.note) > _LONGEST_NOTE:
            entry.note = f"{entry.note[:_LONGEST_NOTE]}…"
    if varieties[1:]:
        warnings.append(
            f"{file.name} has terms in {', '.join(varieties[:30])}. All count as right, since none "
            f"is exactly the target language, {target_lang}."
        )
    if left_out := [entry for entry in entries if not (entry.sources and entry.has_translation)]:
        words = (w for e in left_out for w in (*e.sources, *e.targets, *e.forbidden))
        example = f", such as “{word[:40]}”" if (word := next(words, "")) else ""
        warnings.append(
            f"Entries of {file.name} that lack one of the two languages, and were left out: "
            f"{len(left_out):,}{example}."
        )
    terms = (term for entry in whole for term in entry.terms())
    return ReadGlossary(Glossary(terms, source_lang, target_lang), warnings, bool(varieties))
