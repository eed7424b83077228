"""Adding a corpus from files."""

from typing import Any

from django import forms

from evalsite.accounts.models import Project
from mtcore.models import Corpus
from mtcore.nmt.settings import CleaningRules, settings_from
from mtcore.systems.corpora.saving import Side, add_corpus
from mtcore.web.forms import SettingsForm, language_field


class CorpusForm(SettingsForm):
    settings = CleaningRules

    name = forms.CharField(max_length=120)
    source_lang = language_field("Source language", "en or English", required=False)
    target_lang = language_field("Target language", "de or pt-BR", required=False)
    source = forms.FileField(label="Source file", required=False)
    target = forms.FileField(label="Target file", required=False)
    source_path = forms.CharField(label="Or its path on the server", required=False)
    target_path = forms.CharField(label="Or its path on the server", required=False)
    encoding = forms.CharField(
        required=False, max_length=30, help_text="Only if it is not Unicode: for example cp1252."
    )


def add_posted_corpus(user: Any, project: Project, data: dict[str, Any]) -> Corpus:
    """From the form or from the API, whose fields have the same names."""
    sides = [
        Side(x, data[f"{x}_lang"], data.get(x), data[f"{x}_path"]) for x in ("source", "target")
    ]
    filled = [side for side in sides if side.upload or side.path or side.language]
    rules = settings_from(CleaningRules, data)
    return add_corpus(user, project, data["name"], filled, rules, data["encoding"])
