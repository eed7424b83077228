"""The form field and the API's field that follow from a setting's declaration."""

from functools import cache
from typing import Any

from django import forms
from rest_framework import serializers

from campaigns.protocols.declaring import Setting, declared

_API_FIELDS = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
    dict: serializers.DictField,
}


def form_field(setting: Setting) -> forms.Field:
    given: dict[str, Any] = {"label": setting.label, "help_text": setting.help}
    given["required"] = setting.is_required
    if setting.choices:
        widget = forms.RadioSelect if setting.rows else forms.Select
        return forms.ChoiceField(choices=setting.choices, widget=widget, **given)
    if setting.kind is bool:
        return forms.BooleanField(**given)
    if setting.kind is str or setting.write:
        box = forms.Textarea({"rows": setting.rows}) if setting.rows else forms.TextInput
        return forms.CharField(max_length=_limits(setting).get("max_length"), widget=box, **given)
    number = forms.IntegerField if setting.kind is int else forms.FloatField
    return number(**_limits(setting, 100 if setting.is_share else 1), **given)


def form_value(setting: Setting, value: Any) -> Any:
    """How the form shows a stored value."""
    if value is not None and setting.write:
        return setting.write(value)
    if setting.is_share:
        # An empty box means the default, so 0 must be written out where that is not 0.
        return round(value * 100, 6) or (0 if setting.default else None)
    return value


def serializer_of(name: str, settings: dict[str, Setting], **others: Any) -> Any:
    """A serializer's class, under the name that the OpenAPI description gives it."""
    fields = others | {key: _api_field(setting) for key, setting in settings.items()}
    return type(f"{name}Serializer", (serializers.Serializer,), fields)


@cache  # The OpenAPI description knows a serializer by its class.
def _serializer_of_parts(kind: Any) -> Any:
    return serializer_of(kind.__name__.removesuffix("Settings"), declared(kind))


def _api_field(setting: Setting) -> serializers.Field:
    given: dict[str, Any] = {"help_text": setting.description}
    if setting.per_protocol or setting.is_list:
        given["required"] = setting.is_required
    elif not setting.is_required:
        given |= {"default": setting.default, "allow_null": setting.default is None}
    if setting.parts:
        return _serializer_of_parts(setting.kind)(many=setting.is_list, **given)
    if setting.choices:
        choices = [choice for choice in setting.choices if choice]
        return serializers.ChoiceField(choices, allow_blank="" in setting.choices, **given)
    field, limits = _API_FIELDS[setting.kind], _limits(setting)
    if setting.is_list:
        fewest = 1 if setting.default is None else None  # An empty selection must not mean all.
        return serializers.ListField(child=field(**limits), min_length=fewest, **given)
    if setting.kind is str:
        given["allow_blank"] = setting.default == ""
    return field(**limits, **given)


def _limits(setting: Setting, factor: int = 1) -> dict[str, Any]:
    if not setting.limits:
        return {}
    low, high = (limit * factor for limit in setting.limits)
    return {"max_length": high} if setting.kind is str else {"min_value": low, "max_value": high}
