"""Copying a campaign, in any state, into a new draft on its own test set or on another."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from campaigns.models import Campaign, Memory, Participant, Practice
from campaigns.models.campaigns import PARTLY_DELETED
from campaigns.models.people import PROFILE
from campaigns.planning.drafts import plan_draft, store_draft
from campaigns.planning.prefill_origins import origins_for
from campaigns.planning.settings import SETTINGS, Draft, read_draft, stored_values
from evalsite.accounts.models import Project
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.models import TestSet
from mtcore.testsets.assemble import unused_name
from mtcore.testsets.staging import encoded


@dataclass
class Proposal:
    """The settings that a copy starts with."""

    values: dict[str, Any]
    missing: list[str] = field(default_factory=list)  # Systems that the test set lacks.
    warnings: list[str] = field(default_factory=list)  # What else differs from the original.


def free_name(project: Project, wanted: str) -> str:
    """A name that is taken gets the next number, in place of any that it has."""
    taken = set(project.campaigns.values_list("name", flat=True))
    name = wanted.removeprefix(PARTLY_DELETED)[:120]
    return unused_name(re.sub(r" \(\d+\)$", "", name)[:110], taken) if name in taken else name


def testsets_for(source: Campaign) -> list[TestSet]:
    """Its own, and then those that have any of its systems, the newest first."""
    own = _own_testset(source)
    others = source.project.testsets.filter(outputs__system__in=source.outputs().values("system"))
    return [own, *others.exclude(pk=own.pk).distinct().order_by("-pk")]


def propose(source: Campaign, testset: TestSet) -> Proposal:
    own = _own_testset(source)
    if testset.project_id != source.project_id:
        raise InputError(f"{testset} belongs to another project.", "testset")
    name = source.name if testset == own else source.name.replace(own.name, testset.name, 1)
    fresh = {"name": free_name(source.project, name), "reuse": []}
    proposal = Proposal(stored_values(source) | fresh)
    _choose_raters(source, proposal)
    if testset != own:
        _match_systems(source, testset, proposal)
        _fit_to_texts(source, testset, proposal)
    return proposal


def _own_testset(source: Campaign) -> TestSet:
    if not source.testset:
        raise InputError("These ratings were imported without a test set, so nothing can be rated.")
    return source.testset


def _choose_raters(source: Campaign, proposal: Proposal) -> None:
    """Crowd workers join anew, and imported raters have never had a link."""
    raters = source.participants.filter(is_crowd=False)
    kept = raters.filter(revoked=False, excluded=False).exclude(person__retired=True)
    proposal.values["raters"] = list(kept.filter(person=None).values_list("name", flat=True))
    proposal.values["people"] = list(kept.exclude(person=None).values_list("person", flat=True))
    gone = list(raters.exclude(pk__in=kept).values_list("name", flat=True))
    if gone and not source.is_imported:
        names = ", ".join(gone[:10]) + (" and others" if gone[10:] else "")
        proposal.warnings.append(f"Revoked, excluded and retired raters are left out: {names}.")


def _match_systems(source: Campaign, testset: TestSet, proposal: Proposal) -> None:
    by_system = dict(testset.outputs.values_list("system", "pk"))
    matches = {output.pk: by_system.get(output.system_id) for output in source.outputs()}
    proposal.missing = [str(output) for output in source.outputs() if not matches[output.pk]]
    proposal.values["outputs"] = [pk for pk in matches.values() if pk]
    proposal.values["baseline"] = matches.get(proposal.values["baseline"])


def _fit_to_texts(source: Campaign, testset: TestSet, proposal: Proposal) -> None:
    values, warn, own = proposal.values, proposal.warnings.append, source.rated_testset
    if values["selection"]:
        values["selection"] = None
        warn(f"The chosen segments were those of {own}, so all of {testset} can be drawn.")
    if (values["segments"] or 0) > testset.size:
        values["segments"] = None
        warn(f"{testset} has only {testset.size:,} segments, so all are rated.")
    for name, setting in SETTINGS.items():
        is_chosen = setting.needs and values[name] != setting.default
        if is_chosen and not testset.segments.exclude(**{setting.needs: ""}).exists():
            values[name] = setting.default
            warn(f"“{setting.label}” does not apply to {testset}.")
    if values["prefill"] and values["prefill"] not in origins_for(testset):
        values["prefill"] = ""
        warn(f"Spans are not pre-filled, as their origin has not examined {testset}.")
    if memory := source.listed_memory():
        warn(f"Only its matches for {own} were kept of {memory.name}. Add it to the draft again.")
    pairs = ((own.source_lang, testset.source_lang), (own.target_lang, testset.target_lang))
    if not all(same_language(*pair) for pair in pairs):
        copied = (
            "raters, instructions and tutorial"
            if source.tutorial.exists()
            else "raters and instructions"
        )
        warn(f"{testset} is in other languages. Check the {copied}.")


def draft_of(source: Campaign, testset: TestSet, values: Mapping[str, Any]) -> Draft:
    """From a proposal's values, as far as the protocol has them."""
    given = dict(values)
    scale = given.pop("scale")
    if source.protocol.has_scale:
        given["scale"] = str(scale)
    else:
        del given["labels"]
    return read_draft(testset, source.protocol, given)


def save_copy(source: Campaign, draft: Draft) -> Campaign:
    """Store the draft with what no form holds: the tutorial, the memory and raters' profiles."""
    return pool.run(_save, source, draft, size=draft.testset.size * len(draft.outputs))


def _save(source: Campaign, draft: Draft) -> Campaign:
    has_same_texts = draft.testset.pk == source.testset_id
    workload = plan_draft(draft, source.pk if has_same_texts else None)
    memory = Memory.objects.filter(campaign=source).first() if has_same_texts else None
    matches = memory and encoded(memory.matches)
    with transaction.atomic():
        copy = store_draft(replace(draft, tutorial_required=source.tutorial_required), workload)
        items = source.tutorial.values("source", "texts", "expected", "explanation")
        Practice.objects.bulk_create(Practice(campaign=copy, **item) for item in items)
        if memory:
            Memory.objects.create(
                campaign=copy, name=memory.name, size=memory.size, matches=matches
            )
        _copy_profiles(source, copy)
    return copy


def _copy_profiles(source: Campaign, copy: Campaign) -> None:
    """The project's raters bring their own."""
    typed = Participant.objects.filter(person=None, is_crowd=False)
    described = typed.filter(campaign=source).exclude(
        is_professional=None, is_bilingual=None, native_language=""
    )
    for profile in described.values("name", *PROFILE):
        typed.filter(campaign=copy, name=profile["name"]).update(**profile)
