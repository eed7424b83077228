"""Creating and changing a campaign before its launch.

A draft is planned from its unsaved settings, outside any transaction. Only then is it stored.
"""

from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import F

from campaigns.models import Campaign, Entry, Goal, Memory, Practice, Reuse, Selection
from campaigns.planning.budget import check_goal
from campaigns.planning.earlier import check_origins
from campaigns.planning.launch import clear_leftovers, draft_row
from campaigns.planning.material import Material, texts_of
from campaigns.planning.planner import Planner
from campaigns.planning.prefill_origins import basis_of
from campaigns.planning.selections import checked_numbers
from campaigns.planning.settings import COLUMNS, SETTINGS, Draft, PracticeSettings
from campaigns.planning.shares import add_raters, checked_names
from campaigns.planning.workload import VERSION, Workload, count_workload, reusable_ratings
from evalsite.accounts.models import Project
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment
from mtcore.models.texts import HiddenProject
from mtcore.testsets.media.storing import uses_in

_PATIENCE = 20  # Seconds that the draft's page waits for a workload.
_MOST_PRACTICE_ITEMS = 50


def save_draft(
    draft: Draft, campaign: Campaign | None = None, version: int | None = None
) -> Campaign:
    """Create a campaign, or replace a draft's settings. A plan that cannot be met is refused.

    With a `version`, so is a draft that has been changed since.
    """
    return pool.run(_save, draft, campaign, version, size=draft.testset.size * len(draft.outputs))


def _save(draft: Draft, campaign: Campaign | None, version: int | None) -> Campaign:
    pk = campaign.pk if campaign else None
    # Storing comes first, so that whoever sees their launch stop is shown the new plan.
    stored = store_draft(draft, plan_draft(draft, pk), pk, version)
    clear_leftovers(stored)
    return stored


def plan_draft(draft: Draft, pk: int | None = None) -> Workload:
    """`pk` is that of the campaign to be replaced, whose translation memory stays."""
    memory = Memory.objects.filter(campaign=pk).first()
    segments, translations = texts_of(draft.testset)
    return check_draft(draft, segments, translations, memory)


def check_draft(
    draft: Draft, segments: list[Segment], translations: list[Output], memory: Memory | None = None
) -> Workload:
    """It needs no database, so a recipe can be checked before its test set exists."""
    known = {output.pk for output in translations}
    if unknown := [pk for pk in draft.outputs if pk not in known]:
        raise InputError(f"Output {unknown[0]} does not belong to {draft.testset}.", "outputs")
    chosen = sorted(set(draft.outputs))
    draft.protocol.check_systems(len(chosen), draft.settings.options)
    _check_settings(draft)
    if draft.reuse:
        _check_reuse(draft)
    campaign = _campaign(draft)
    selection = _selection(draft)
    raters = len(_names(draft)) + len(set(draft.people)) + draft.crowd_size
    if goal := _goal(draft, campaign):
        check_goal(goal, len(chosen))
    _tutorial(draft, campaign)  # It refuses a practice item that does not fit.
    material = Material(
        campaign, segments, translations, chosen, raters, selection, goal, memory, draft.reuse
    )
    return count_workload(Planner(campaign, material))


@transaction.atomic
def store_draft(
    draft: Draft, workload: Workload, pk: int | None = None, version: int | None = None
) -> Campaign:
    campaign = _campaign(draft)
    campaign.workload = asdict(workload)
    if pk:
        campaign = _overwritten(pk, campaign, version)
    else:
        campaign.save()
        Practice.objects.bulk_create(_tutorial(draft, campaign))
    campaign.add_entries(set(draft.outputs))
    origins = campaign.project.campaigns.filter(pk__in=draft.reuse)
    Reuse.objects.bulk_create(Reuse(campaign=campaign, origin=origin) for origin in origins)
    if numbers := _selection(draft):
        Selection.objects.create(campaign=campaign, numbers=numbers)
    if goal := _goal(draft, campaign):
        goal.save()
    _replace_raters(campaign, _names(draft), draft.people)
    campaign.participants.update(cap=campaign.cap)
    return Campaign.objects.get(pk=campaign.pk)


def _replace_raters(campaign: Campaign, names: list[str], people: list[int]) -> None:
    """If the list is unchanged, the raters keep their links."""
    listed = list(campaign.participants.all())
    typed = [rater.name for rater in listed if not rater.person_id]
    chosen = {rater.person_id for rater in listed if rater.person_id}
    if (typed, chosen) == (names, set(people)) and not any(rater.revoked for rater in listed):
        return
    if listed:
        # Deleting a rater searches all of the site's assignments, so a worker does it, in steps.
        hidden = HiddenProject.objects.create(project=Project.objects.create()).project
        discarded = hidden.campaigns.create(state=Campaign.State.DELETING, settings_json={})
        campaign.participants.update(campaign=discarded, person=None)
    if names or people:
        add_raters(campaign, names, people)


def workload_of(campaign: Campaign) -> Workload:
    """As it was stored. If that is missing or outdated, the pool works it out first."""
    while _is_outdated(campaign):
        size = campaign.count_texts()
        pool.ask(_renew, campaign.pk, project=campaign.project_id, size=size, patience=_PATIENCE)
        campaign.refresh_from_db()
    return Workload(**campaign.workload)


def _is_outdated(campaign: Campaign) -> bool:
    stored = campaign.workload or {}
    return stored.get("version") != VERSION or stored["basis"] != _basis(campaign)


def _basis(campaign: Campaign) -> list[int]:
    """What can change a plan without an edit: see `Workload.basis`."""
    references = campaign.rated_testset.outputs.filter(is_reference=True)
    ratings = reusable_ratings(campaign.origin_ids())
    media = uses_in(campaign.rated_testset).order_by("-file").values_list("file", flat=True)[:1]
    return [
        campaign.places,
        *references.values_list("pk", flat=True),
        *ratings,
        *basis_of(campaign),
        *media,
    ]


