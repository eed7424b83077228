"""Forms with files, which are sent once for a preview and again to save.

The files stay in the page meanwhile, where the user can change them. So the preview carries a
fingerprint of what it shows, and nothing else is saved.
"""

import hashlib
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from django import forms

from evalsite.common.forms import content_digest


def prefixed(data: Mapping[str, Any], prefix: str) -> dict[str, str]:
    """The values of the inputs that a preview added, by the rest of their names."""
    return {key.removeprefix(prefix): data[key] for key in data if key.startswith(prefix)}


class PreviewedForm(forms.Form):
    """Goes with the partials in `mtcore/previews.html`."""

    table_fields: tuple[str, ...] = ()  # The file fields whose columns have roles. By default, all.
    reading_fields: tuple[str, ...] = ()  # The other fields that decide what is read.
    repeatable_roles: Collection[str] = ()  # Any other is taken from the column that had it.

    @cached_property
    def tables_fingerprint(self) -> str:
        return _digest([self._files.get(name) for name in self.table_fields or self._files])

    @property
    def has_previewed_tables(self) -> bool:
        """What was chosen in the preview of other files says nothing about these."""
        return self.data.get("mapped") == self.tables_fingerprint

    @cached_property
    def roles(self) -> dict[str, str]:
        """The roles that the user changed, unless that was in the preview of other files."""
        if not self.has_previewed_tables:
            return {}
        earlier, changed = {}, {}
        for name, role in prefixed(self.data, "column:").items():
            key, _, rest = name.partition(":")
            shown, _, was_chosen = rest.partition(":")
            if role != shown:
                changed[unquote(key)] = role
            elif was_chosen:
                earlier[unquote(key)] = role
        taken = set(changed.values()).difference(self.repeatable_roles)
        return {key: role for key, role in earlier.items() if role not in taken} | changed

    def reading_options(self) -> list[str]:
        return [self.data.get(name, "") for name in self.reading_fields]

    @cached_property
    def fingerprint(self) -> str:
        """Roles are no part of it: they are chosen in the preview, even just before Save."""
        return _digest([self._files, self.reading_options()])

    @property
    def is_outdated(self) -> bool:
        """Whether the user asked to save something other than what the preview showed."""
        previewed = self.data.get("previewed")
        return "save" in self.data and previewed is not None and previewed != self.fingerprint

    def new_names(self) -> dict[str, str]:
        """What the preview calls each translation, by its name in the files."""
        return {old: new.strip() for old, new in prefixed(self.data, "name:").items()}

    @property
    def saves(self) -> bool:
        return "save" in self.data and not self.is_outdated

    @cached_property
    def _files(self) -> dict[str, list[tuple[str | None, str]]]:
        """Each field's files, by name and content."""
        fields = sorted(self.files.lists()) if self.files else []
        return {field: [(f.name, content_digest(f)) for f in files] for field, files in fields}


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
