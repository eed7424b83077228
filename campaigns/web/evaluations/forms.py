"""Which test sets an evaluation has, its baseline and its versions."""

from itertools import pairwise
from typing import Any
from urllib.parse import quote

from django import forms

from campaigns.comparison.human_scores import campaigns_with_scores
from campaigns.evaluations import editing
from campaigns.models import Evaluation
from evalsite.accounts.models import Project
from evalsite.common.stale_forms import EditForm
from mtcore.models import TestSet
from mtcore.web.forms import row_field

_BASELINE = (
    "The others are tested against it. By default, it is the version before the newest, or else "
    "the first system."
)


def _testsets_field(project: Project, first: list[TestSet]) -> forms.Field:
    others = project.testsets.exclude(pk__in=[testset.pk for testset in first]).order_by("pk")
    return row_field([*first, *others], many=True, label="Test sets")


def system_field(names: list[str], none: str, **more: Any) -> forms.ChoiceField:
    choices = [("", none), *((name, name) for name in names)]
    return forms.ChoiceField(choices=choices, required=False, **more)


class GroupForm(forms.Form):
    name = forms.CharField(max_length=120)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.fields["testsets"] = _testsets_field(project, [])


class SettingsForm(EditForm):
    name = forms.CharField(max_length=120)

    def __init__(self, data: Any, evaluation: Evaluation) -> None:
        super().__init__(data)
        self.evaluation = evaluation
        testsets = list(evaluation.testsets())
        names = editing.system_names(testsets)
        self.fields["baseline"] = system_field(names, "Automatic", help_text=_BASELINE)
        self.fields["testsets"] = _testsets_field(evaluation.project, testsets)
        self.initial = {"name": evaluation.name, "baseline": evaluation.baseline}
        self.initial["testsets"] = [testset.pk for testset in testsets]
        self._add_versions(editing.system_names(testsets, references=False))
        self._add_campaigns(testsets)

    def _add_versions(self, names: list[str]) -> None:
        lines = ([name for name in line if name in names] for line in self.evaluation.versions)
        follows = {name: earlier for line in lines for earlier, name in pairwise(line)}
        self._systems = {f"follows-{quote(name)}": name for name in names if len(names) > 1}
        for key, name in self._systems.items():
            others = [other for other in names if other != name]
            self.fields[key] = system_field(others, "No other", label=f"{name} follows")
            self.initial[key] = follows.get(name, "")

    def _add_campaigns(self, testsets: list[TestSet]) -> None:
        chosen = dict(self.evaluation.inclusions.values_list("testset", "campaign"))
        rated = campaigns_with_scores([testset.pk for testset in testsets])
        self._testsets = {}
        for testset in testsets:
            if len(own := [each for each in rated if each.testset_id == testset.pk]) > 1:
                key = f"campaign-{testset.pk}"
                self.fields[key] = row_field(own, "The newest", label=str(testset), required=False)
                self.initial[key], self._testsets[key] = chosen[testset.pk], testset

    def versions(self) -> list[forms.BoundField]:
        return [self[key] for key in self._systems]

    def campaigns(self) -> list[forms.BoundField]:
        return [self[key] for key in self._testsets]

    def save(self, name: str, baseline: str, testsets: list[TestSet], **chosen: Any) -> Evaluation:
        kept = editing.system_names(testsets)  # Systems go with the test sets that are left out.
        follows = {system: chosen[key] for key, system in self._systems.items() if chosen[key]}
        lines = editing.versions_from(follows)
        editing.change_evaluation(
            self.evaluation,
            name=name,
            testsets=testsets,
            baseline=baseline,
            versions=[[system for system in line if system in kept] for line in lines],
            campaigns={
                testset.pk: chosen[key] and chosen[key].pk
                for key, testset in self._testsets.items()
                if testset in testsets
            },
        )
        return self.evaluation
