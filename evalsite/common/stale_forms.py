"""Noticing that what a form showed was changed before the form came back.

The form carries a short digest of each value that it showed. One that carries none, as a script's,
is taken as it is.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.utils.text import Truncator


def fingerprint(values: Mapping[str, object]) -> str:
    return urlencode({name: _digest(value) for name, value in values.items()})


def changed_since(seen: str, values: Mapping[str, object]) -> list[str]:
    """The names of the values that differ from those in an earlier `fingerprint`."""
    return [
        name for name, old in parse_qsl(seen) if name in values and _digest(values[name]) != old
    ]


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:8]


class EditForm(forms.Form):
    """Changes stored values, which are its `initial` ones.

    If some were changed elsewhere, it says which, and is shown again with both people's changes.
    """

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["seen"].initial = lambda: fingerprint(self._stored())

    def full_clean(self) -> None:
        changes = self._merge() if self.is_bound and "seen" in self.fields else []
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("seen", None)
        if changes:
            lead = "Nothing was saved, because this was changed after you opened the form."
            self.add_error(None, f"{lead} {' '.join(changes)} Check the form, and send it again.")

    def _stored(self) -> dict[str, Any]:
        return {field.name: as_sent(field, field.initial) for field in self.visible_fields()}

    def _merge(self) -> list[str]:
        """Take over the others' values where nothing else was typed. Returns a sentence on each."""
        seen, stored = self.data.get(self["seen"].html_name, ""), self._stored()
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        changes = []
        for name in changed_since(seen, stored):
            field, now = self[name], stored[name]
            if (typed := as_sent(field, field.data)) == now:
                continue
            change = f"“{field.label}” is now {_in_words(field, now)}"
            if changed_since(seen, {name: typed}):
                change += ", but the form still has what you typed"
            else:
                data.setlist(field.html_name, now if isinstance(now, list) else [now])
            changes.append(f"{change}.")
        if changes:
            data[self["seen"].html_name] = fingerprint(stored)
            self.data = data
        return changes


def as_sent(field: forms.BoundField, value: Any) -> Any:
    """A stored value and a typed one are equal in this shape if the field was not touched."""
    if isinstance(field.field, forms.BooleanField):
        return field.field.to_python(value)  # None, too, where a third choice is “unknown”.
    if getattr(field.field.widget, "allow_multiple_selected", False):
        return sorted(map(str, field.field.prepare_value(value or [])))
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _in_words(field: forms.BoundField, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {True: "yes", False: "no", None: "unknown"}[value]
    labels = {str(key): label for key, label in getattr(field.field, "choices", ())}
    parts = value if isinstance(value, list) else value.split("\n")
    text = ", ".join(str(labels.get(part, part)) for part in parts)
    return f"“{Truncator(text).chars(120)}”" if text else "empty"
