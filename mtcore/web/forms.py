"""What the forms for corpora and for models share."""

from collections.abc import Iterable
from dataclasses import Field, fields
from typing import Any

from django import forms


class SettingsForm(forms.Form):
    """Has a field for each setting of one of the classes in `mtcore.nmt.settings`."""

    settings: Any = None
    placed: tuple[str, ...] = ()  # The settings that the template places itself.

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        declared = fields(self.settings) if self.settings else ()
        # The method of training is chosen on the page before the form.
        self._added = {s.name: s for s in declared if s.metadata and s.name != "method"}
        self.fields |= {name: setting_field(setting) for name, setting in self._added.items()}

    def advanced(self) -> list[forms.BoundField]:
        """The settings that apply, less those that the template places itself."""
        return [self[n] for n in self._added if n in self.fields and n not in self.placed]

    def advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced())


def setting_field(setting: Field) -> forms.Field:
    about = setting.metadata
    shared = {"required": False, "help_text": about["help"], "initial": setting.default}
    if about["choices"]:
        automatic = [("", "automatic")] if setting.default is None else []
        return forms.ChoiceField(choices=automatic + [(c, c) for c in about["choices"]], **shared)
    field = (forms.IntegerField if about["kind"] is int else forms.FloatField)(**shared)
    if setting.default is None and setting.name not in ("minutes", "steps", "top_k"):
        field.widget.attrs["placeholder"] = "automatic"
    return field


def row_field(rows: Iterable[Any], none: str = "", many: bool = False, **more: Any) -> forms.Field:
    """A choice among rows that are already at hand. `none` is the label for choosing no row."""
    by_key = {str(row.pk): row for row in rows}
    choices = [(key, str(row)) for key, row in by_key.items()]
    if many:
        more["widget"] = forms.CheckboxSelectMultiple
        return forms.TypedMultipleChoiceField(choices=choices, coerce=by_key.get, **more)
    if none:
        choices.insert(0, ("", none))
    return forms.TypedChoiceField(choices=choices, coerce=by_key.get, empty_value=None, **more)


def language_field(label: str, example: str, **more: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=35, help_text=f"Such as {example}.", **more)
