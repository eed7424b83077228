"""Creating and changing an evaluation. Its test sets stay the project's, whatever happens to it."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from campaigns.comparison.human_scores import rated_campaigns
from campaigns.models import Evaluation, Inclusion
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from mtcore.files.limits import MOST_PAIRS
from mtcore.models import Output, TestSet
from mtcore.testsets.saving import check_name

Versions = list[list[str]]


def system_names(testsets: Iterable[TestSet], *, references: bool = True) -> list[str]:
    """In the order in which they came."""
    outputs = Output.objects.filter(testset__in=testsets)
    if not references:
        outputs = outputs.filter(is_reference=False)
    return list(dict.fromkeys(outputs.values_list("system__name", flat=True)))


def create_evaluation(
    project: Project,
    name: str,
    testsets: Sequence[TestSet],
    baseline: str = "",
    versions: Versions | None = None,
) -> Evaluation:
    evaluation = Evaluation(project=project)
    change_evaluation(
        evaluation, name=name, testsets=testsets, baseline=baseline, versions=versions
    )
    return evaluation


@transaction.atomic
def change_evaluation(
    evaluation: Evaluation,
    *,
    name: str | None = None,
    testsets: Sequence[TestSet] | None = None,
    baseline: str | None = None,
    versions: Versions | None = None,
    campaigns: Mapping[int, int | None] | None = None,
) -> None:
    """What is `None` stays. `campaigns` says by a test set's id whose ratings are shown."""
    if name is not None:
        check_name(name, "name")
        evaluation.name = name
    evaluation.save()
    if testsets is not None:
        _include(evaluation, list(dict.fromkeys(testsets)))
    if baseline is not None:
        check_systems([baseline] if baseline else [], evaluation.testsets(), "baseline")
        evaluation.baseline = baseline
    if versions is not None:
        names = [name for line in versions for name in line]
        check_systems(names, evaluation.testsets(), "versions")
        evaluation.versions = [line for line in versions if len(line) > 1]
    evaluation.save()
    for testset, campaign in (campaigns or {}).items():
        _choose_campaign(evaluation, testset, campaign)


def _include(evaluation: Evaluation, testsets: list[TestSet]) -> None:
    if not 0 < len(testsets) <= MOST_PAIRS:
        raise InputError(f"An evaluation has 1 to {MOST_PAIRS} test sets.", "testsets")
    ids = [testset.pk for testset in testsets]
    kept = evaluation.project.testsets.select_for_update(no_key=True).in_bulk(ids)
    if other := next((testset for testset in testsets if testset.pk not in kept), None):
        raise InputError(f"{other} belongs to another project.", "testsets")
    chosen = dict(evaluation.inclusions.values_list("testset", "campaign"))
    evaluation.inclusions.all().delete()
    Inclusion.objects.bulk_create(
        Inclusion(evaluation=evaluation, testset_id=pk, campaign_id=chosen.get(pk)) for pk in ids
    )


def check_systems(given: list[str], testsets: Iterable[TestSet], field: str) -> None:
    names, seen = system_names(testsets), set()
    for name in given:
        if name not in names:
            known = ", ".join(names[:30]) or "none"
            raise InputError(f"No system is named “{name[:120]}”. There are: {known}.", field)
        if name in seen:
            raise InputError(f"{name} is named twice.", field)
        seen.add(name)


def _choose_campaign(evaluation: Evaluation, testset: int, campaign: int | None) -> None:
    if not (inclusion := evaluation.inclusions.filter(testset=testset).first()):
        raise InputError(f"The test set {testset} is not in this evaluation.", "campaigns")
    if campaign and not rated_campaigns(inclusion.testset).filter(pk=campaign).exists():
        raise InputError(f"Campaign {campaign} has no scores of {inclusion.testset}.", "campaigns")
    inclusion.campaign_id = campaign
    inclusion.save()


def versions_from(follows: Mapping[str, str]) -> Versions:
    """From the version that each system follows."""
    following: dict[str, str] = {}
    for name, earlier in follows.items():
        if following.setdefault(earlier, name) != name:
            cause = f"{following[earlier]} and {name} both follow {earlier}."
            raise InputError(f"{cause} Versions stand in one line.", "versions")
    lines = [[name] for name in following if name not in follows]
    for line in lines:
        while line[-1] in following:
            line.append(following[line[-1]])
    if circle := set(follows).difference(*lines):
        raise InputError(f"The versions of {min(circle)} run in a circle.", "versions")
    return lines


def with_version(versions: Versions, name: str, earlier: str) -> Versions:
    """`name` comes last in the line of `earlier`."""
    lines = [[each for each in line if each != name] for line in versions]
    if not any(earlier in line for line in lines):
        lines.append([earlier])
    return [[*line, name] if earlier in line else line for line in lines]


def follow_renaming(project: Project, old: str, new: str) -> None:
    """Call it once the outputs are renamed. Where the old name is still in use, it stays."""
    for evaluation in project.evaluations.select_for_update():
        names = system_names(evaluation.testsets())
        if old not in names and new in names:
            if evaluation.baseline == old:
                evaluation.baseline = new
            if not any(new in line for line in evaluation.versions):
                lines = evaluation.versions
                evaluation.versions = [[new if n == old else n for n in line] for line in lines]
            evaluation.save(update_fields=["baseline", "versions"])
