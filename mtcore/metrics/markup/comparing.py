"""What is wrong with the placeholders of a translation, in words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mtcore.metrics.markup.addresses import host_of
from mtcore.metrics.markup.base import Fault, Placeholder, Span, blanked, quoted
from mtcore.metrics.markup.icu_faults import message_faults
from mtcore.metrics.markup.percent import percent_faults
from mtcore.metrics.markup.scanning import Scanned, scan
from mtcore.metrics.markup.tags import first_misplaced

_DOMAIN = re.compile(r"[\w.-]+")
_BRACE = re.compile(r"[{}]")
_MOST_SOUGHT = 20  # Of the missing placeholders, as each takes a search of the whole translation.


def placeholder_faults(source: Scanned, translation: str, language: str = "") -> list[Fault]:
    if translation == source.text:
        return []
    target = scan(translation, language, source)
    if target.message.fault and not source.message.fault:
        return [target.message.fault]
    if source.message.choices or target.message.choices:
        faults = list(message_faults(source, target, language))
    else:
        faults = list(_differences(source, target))
    faults = faults or percent_faults(source.percent_text, target.percent_text, source.dialect)
    return faults or _stray_brace(source, target)


def _stray_brace(source: Scanned, target: Scanned) -> list[Fault]:
    """It stops a formatter even though every placeholder is there."""
    is_formatted = any(each.key.startswith("{") for each in source.placeholders)
    stray = _BRACE.search(target.percent_text)
    if not (is_formatted and stray) or _BRACE.search(source.percent_text):
        return []
    return [Fault(f"This “{stray[0]}” belongs to no placeholder.", stray.span())]


def _differences(source: Scanned, target: Scanned) -> Iterator[Fault]:
    missing = _surplus(source.placeholders, target.placeholders)
    added = _surplus(target.placeholders, source.placeholders)
    if not (missing or added):
        misplaced = first_misplaced(target.placeholders)
        if misplaced and not first_misplaced(source.placeholders):
            tag = quoted(target.text, misplaced.span)
            yield Fault(f"The tags are not properly nested at {tag}.", misplaced.span)
        return
    missing, added, is_reordered = _without_shifted(missing, added, source, target)
    if is_reordered:
        first = next(each for each in added if each.kind == "printf")
        shown = quoted(target.text, first.span)
        message = f"{shown} gets another value than in the source. To reorder, number them: %2$s."
        yield Fault(message, first.span)
        missing, added = ([p for p in side if p.kind != "printf"] for side in (missing, added))
    yield from _in_words(missing, _unexplained(added, source), source, target)


def _surplus(these: Sequence[Placeholder], those: Sequence[Placeholder]) -> list[Placeholder]:
    """Those of `these` that are left when each of `those` has taken one like it."""
    left = Counter(each.key for each in those)
    surplus = []
    for each in these:
        if left[each.key] <= 0:
            surplus.append(each)
        elif each.kind != "date":
            left[each.key] -= 1
    return surplus


def _without_shifted(
    missing: list[Placeholder], added: list[Placeholder], source: Scanned, target: Scanned
) -> tuple[list[Placeholder], list[Placeholder], bool]:
    """A lost %s gives all later ones another number. Only the one that was lost is reported.

    The last value says whether nothing but their order is wrong.
    """

    def as_written(found: list[Placeholder], text: str) -> list[Placeholder]:
        return [p._replace(key=text[p.start : p.end]) if p.kind == "printf" else p for p in found]

    missing, added = as_written(missing, source.text), as_written(added, target.text)
    lost, new = _surplus(missing, added), _surplus(added, missing)
    has_printf = any(each.kind == "printf" for each in added)
    if has_printf and not any(each.kind == "printf" for each in [*lost, *new]):
        return missing, added, True
    return lost, new, False


def _unexplained(added: list[Placeholder], source: Scanned) -> list[Placeholder]:
    """A translation may write out "example.org" as an address, and give more of a date."""
    written = {name.rstrip(".") for name in _DOMAIN.findall(source.text.lower())}
    written -= {host_of(each) for each in source.placeholders if each.kind == "address"}
    return [
        each
        for each in added
        if each.kind != "date" and not (each.kind == "address" and host_of(each) in written)
    ]


def _in_words(
    missing: list[Placeholder], added: list[Placeholder], source: Scanned, target: Scanned
) -> Iterator[Fault]:
    """One that is missing and one of its kind that is new are taken for one that was changed."""
    expected = {source.text[each.start : each.end] for each in source.placeholders}
    replacements: dict[str, list[Placeholder]] = defaultdict(list)
    for each in reversed(added):
        replacements[each.kind].append(each)
    prose = blanked(target.text, (each.span for each in target.placeholders))
    for count, each in enumerate({each.span: each for each in missing}.values()):
        was = quoted(source.text, each.span)
        new = replacements[each.kind].pop().span if replacements[each.kind] else None
        if not new and count < _MOST_SOUGHT and (new := _spaced_out(source.text, each, prose)):
            prose = blanked(prose, [new])
        if new:
            yield Fault(f"{was} has become {quoted(target.text, new)}.", new, each.span)
        else:
            yield Fault(f"{was} is missing.", None, each.span)
    for each in sorted((p for own in replacements.values() for p in own), key=lambda p: p.start):
        is_repeat = target.text[each.start : each.end] in expected
        wrong = "occurs more often than in the source" if is_repeat else "is not in the source"
        yield Fault(f"{quoted(target.text, each.span)} {wrong}.", each.span)


def _spaced_out(source: str, lost: Placeholder, prose: str) -> Span | None:
    """Where it stands with spaces in it, as in "% (name) s", which is how MT often breaks one."""
    signs = "".join(source[lost.start : lost.end].split())
    if lost.kind in ("address", "date") or not 1 < len(signs) <= 80:
        return None
    end = "(?![A-Za-z])" if signs[-1].isalpha() else ""  # "%s" is not in "100 % sicher".
    found = re.search(" ?".join(map(re.escape, signs)) + end, prose)
    return found.span() if found else None