def _renew(pk: int) -> None:
    campaign = Campaign.objects.get(pk=pk)
    basis = _basis(campaign)
    try:
        workload = replace(count_workload(Planner(campaign)), basis=basis)
    except InputError as error:
        workload = Workload(basis, raters=0, segments=0, problem=str(error))
    unedited = Campaign.objects.filter(pk=pk, draft_version=campaign.draft_version)
    unedited.update(workload=asdict(workload))


def _campaign(draft: Draft) -> Campaign:
    campaign = Campaign(
        project_id=draft.testset.project_id,
        testset=draft.testset,
        protocol_key=draft.protocol.key,
        settings_json=draft.settings.to_json(),
        crowd_limit=draft.crowd_size,
        **{column: getattr(draft, name) for name, column in COLUMNS.items()},
    )
    if draft.goal and draft.goal.kind == Goal.Kind.PAIR:
        campaign.skip_identical = True
    return campaign


def _overwritten(pk: int, new: Campaign, version: int | None) -> Campaign:
    """What the form does not have, such as the tutorial, stays as it is."""
    edited = [column for name, column in COLUMNS.items() if SETTINGS[name].label]
    edited += ["protocol_key", "settings_json", "crowd_limit", "workload"]
    values = {column: getattr(new, column) for column in edited}
    draft = draft_row(pk)
    if not draft_row(pk, version).update(**values, draft_version=F("draft_version") + 1):
        if draft.exists():
            raise InputError("This draft was changed a moment ago. Send the form again to see how.")
        raise InputError("This campaign has been launched, so its settings are frozen.")
    for model in (Entry, Selection, Goal, Reuse):
        model.objects.filter(campaign=pk).delete()
    return draft.get()


def _names(draft: Draft) -> list[str]:
    is_crowd_alone = draft.crowd_size and not any(name.strip() for name in draft.raters)
    return [] if is_crowd_alone else checked_names(draft.raters, people=draft.people)


def _selection(draft: Draft) -> list[int] | None:
    return sorted(set(checked_numbers(draft.selection or [], draft.testset.size))) or None


def _goal(draft: Draft, campaign: Campaign) -> Goal | None:
    return Goal(campaign=campaign, **asdict(draft.goal)) if draft.goal else None


def _tutorial(draft: Draft, campaign: Campaign) -> list[Practice]:
    return [new_practice(campaign, n, item) for n, item in enumerate(draft.tutorial, 1)]


def new_practice(campaign: Campaign, number: int, item: PracticeSettings) -> Practice:
    """It is not saved, and the campaign need not be."""
    protocol = campaign.protocol
    if number > _MOST_PRACTICE_ITEMS:
        raise InputError(f"A tutorial has at most {_MOST_PRACTICE_ITEMS} items.", "tutorial")
    texts = [""] if protocol.edits_text and not item.texts else item.texts
    fewest = 2 if protocol.side_by_side else 1
    most = protocol.most_texts(campaign.settings)
    if not fewest <= len(texts) <= most:
        wanted = f"{fewest} to {most}" if fewest < most else most
        raise InputError(f"A practice item here has {wanted} translation(s).", "texts")
    if not item.source and campaign.settings.against != "nothing":
        raise InputError(f"A practice item needs its {campaign.settings.against}.", "source")
    practice = Practice(
        campaign=campaign, source=item.source, texts=texts, explanation=item.explanation
    )
    if item.expected is not None:
        practice.expected = protocol.write_answers(practice.read_answer(item.expected))
    return practice


def _check_reuse(draft: Draft) -> None:
    if draft.goal:
        cause = "A goal compares texts that one rater saw together, so it cannot reuse ratings."
        raise InputError(cause, "reuse")
    if draft.scores_document:
        cause = "Scores for whole documents cannot be reused, so most documents would have none."
        raise InputError(f"{cause} Choose either them or reuse.", "reuse")
    check_origins(draft.reuse, draft.testset, draft.protocol, draft.settings)


def _check_settings(draft: Draft) -> None:
    protocol = draft.protocol
    for name in COLUMNS:
        SETTINGS[name].check(getattr(draft, name))
    if draft.settings.against not in protocol.against:
        choices = " or ".join(protocol.against)
        raise InputError(f"{protocol.name} is rated against {choices}.", "against")
    if draft.settings.baseline not in (None, *draft.outputs):
        raise InputError("The baseline must be one of the chosen systems.", "baseline")
    if draft.scores_document and not draft.by_document:
        raise InputError("Only whole documents can be scored as a whole.", "scores_document")
    if draft.stretch and not draft.by_document:
        raise InputError("Stretches are cut only where whole documents are rated.", "stretch")
    if protocol.edits_text and draft.controls:
        raise InputError("A translator never sees a segment twice, so no controls.", "controls")
    if protocol.edits_text and draft.skip_identical:
        raise InputError("In post-editing, identical texts are no tie.", "skip_identical")
    if draft.scores_document and not protocol.gives_scores:
        raise InputError(f"{protocol.name} gives no scores.", "scores_document")
    if draft.prefill and not protocol.marks_errors:
        raise InputError(f"{protocol.name} marks no errors, so none can be pre-filled.", "prefill")
    if draft.prefill in map(str, draft.reuse):
        raise InputError("A review cannot reuse the ratings that it is to check.", "prefill")
    if draft.double_share and draft.raters_per_item > 1:
        choice = "Choose either several raters for each screen, or a share to be rated twice."
        raise InputError(choice, "double_share")
