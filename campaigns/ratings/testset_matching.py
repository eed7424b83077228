"""Matches ratings from elsewhere with the segments and outputs of a test set."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy

from campaigns.ratings.imported_blocks import with_texts
from campaigns.ratings.readers.base import Reading
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.models import Output, TestSet
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.formats.collector import names_a_reference

Key = int | str
Matches = dict[str, Output | None]
"""Each system's name in the files, and its output."""


def attach(reading: Reading, testset: TestSet, chosen: Mapping[str, str]) -> Matches:
    """Give the ratings the test set's segment numbers and system names.

    `chosen` names the output for a system whose name does not tell, or "" for none.
    """
    numbers = _segment_numbers(reading, testset)
    matches = _match_systems(reading, testset, chosen)
    for rating in reading.ratings:
        output = matches[rating.system]
        rating.segment = numbers[rating.segment]
        rating.system = output.system.name if output else rating.system
    _check_texts(reading, testset, {o.system.name: o for o in matches.values() if o})
    if alone := [name for name, output in matches.items() if not output]:
        reading.warnings.append(f"{testset} has no output for {', '.join(alone[:20])}.")
    return matches


def _segment_numbers(reading: Reading, testset: TestSet) -> dict[Key, int]:
    rated = {rating.segment: _tidied(rating.source) for rating in reading.ratings}
    rows = list(testset.segments.values_list("source", "id_in_document"))
    sources = [_tidied(source) for source, _ in rows]
    ids = [key for _, key in rows]
    by_id = {key: n for n, key in enumerate(ids, 1)} if len(set(ids)) == len(ids) else {}
    by_number = {str(number): number for number in range(1, len(rows) + 1)}
    fitting = []
    for known in (by_number, by_id):
        numbers = {key: known.get(str(key), 0) for key in rated}
        if all(n and rated[key] in ("", sources[n - 1]) for key, n in numbers.items()):
            fitting.append(numbers)
    if fitting:
        if fitting[0] != fitting[-1]:
            reading.warnings.append(f"Segments were taken to count from 1, not as {testset}'s ids.")
        return fitting[0]
    if all(rated.values()):
        return _numbers_by_source(rated, sources, testset)
    stray = next((key for key in rated if str(key) not in by_number), None)
    cause = f"has no segment {stray}" if stray is not None else "has other source texts"
    raise InputError(f"{testset} {cause}. Its segments count from 1 to {len(rows):,}.", "testset")


def _numbers_by_source(
    rated: dict[Key, str], sources: list[str], testset: TestSet
) -> dict[Key, int]:
    """A text that occurs several times is matched in the order of its occurrences."""
    free = defaultdict(list)
    for number in range(len(sources), 0, -1):
        free[sources[number - 1]].append(number)
    numbers = {}
    for key in sorted(rated):
        if not free[rated[key]]:
            cause = f"The source of segment {key} is not in {testset}: “{rated[key][:60]}”."
            raise InputError(cause, "testset")
        numbers[key] = free[rated[key]].pop()
    return numbers


def _match_systems(reading: Reading, testset: TestSet, chosen: Mapping[str, str]) -> Matches:
    outputs = {output.system.name: output for output in testset.outputs.select_related("system")}
    matches: Matches = {}
    taken: dict[str, str] = {}
    systems = sorted({rating.system for rating in reading.ratings})
    spare = [name for name in outputs if name not in systems and name not in chosen.values()]
    for system in systems:
        name = chosen.get(system, system if system in outputs else _likely(system, spare, systems))
        if name and name not in outputs:
            raise InputError(f"{testset} has no output named {name}.", "systems")
        first = taken.setdefault(name or system, system)
        if first != system:
            raise InputError(f"{first} and {system} would be one system.", "systems")
        matches[system] = outputs.get(name)
    return matches


def _likely(system: str, names: Sequence[str], systems: Sequence[str]) -> str:
    """WMT names a system newstest2016.uedin.4313.de-en in one file and uedin in another."""
    found = [name for name in names if _alike(system, name)]
    is_clear = len(found) == 1 and sum(_alike(each, found[0]) for each in systems) == 1
    return found[0] if is_clear else ""


def _alike(one: str, other: str) -> bool:
    one, other = f".{one.casefold()}.", f".{other.casefold()}."
    return one in other or other in one


def _check_texts(reading: Reading, testset: TestSet, outputs: dict[str, Output]) -> None:
    differing = {
        rating.system
        for rating in reading.ratings
        if rating.kind == "system" and rating.target and rating.system in outputs
        if _tidied(rating.target) != _tidied(outputs[rating.system].texts[int(rating.segment) - 1])
    }
    if differing:
        listed = ", ".join(sorted(differing))
        reading.warnings.append(f"Some rated texts differ from those in {testset}: {listed}.")
    marked = (copy(rating) for rating in reading.ratings if rating.spans not in ("", "[]"))
    for rating in with_texts(marked, testset, outputs.values()):
        for span in json.loads(rating.spans):
            if 0 < len(getattr(rating, span["side"])) < (span["end"] or 0):
                raise InputError(
                    f"A span of {rating.rater} on {rating.system}, segment {rating.segment}, ends "
                    f"past its text in {testset}. Are these the texts that were rated?",
                    "testset",
                )


def _tidied(text: str | None) -> str:
    return " ".join((text or "").split())


def has_texts(ratings: Sequence[Rating]) -> bool:
    return all(rating.source for rating in ratings) and any(rating.target for rating in ratings)


def as_testset(ratings: Sequence[Rating]) -> Texts:
    """The texts that the ratings brought, with the ratings' segments as their ids."""
    first = {rating.segment: rating for rating in reversed(ratings)}
    keys = sorted(first) if isinstance(ratings[0].segment, int) else list(reversed(first))
    outputs: dict[str, dict[Key, str]] = {}
    for rating in ratings:
        if rating.kind == "system" and rating.target:
            outputs.setdefault(rating.system, {})[rating.segment] = rating.target
    limits.check_shape("The test set", len(keys), len(outputs))
    rows = [first[key] for key in keys]
    texts = Texts(
        [Place(row.document, str(row.segment), row.origlang[:35], row.domain) for row in rows],
        [row.source for row in rows],
        outputs={name: [found.get(key) for key in keys] for name, found in outputs.items()},
    )
    for name in filter(names_a_reference, outputs):
        texts.references[name] = texts.outputs.pop(name)
    if any(row.reference for row in rows) and not texts.references:
        texts.references["reference"] = [row.reference or None for row in rows]
    return texts
