"""A translation memory's best fuzzy match for each segment of a post-editing campaign."""

import math
from collections.abc import Iterator
from typing import Any

import regex
from django.db import transaction
from django.db.models import F
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from campaigns.models import Campaign, Memory
from campaigns.planning.launch import draft_row
from campaigns.protocols.postedit import LONGEST_TEXT
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.scripts import words
from evalsite.common.transactions import write_step
from mtcore.files.input_file import InputFile
from mtcore.testsets.saving import rows_in
from mtcore.testsets.staging import encoded
from mtcore.testsets.translation_memory import read_memory

MOST_COMPARISONS = 500_000_000
_COMPARISONS_PER_ROW = 1000  # As much work as reading one row, for the pool.
_CELLS_AT_ONCE = 10_000_000
_PUNCTUATION = regex.compile(r"\p{P}")
Pair = tuple[str, str]


def attach_memory(campaign: Campaign, file: InputFile) -> tuple[int, int]:
    """Keep the matches. Returns the numbers of entries, and of segments that get an offer."""
    _check_changeable(campaign)
    entries = rows_in([file])
    segments = campaign.rated_testset.size
    size = entries + segments + entries * segments // _COMPARISONS_PER_ROW
    return pool.run(_attach, campaign, file, size=size)


def _attach(campaign: Campaign, file: InputFile) -> tuple[int, int]:
    testset = campaign.rated_testset
    pairs = read_memory(file, testset.source_lang, testset.target_lang)
    if len(pairs) * testset.size > MOST_COMPARISONS:
        raise InputError(
            f"{file.name} has {len(pairs):,} entries. With {testset.size:,} segments, "
            f"the limit is {MOST_COMPARISONS // testset.size:,}.",
            "file",
        )
    sources = list(testset.segments.values_list("source", flat=True))
    memory = Memory(campaign=campaign, name=file.name[-255:], size=len(pairs))
    memory.matches = best_matches(sources, pairs)
    offered = memory.count_offers(campaign.settings)
    memory.matches = encoded(memory.matches)
    with write_step():
        remove_memory(campaign)
        memory.save()
    return memory.size, offered


@transaction.atomic
def remove_memory(campaign: Campaign) -> None:
    # The plan changes with the memory. This also locks the draft, so it cannot be launched now.
    draft = Campaign.objects.filter(pk=campaign.pk)
    draft.update(workload=None, draft_version=F("draft_version") + 1)
    _check_changeable(campaign)
    Memory.objects.filter(campaign=campaign).delete()


def best_matches(sources: list[str], pairs: list[Pair]) -> list[dict[str, Any] | None]:
    """A match is 1 minus the edit distance in words over the longer length, rounded down.

    Letter case is ignored and a punctuation mark is a word. Only an equal text gets 100. Of entries
    with one source, the last counts.
    """
    entries = {source: target for source, target in pairs if len(target) <= LONGEST_TEXT}
    if not entries:
        return [None] * len(sources)
    known = list(entries)
    matches: list[dict[str, Any] | None] = []
    for source, (index, likeness) in zip(sources, _nearest(sources, known), strict=True):
        theirs = source if source in entries else known[index]
        percent = 100 if theirs == source else min(99, math.floor(round(100 * likeness, 3)))
        match = {"source": theirs, "target": entries[theirs], "percent": percent}
        matches.append(match if percent else None)
    return matches


def _nearest(sources: list[str], known: list[str]) -> Iterator[tuple[int, float]]:
    # Each word becomes one character. Words that no source has can share one: they never match.
    letters: dict[str, str] = {}
    queries = [
        "".join(letters.setdefault(token, chr(len(letters) + 1)) for token in _tokens(source))
        for source in sources
    ]
    choices = ["".join(letters.get(token, "\0") for token in _tokens(text)) for text in known]
    step = max(1, _CELLS_AT_ONCE // len(choices))
    for first in range(0, len(queries), step):
        scores = cdist(
            queries[first : first + step], choices, scorer=Levenshtein.normalized_similarity
        )
        yield from zip(scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist(), strict=True)


def _tokens(text: str) -> list[str]:
    return words(_PUNCTUATION.sub(r" \g<0> ", text.casefold()))


def _check_changeable(campaign: Campaign) -> None:
    if not campaign.protocol.edits_text:
        raise InputError("Only post-editing uses a translation memory.")
    if not draft_row(campaign.pk).exists():
        raise InputError("This campaign has been launched, so its memory is frozen.")
