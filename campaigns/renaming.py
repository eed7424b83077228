"""Renaming projects, test sets, systems and campaigns.

Rows refer to each other by id, so nearly everything follows by itself. This tells the few things
that hold a name: computed answers, a goal's standing and log, imported ratings, and an evaluation's
baseline and versions.
"""

from django.db import transaction
from django.db.models import Q, QuerySet

from campaigns.evaluations.editing import follow_renaming
from campaigns.goals.renaming import rename_in_goal
from campaigns.models import Campaign, Goal, RatingImport
from campaigns.models.campaigns import PARTLY_DELETED
from campaigns.protocols.postedit import MEMORY, SCRATCH
from campaigns.ratings import imported_blocks
from evalsite.accounts.access import project_of, visible
from evalsite.accounts.models import Project, User
from evalsite.common import pool
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from mtcore.models import Job, Output, System, TestSet
from mtcore.testsets.saving import check_name

Named = Project | TestSet | Campaign | Output


def rename(user: User, row: Named, name: str, *, everywhere: bool = True) -> None:
    """An output stands for its system: in all of the project's test sets, or only in its own."""
    name = name.strip()
    if name == str(row):
        return
    check_name(name, "name")
    if isinstance(row, Output):
        _rename_system(row, name, everywhere)
    else:
        _rename_row(user, row, name)
    forget_answers(project_of(row).pk)


@transaction.atomic
def _rename_row(user: User, row: Project | TestSet | Campaign, name: str) -> None:
    _lock(project_of(row))
    model = type(row)
    if isinstance(row, Project):
        others, owner = visible(user, Project, coordinators=True), "You have"
    else:
        others, owner = model._default_manager.filter(project=row.project), "The project has"  # type: ignore[assignment,misc]
    if others.filter(name=name).exclude(pk=row.pk).exists():
        kind = model._meta.verbose_name
        raise InputError(f"{owner} another {kind} named {name}. Choose another name.", "name")
    if isinstance(row, Campaign) and row.is_partly_deleted:
        raise InputError("This campaign is partly deleted, as its name says. Delete it again.")
    if isinstance(row, Campaign) and name.startswith(PARTLY_DELETED):
        raise InputError(f"“{PARTLY_DELETED.strip()}” is reserved for damaged campaigns.", "name")
    row.name = name
    row.save(update_fields=["name"])


def _lock(project: Project) -> None:
    """So that two renamings cannot both find a name free."""
    Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first()


def outputs_of_system(output: Output) -> QuerySet[Output]:
    """Those that are still being uploaded, or are being deleted, are in another project."""
    outputs = Output.objects.filter(system=output.system, testset__project=project_of(output))
    return outputs.select_related("testset").defer("texts")


def _rename_system(output: Output, name: str, everywhere: bool) -> None:
    """A name that only other test sets have is shared with them, as after an upload."""
    project, old = project_of(output), output.system
    outputs = outputs_of_system(output)
    if not everywhere:
        outputs = outputs.filter(pk=output.pk)
    campaigns = Campaign.objects.filter(entries__output__in=outputs.values("pk"))
    _check_unused(name, outputs)
    _check_campaigns(name, campaigns)
    with transaction.atomic():
        _lock(project)
        renamed = list(outputs)
        if output not in renamed:
            raise InputError("This translation was renamed or deleted a moment ago.")
        _check_unused(name, outputs)
        for record in RatingImport.objects.filter(campaign__in=campaigns):
            imported_blocks.rename_system(record, old.name, name)
        for goal in Goal.objects.filter(campaign__in=campaigns).select_for_update():
            rename_in_goal(goal, old.name, name)
        systems = System.objects.select_for_update(no_key=True)  # An unused one may be deleted.
        output.system, _ = systems.get_or_create(project=project, name=name)
        for each in renamed:
            if "model_key" in each.provenance:
                each.provenance.setdefault("made_as", old.name)
            each.system = output.system
            each.save(update_fields=["system", "provenance"])
        follow_renaming(project, old.name, name)
        systems.filter(pk=old.pk).exclude(pk__in=Output.objects.values("system")).delete()


def _check_unused(name: str, outputs: QuerySet[Output]) -> None:
    testsets = TestSet.objects.filter(pk__in=outputs.values("testset"))
    if taken := testsets.filter(outputs__system__name=name).first():
        clash = f"{taken} already has a translation named {name}."
        raise InputError(f"{clash} Choose another name.", "name")
    for testset in testsets:
        training = testset.project.trained_models.filter(name=name).values("job")
        coming = Q(kind="translate", parameters__name=name) | Q(kind="train", pk__in=training)
        for job in testset.project.jobs.filter(coming, state__in=Job.ACTIVE):
            if testset.pk in job.testset_ids:
                clash = f"The job “{job.title}” is about to add a translation named {name}."
                raise InputError(f"{clash} Choose another name.", "name")


def _check_campaigns(name: str, campaigns: QuerySet[Campaign]) -> None:
    for campaign in campaigns:
        if campaign.protocol.edits_text and name.casefold() in (SCRATCH, MEMORY):
            raise InputError(f"In {campaign}, “{name}” is the name of a condition.", "name")
        if campaign.is_imported and pool.run(
            imported_blocks.has_system, campaign, name, size=campaign.planned
        ):
            clash = f"The imported ratings of {campaign} have another system named {name}."
            raise InputError(f"{clash} Choose another name.", "name")
