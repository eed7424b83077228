"""TMX, the exchange format of translation memories."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from evalsite.common.errors import InputError
from evalsite.common.languages import same_language, same_script
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import LANG, Element, parse_xml, root_name, text_of
from mtcore.testsets.formats.base import Choices, Format, Place, Texts
from mtcore.testsets.formats.collector import Collector
from mtcore.testsets.formats.inline_codes import InlineCodes
from mtcore.testsets.formats.language_choice import ask_for, closest, tidy

Variants = dict[str, Element]
"""A unit's text in each of its languages."""


def _read(file: InputFile, choices: Choices) -> Texts:
    root = parse_xml(file)
    tag_of = cache(tidy)

    def variants_of(unit: Element) -> Variants:
        variants: Variants = {}
        for variant in unit.iterfind("{*}tuv"):
            variants.setdefault(tag_of(variant.get(LANG) or variant.get("lang", "")), variant)
            limits.check_count(
                file.name, tag_of.cache_info().currsize, limits.MOST_COLUMNS, "languages"
            )
        return variants

    header = root.find("{*}header")
    declared = "" if header is None else tidy(header.get("srclang", ""))
    languages = _Languages(file, Counter(tuple(variants_of(unit)) for unit in root.iter("{*}tu")))
    sources, targets = languages.sides(declared, choices)
    found, skipped = Collector(file.name), 0
    for number, unit in enumerate(root.iter("{*}tu")):
        variants, codes = variants_of(unit), InlineCodes()
        source = next((variants[tag] for tag in sources if tag in variants), None)
        target = next((variants[tag] for tag in targets if tag in variants), None)
        if source is None:
            skipped += 1
            continue
        notes = (*unit.iterfind("{*}note"), *source.iterfind("{*}note"))
        note = "\n".join(text_of(note).strip() for note in notes)
        found.segment(number, Place(id=unit.get("tuid", ""), note=note), _text(source, codes))
        if targets:
            text = "" if target is None else _text(target, codes)
            found.translation(number, "reference", text, is_reference=True)
    texts = found.texts(sources[0], next(iter(targets), ""))
    texts.has_private_notes = True  # In a memory they are mostly remarks on the translation.
    if skipped:
        texts.warnings.append(f"Units of {file.name} with no {sources[0]} text: {skipped:,}.")
    return texts


def _text(variant: Element, codes: InlineCodes) -> str:
    segment = variant.find("{*}seg")
    # Some exporters leave out the <seg>.
    return codes.text(variant).strip() if segment is None else codes.text(segment)


class _Languages:
    def __init__(self, file: InputFile, units: Counter[tuple[str, ...]]) -> None:
        """`units` counts the units that have each combination of languages."""
        counts: Counter[str] = Counter()
        for tags, count in units.items():
            counts.update(dict.fromkeys(tags, count))
        if not counts:
            raise InputError(f"{file.name} holds no translation units.")
        self.file, self.units = file, units
        self.tags = [tag for tag, _ in counts.most_common()]

    def sides(self, declared: str, choices: Choices) -> tuple[list[str], list[str]]:
        """The tags that mark the source, and those that mark the target."""
        if choices.source_lang:
            sources = self._named("source", choices.source_lang, self.tags, declared)
        else:
            taken = (
                self._named("target", choices.target_lang, self.tags) if choices.target_lang else []
            )
            free = [tag for tag in self.tags if tag not in taken] or self.tags
            likely = [tag for tag in free if tag == declared]
            likely += [tag for tag in free if same_language(tag, declared)]
            sources = self._alike((likely or free)[0], free)
        rest = [tag for tag in self.tags if tag not in sources]
        if choices.target_lang:
            if not rest:
                raise InputError(f"{self.file.name} has text only in {', '.join(sources)}.")
            return sources, self._named("target", choices.target_lang, rest)
        targets = self._alike(rest[0], rest) if rest else []
        if len(targets) < len(rest):
            raise ask_for("target", self.file, self.tags)
        return sources, targets

    def _named(self, side: str, wanted: str, tags: list[str], likely: str = "") -> list[str]:
        options = closest(self.file, wanted, tags)
        if likely in options:
            return self._alike(likely, tags)
        alike = self._alike(options[0], tags)
        if not set(options) <= set(alike):
            raise ask_for(side, self.file, options)
        return alike

    def _alike(self, tag: str, tags: Sequence[str]) -> list[str]:
        """A memory that was merged from several may have en-US in one unit and en-GB in the next.

        Where one unit has both, the file tells them apart, and neither stands for the other.
        """
        beside = {other for unit in self.units if tag in unit for other in unit}
        others = (other for other in tags if other not in beside and same_script(other, tag))
        return [tag, *others]


FORMAT = Format("tmx", "TMX", lambda file: root_name(file) == "tmx", _read)
