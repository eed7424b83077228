"""A campaign for each of an evaluation's test sets, with the raters who have its languages."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

from django.db import transaction

from campaigns.models import Campaign, Person
from campaigns.planning import launch
from campaigns.planning.copying import free_name
from campaigns.planning.drafts import plan_draft, store_draft, workload_of
from campaigns.planning.earlier import reusable, why_not_reusable
from campaigns.planning.planner import NothingToRate
from campaigns.planning.settings import Draft
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.languages import are_close
from mtcore.models import TestSet
from mtcore.testsets.formats.language_choice import standing_for
from mtcore.testsets.pairs.reading import naming

OF_ONE_TESTSET = (
    *("outputs", "people", "raters", "reuse", "baseline", "selection"),
    *("crowd_size", "crowd_code", "tutorial", "tutorial_required"),
)
"""The settings that make no sense for several languages at once."""


def people_by_testset(
    people: Collection[Person], testsets: Sequence[TestSet]
) -> dict[TestSet, list[Person]]:
    """A rater needs the target language, and where the test sets differ in it, the source's too."""
    sources = list({testset.source_lang for testset in testsets})
    targets = list({testset.target_lang for testset in testsets})

    @cache
    def covered(tag: str, is_source: bool) -> list[str]:
        """Someone with pt-BR is not given pt-PT if both are rated, but someone with pt is."""
        tags = sources if is_source else targets
        return standing_for(tag, tags) or [other for other in tags if _is_like(tag, other)]

    def has(person: Person, language: str, is_source: bool) -> bool:
        tags = filter(None, [*person.languages, person.native_language])
        return any(language in covered(tag, is_source) for tag in tags)

    return {
        testset: [
            person
            for person in people
            if has(person, testset.target_lang, False)
            and (len(sources) == 1 or has(person, testset.source_lang, True))
        ]
        for testset in testsets
    }


def _is_like(tag: str, other: str) -> bool:
    """As Norwegian is like Bokmål. One language in two scripts is not."""
    return are_close(tag, other) and tag.split("-")[0] != other.split("-")[0]


def own_settings(
    testset: TestSet, name: str, systems: Collection[str], people: Sequence[Person]
) -> dict[str, Any]:
    """What differs between the campaigns. A pair rates those of the systems that it has."""
    outputs = testset.outputs.filter(system__name__in=systems).values_list("pk", flat=True)
    with naming((testset.source_lang, testset.target_lang)):
        if not outputs:
            raise InputError("it has none of the chosen systems. Leave this pair out.")
        if not people:
            raise InputError(
                "none of the chosen raters has these languages. Give a rater’s languages on the "
                "project’s Raters page, or leave this pair out."
            )
    pair = f"{testset.source_lang}-{testset.target_lang}"
    return {
        "name": free_name(testset.project, f"{name[: 110 - len(pair)]} {pair}"),
        "outputs": list(outputs),
        "people": [person.pk for person in people],
    }


def save_drafts(drafts: Sequence[Draft], *, reuse: bool) -> list[Campaign]:
    """All or none. With `reuse`, each takes over from every campaign of the project that fits.

    Where identical outputs are skipped, a pair that has no others gets no campaign.
    """
    size = sum(draft.testset.size * len(draft.outputs) for draft in drafts)
    return pool.run(_save, drafts, reuse, size=size)


def _save(drafts: Sequence[Draft], reuse: bool) -> list[Campaign]:
    planned = []
    for draft in drafts:
        if reuse and not (draft.goal or draft.scores_document):
            draft = replace(draft, reuse=_origins(draft))
        pair = draft.testset.source_lang, draft.testset.target_lang
        with naming(pair), suppress(NothingToRate):
            planned.append((draft, plan_draft(draft)))
    if not planned:
        raise InputError("The systems have the same texts in every pair, so nothing needs a rater.")
    with transaction.atomic():
        return [store_draft(draft, workload) for draft, workload in planned]


def _origins(draft: Draft) -> list[int]:
    return [
        origin.pk
        for origin in reusable(draft.testset, draft.protocol)
        if not why_not_reusable(origin, draft.testset, draft.protocol, draft.settings)
    ]


def launch_all(drafts: Sequence[Campaign]) -> None:
    """None is launched while any is known to be unfit."""
    for draft in drafts:
        with _naming(draft):
            if problem := workload_of(draft).problem:
                raise InputError(problem)
            launch.check_ready(draft)
    for draft in drafts:
        with _naming(draft):
            launch.launch(draft, draft.draft_version)


def _naming(campaign: Campaign) -> AbstractContextManager[None]:
    return naming((campaign.rated_testset.source_lang, campaign.rated_testset.target_lang))
