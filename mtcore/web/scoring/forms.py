from typing import Any

from django import forms

from evalsite.common.forms import MultipleFileField
from mtcore.metrics import metrics
from mtcore.models import TestSet
from mtcore.web.forms import row_field


class ComputeForm(forms.Form):
    def __init__(self, testset: TestSet, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        ticks: dict[str, Any] = {"widget": forms.CheckboxSelectMultiple, "required": False}
        for name, is_style in (("quality", False), ("style", True)):
            choices = [(m.key, m.name) for m in metrics().values() if m.is_style == is_style]
            self.fields[name] = forms.MultipleChoiceField(choices=choices, **ticks)
        systems = testset.outputs.filter(is_reference=False).values_list("pk", "system__name")
        self.fields["outputs"] = forms.TypedMultipleChoiceField(
            label="Systems",
            choices=list(systems),
            coerce=int,
            help_text="With none ticked, all are scored. References get the style metrics too.",
            **ticks,
        )


class ImportScoresForm(forms.Form):
    scores = MultipleFileField(
        label="Files",
        help_text="A table with the columns system, segment and score, or with a column for each "
        "metric or each system. Or mt-metrics-eval’s .seg.score and .sys.score files.",
    )
    name = forms.CharField(
        label="Metric’s name",
        max_length=60,
        required=False,
        help_text="By default that of its column or its file.",
    )
    lower_is_better = forms.BooleanField(required=False)


class AlignmentsForm(forms.Form):
    file = forms.FileField(
        label="Alignments",
        help_text="In Pharaoh format: a line for each segment, such as 0-0 1-2 2-1, source first.",
    )

    def __init__(self, testset: TestSet, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["output"] = row_field(testset.listed_outputs(), label="Translation")
        self.order_fields(["output"])
