"""What the headings of a test set's table mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from mtcore.files.json_files import NESTED
from mtcore.files.tables import column_key
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.collector import names_a_reference

TEXT_ROLES = frozenset({"source", "reference", "output", "target", "text"})
"""The last two are headings whose role depends on the rest of the table."""

# Where two columns claim a role that only one can have, the earlier heading here wins.
_HEADINGS = {
    "source": "source src sourcetext srctext sourcesentence sourcesegment sourcedoc original "
    "sourcestring originaltext transcript",
    "target": "target tgt trg targettext tgttext targetsentence targetsegment translation "
    "targetstring translatedtext",
    "text": "text sentence",
    "reference": "reference ref referencetext referencetranslation humantranslation references",
    "output": "hypothesis hyp mt machinetranslation mtoutput systemoutput prediction output",
    "document": "document doc docname documentid docid",
    "origlang": "origlang originallanguage",
    "domain": "domain genre",
    "id": "globalsegid segmentid segid segment id sentenceid stringid itemid line number key "
    "idx index lineid linenumber",
    "note": "evaluationinstruction evaluationinstructions context instructions instruction note",
    "media": "media video videopath screenshot screenshotpath image audio multimodalinputpath "
    "mediafile mediapath videofile audiofile audiopath imagefile imagepath picture",
    "system": "system systemname systemid",
    "pair": "lp langpair languagepair direction",
    "source-lang": "sourcelang srclang sourcelanguage",
    "target-lang": "targetlang tgtlang trglang targetlanguage",
    "language": "language lang iso6393",
    "script": "iso15924",
    # WMT24++ has WMT24's own reference in original_target, and WMT26 a corrected source.
    "ignore": "comment comments notes remark remarks status date url rater category severity "
    "originaltarget goldtranscript prompt promptinstruction multimodalinstruction reasoning topic "
    "split path license glottocode variant lastupdated",
}
_KNOWN = {
    key: (role, rank) for role, keys in _HEADINGS.items() for rank, key in enumerate(keys.split())
}
_RATERS = "(?:the)?(?:rater|annotator|evaluator)s?"
_NOTES = "(?:context|instructions?|notes?)"
# “Rater notes” are as likely to be by them.
_FOR_RATERS = re.compile(f"{_NOTES}(?:for|to){_RATERS}|{_RATERS}(?:context|instructions?)")
_REMARKS = re.compile(
    r"(?<![^\W_])(?:comments?|notes?|remarks?)(?![^\W_])|^descriptions?$"
    r"|(?:internal|private)[\W_]+(?:context|instruction)"
    r"|(?:context|instructions?)[\W_]+(?:internal|private)",
    re.I,
)
_PREFIX = re.compile(r"(reference|output)\s*:\s*(.+)", re.I)
_WITH_LABEL = re.compile(r"(\w+)\s*[(\[](.*)[)\]]|(source|src|target|tgt)[\W_]+(.+)", re.I)
_LABEL_FIRST = re.compile(r"(?!is_)(.+?)[\W_]+(source|src|target|tgt)[)\]]?", re.I)
_LANGUAGE = re.compile(
    r"(?:(?:sentence|text|translation)[\W_]+)?"
    r"([a-z]{2,3}(?:[-_][a-z]{2,4}){0,2}?|[a-z]{4,20})(?:[\W_](?:sentence|text))?",
    re.I,
)


def known_role(heading: str) -> str:
    """The role that a heading names, if any."""
    return _known_role(heading.strip()[:200])


@lru_cache(maxsize=512)  # A file's first rows are looked at once for each separator.
def _known_role(heading: str) -> str:
    if prefixed := _PREFIX.fullmatch(heading):
        return prefixed[1].lower()
    if known := _KNOWN.get(column_key(heading)) or _KNOWN.get(column_key(_parts(heading)[0])):
        return known[0]
    if _FOR_RATERS.fullmatch(column_key(heading)):
        return "note"
    is_name = len(heading.split()) <= 3  # And no sentence, such as “Human rights are at stake.”
    return "reference" if is_name and NESTED not in heading and names_a_reference(heading) else ""


def rank_of(heading: str) -> int:
    return _KNOWN.get(column_key(heading), ("", 0))[1]


def is_private_note(heading: str) -> bool:
    """`note` may head remarks among colleagues, as `notes` does. `context` is meant for raters,
    unless a label says more than its language, as in “Context (internal)”."""
    if _FOR_RATERS.fullmatch(column_key(heading)):
        return False
    name, label = _parts(heading)
    is_labelled = bool(label) and known_role(heading) == "note" and not language_of(label)
    return is_labelled or column_key(name) == "note"


def names_remarks(heading: str) -> bool:
    """Such as “Reviewer comment”. Taken for a system, they would be shown to raters."""
    return bool(_REMARKS.search(heading.strip()[:200]))


def notes_among(header: Sequence[str], columns: Sequence[int]) -> list[int]:
    """Of the columns with notes, those that are read. WMT's `instruction` is for the systems."""
    for_raters = [index for index in columns if not is_private_note(header[index])]
    of_wmt = [i for i in columns if column_key(header[i]).startswith("evaluationinstruction")]
    if of_wmt:
        return [index for index in for_raters if column_key(header[index]) != "instruction"]
    return for_raters or list(columns)


def states_its_role(heading: str) -> bool:
    """True of `reference: NAME` and `output: NAME`."""
    return bool(_PREFIX.fullmatch(heading.strip()))


def name_of(heading: str) -> str:
    prefixed = _PREFIX.fullmatch(heading)
    return " ".join((prefixed[2] if prefixed else heading).split())


def language_of(heading: str) -> str:
    """The language that a heading such as `de`, `German` or `sentence_deu_Latn` is."""
    found = None if known_role(heading) else _LANGUAGE.fullmatch(heading.strip())
    tag = tag_or_blank(found[1]) if found else ""
    # Nearly any three letters are some language's code, so those count only with a script.
    return "" if len(tag) == 3 and found and len(found[1]) == 3 else tag


def language_beside(heading: str) -> str:
    """The language in a heading such as “Target (DE)”."""
    return language_of(_parts(heading)[1])


def _parts(heading: str) -> tuple[str, str]:
    """“Source (EN)”, “source_en” and “English (source)” are a role's name with a label."""
    heading = unicodedata.normalize("NFKC", heading.strip()[:200])  # Full-width brackets too.
    if (found := _LABEL_FIRST.fullmatch(heading)) and language_of(found[1]):
        return found[2], found[1]
    found = _WITH_LABEL.fullmatch(heading)
    if found and (found[1] or language_of(found[4])):
        return found[1] or found[3], found[2] or found[4] or ""
    return heading, ""
