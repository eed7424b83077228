"""The part of the Compute form that says which model each learned metric uses."""

from pathlib import Path
from typing import Any

from django import forms

from mtcore.models import TestSet
from mtcore.scoring.metric_models import metrics_with_models, models_of, offered_models


class ModelsForm(forms.Form):
    """An administrator types a model, and an editor picks one that the operator has listed."""

    prefix = "model"

    def __init__(self, testset: TestSet, is_administrator: bool, *args: Any) -> None:
        super().__init__(*args)
        for metric in metrics_with_models():
            current = _short(models_of(testset)[metric.key])
            shown: dict[str, Any] = {"label": f"Model for {metric.name}", "required": False}
            shown["help_text"] = metric.about
            if is_administrator:
                box = forms.TextInput({"placeholder": current})
                self.fields[metric.key] = forms.CharField(max_length=500, widget=box, **shown)
            else:
                others = [(name, _short(name)) for name in offered_models(metric)]
                if metric.key not in testset.metric_models:
                    del others[0]  # That is the current one.
                choices = [("", current), *others]
                self.fields[metric.key] = forms.ChoiceField(choices=choices, **shown)

    @property
    def chosen(self) -> dict[str, str]:
        return {key: name for key, name in self.cleaned_data.items() if name}


def missing_installations() -> list[str]:
    """What the learned metrics lack, with each cause said once."""
    concerned: dict[str, list[str]] = {}
    for metric in metrics_with_models():
        if missing := metric.missing():
            concerned.setdefault(missing, []).append(metric.name)
    return [f"For {' and '.join(names)}: {missing}" for missing, names in concerned.items()]


def _short(model: str) -> str:
    """Without the server's paths, or the whole of a commit's hash."""
    model, _, layer = model.partition("#")
    name, _, revision = model.partition("@")
    if (path := Path(model)).is_absolute():
        name, revision = (path.parent.parent if path.suffix == ".ckpt" else path).name, ""
    parts = [name, revision and f"revision {revision[:12]}", layer and f"layer {layer}"]
    return ", ".join(filter(None, parts))
