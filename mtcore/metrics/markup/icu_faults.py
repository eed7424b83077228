"""Compares two ICU messages, whose plural forms differ with their languages.

A translator may move words into the branches or out of them. So each branch is compared as the
whole sentence that it gives, with the source's sentence for the same case.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from mtcore.metrics.markup.base import Fault, Placeholder, quoted
from mtcore.metrics.markup.icu import Branch, Choice
from mtcore.metrics.markup.scanning import Scanned
from mtcore.metrics.markup.tags import first_misplaced

_CATEGORY = re.compile(r"zero|one|two|few|many|other|=\d+(?:\.\d+)?")
_MAY_SPELL_OUT = re.compile(r"zero|one|two|=.*")  # "One file" needs no number.
_QUOTED_BRACE = re.compile(r"(?<!')(?:'')*+'\{(?=\w)")
# The common languages that have only the category "other" in CLDR.
_WITHOUT_PLURAL = {"zh", "yue", "ja", "ko", "vi", "th", "id", "ms", "my", "km", "lo"}
_MOST_SENTENCES = 100  # Each takes a pass over the message.

Case = dict[str, str]
"""A selector for some of the arguments. The rest take "other"."""


def message_faults(source: Scanned, target: Scanned, language: str) -> Iterator[Fault]:
    if faults := list(_choice_faults(source, target, language)):
        yield from faults
        return
    known = {each.key for each in source.placeholders}
    known |= {f"{{{choice.name}}}" for choice in source.message.choices}
    for each in target.placeholders:
        if each.key not in known:
            yield Fault(f"{quoted(target.text, each.span)} is not in the source.", each.span)
    if (quote := _QUOTED_BRACE.search(target.text)) and not _QUOTED_BRACE.search(source.text):
        message = "An apostrophe before “{” turns the placeholder into text. Double it, or use ’."
        yield Fault(message, quote.span())
    branches = (b for choice in target.message.choices for b in choice.branches.values())
    by_case = {tuple(_case_of(branch).items()): branch for branch in branches}
    reported = set()
    for branch in islice(by_case.values(), _MOST_SENTENCES) if by_case else [None]:
        for fault in _sentence_faults(source, target, branch):
            if (place := fault.source_span or fault.span) not in reported:
                reported.add(place)
                yield fault


def _choice_faults(source: Scanned, target: Scanned, language: str) -> Iterator[Fault]:
    wanted = {(choice.name, choice.type): choice for choice in source.message.choices}
    given = {(choice.name, choice.type) for choice in target.message.choices}
    for (name, kind), choice in wanted.items():
        if (name, kind) not in given and not (choice.is_plural and language in _WITHOUT_PLURAL):
            yield Fault(f"The {kind} of “{name}” is missing.", None, choice.span)
    arguments = {each.key for each in source.placeholders} | {f"{{{name}}}" for name, _ in wanted}
    cases: dict[str, dict[str, Branch]] = {}
    for choice in source.message.choices:
        cases.setdefault(choice.name, {}).update(choice.branches)
    for choice in target.message.choices:
        if f"{{{choice.name}}}" not in arguments:
            yield Fault(f"The source has no argument “{choice.name}”.", choice.span)
        else:
            yield from _selector_faults(choice, cases.get(choice.name, ()))


def _selector_faults(choice: Choice, cases: Collection[str]) -> Iterator[Fault]:
    whose = f"The {choice.type} of “{choice.name}”"
    for selector, branch in choice.branches.items():
        if choice.is_plural and not _CATEGORY.fullmatch(selector):
            yield Fault(f"“{selector}” is not a plural category.", branch.selector_span)
        elif not choice.is_plural and cases and selector not in cases:
            yield Fault(f"{whose} has no case “{selector}” in the source.", branch.selector_span)
    needed = ["other"] if choice.is_plural or not cases else cases
    if lacking := next((case for case in needed if case not in choice.branches), None):
        yield Fault(f"{whose} lacks the case “{lacking}”.", choice.span)


def _case_of(branch: Branch | None) -> Case:
    case = {}
    while branch:
        case[branch.choice.name] = branch.selector
        branch = branch.choice.parent
    return case


def _sentence_faults(source: Scanned, target: Scanned, branch: Branch | None) -> Iterator[Fault]:
    case = _case_of(branch)
    spelt_out = {f"{{{name}}}" for name in case if _MAY_SPELL_OUT.fullmatch(case[name])}
    expected, found = _sentence(source, case), _sentence(target, case)
    present = {each.key for each in found} | spelt_out
    missing = [each for each in expected if each.key not in present]
    where = f" from the case “{branch.selector}”" if branch else ""
    for each in missing:
        span = branch.selector_span if branch else None
        yield Fault(f"{quoted(source.text, each.span)} is missing{where}.", span, each.span)
    if not missing and (misplaced := first_misplaced(found)) and not first_misplaced(expected):
        tag = quoted(target.text, misplaced.span)
        yield Fault(f"The tags are not properly nested at {tag}.", misplaced.span)


def _sentence(scanned: Scanned, case: Case) -> list[Placeholder]:
    """The placeholders that are shown in this case."""
    unused = []
    for choice in scanned.message.choices:
        selector = case.get(choice.name, "other")
        chosen = choice.branches.get(selector) or choice.branches.get("other")
        unused += [(b.start, b.end) for b in choice.branches.values() if b is not chosen]
    unused.sort(reverse=True)
    shown = []
    for each in scanned.placeholders:
        while unused and unused[-1][1] <= each.start:
            unused.pop()
        if not unused or each.start < unused[-1][0]:
            shown.append(each)
    return shown
