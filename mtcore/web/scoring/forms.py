from typing import Any

from django import forms

from evalsite.common.forms import MultipleFileField
from mtcore.metrics import metrics
from mtcore.models import TestSet
from mtcore.scoring.imported_scores import ScoresOutcome, receive_scores
from mtcore.scoring.score_files.base import ScoreChoices
from mtcore.scoring.score_files.table import REPEATABLE
from mtcore.testsets.saving import input_file
from mtcore.web.forms import row_field
from mtcore.web.previews import PreviewedForm


class ComputeForm(forms.Form):
    def __init__(self, testset: TestSet, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        ticks: dict[str, Any] = {"widget": forms.CheckboxSelectMultiple, "required": False}
        offered = [metric for metric in metrics().values() if not metric.has_own_form]
        for name, is_style in (("quality", False), ("style", True)):
            choices = [(m.key, m.name) for m in offered if m.is_style == is_style]
            self.fields[name] = forms.MultipleChoiceField(choices=choices, **ticks)
        systems = testset.outputs.filter(is_reference=False).values_list("pk", "system__name")
        self.fields["outputs"] = forms.TypedMultipleChoiceField(
            label="Systems",
            choices=list(systems),
            coerce=int,
            help_text="With none ticked, all are scored. References get the style metrics too.",
            **ticks,
        )


class ImportScoresForm(PreviewedForm):
    reading_fields = ("name", "direction", "system", "encoding")
    repeatable_roles = REPEATABLE

    scores = MultipleFileField(
        label="Files",
        help_text="What comet-score prints or saves, MetricX’s output, one score on each line, "
        "mt-metrics-eval’s .seg.score and .sys.score files, or a table.",
    )
    name = forms.CharField(
        label="Metric’s name",
        max_length=60,
        required=False,
        help_text="By default that of its column or its file.",
    )
    direction = forms.ChoiceField(
        choices=[("", "Automatic"), ("higher", "Higher is better"), ("lower", "Lower is better")],
        required=False,
        help_text="The preview shows which it is.",
    )
    encoding = forms.CharField(
        required=False, max_length=30, help_text="Only if the files are not Unicode."
    )

    def __init__(self, testset: TestSet, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        names = testset.outputs.values_list("system__name", flat=True)
        self.fields["system"] = forms.ChoiceField(
            choices=[("", "As the files say"), *((name, name) for name in names)],
            required=False,
            help_text="Only for a file that names none.",
        )

    def receive(self, testset: TestSet) -> ScoresOutcome:
        data = self.cleaned_data
        files = [input_file(file, data["encoding"]) for file in data["scores"]]
        higher_is_better = {"higher": True, "lower": False}.get(data["direction"])
        choices = ScoreChoices(data["name"], higher_is_better, data["system"], self.roles)
        return receive_scores(testset, files, choices, save=self.saves)


class AlignmentsForm(forms.Form):
    file = forms.FileField(
        label="Alignments",
        help_text="In Pharaoh format: a line for each segment, such as 0-0 1-2 2-1, source first.",
    )

    def __init__(self, testset: TestSet, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["output"] = row_field(testset.listed_outputs(), label="Translation")
        self.order_fields(["output"])
