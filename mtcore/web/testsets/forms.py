"""Forms that take files. They are sent once for the preview and again to save."""

from dataclasses import replace

from django import forms

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.forms import MultipleFileField
from mtcore.models import TestSet
from mtcore.testsets.assemble import Layout
from mtcore.testsets.formats.base import Choices
from mtcore.testsets.formats.roles import REPEATABLE
from mtcore.testsets.saving import input_file
from mtcore.web.forms import language_field
from mtcore.web.media_fields import media_field, media_uploads
from mtcore.web.previews import PreviewedForm
from mtcore.web.testsets.uploads import Upload


class OutputsForm(PreviewedForm):
    reading_fields: tuple[str, ...] = ("encoding",)

    references = MultipleFileField(
        required=False, help_text="Human translations. BLEU, chrF and TER need at least one."
    )
    outputs = MultipleFileField(
        label="System outputs",
        required=False,
        help_text="One file for each system. You can rename them in the preview.",
    )
    encoding = forms.CharField(
        required=False,
        max_length=30,
        help_text="Of all these files, and only if letters look wrong in the preview: for example "
        " cp1251 or shift_jis.",
    )

    def upload(self, into: Project | TestSet) -> Upload:
        if not self.files:
            raise InputError("Choose at least one file.")
        data = self.cleaned_data
        return Upload(
            into,
            [input_file(file, data["encoding"]) for file in data["references"]],
            [input_file(file, data["encoding"]) for file in data["outputs"]],
            new_names=self.new_names(),
        )


class TestSetForm(OutputsForm):
    table_fields = ("source",)
    reading_fields = ("encoding", "source_lang", "target_lang", "paragraphs")
    repeatable_roles = REPEATABLE

    name = forms.CharField(max_length=120)
    source_lang = language_field("Source language", "en or English", required=False)
    target_lang = language_field("Target language", "de or pt-BR", required=False)
    source = forms.FileField(
        help_text="Plain text with one segment per line, or a file that may bring its own "
        "references and outputs: CSV, TSV, Excel, JSON Lines, TMX, XLIFF, PO, WMT’s SGML or XML, "
        "a Pearmut campaign or Appraise’s batches."
    )
    documents = forms.FileField(
        required=False,
        help_text="For plain text: a file with each line’s document, such as WMT’s .docs or "
        "metadata.",
    )
    media = media_field(required=False)  # type: ignore[assignment]
    paragraphs = forms.BooleanField(
        label="Split into paragraphs",
        required=False,
        help_text="For files with a whole document in each row, as WMT’s have since 2025.",
    )

    def upload(self, into: Project | TestSet) -> Upload:
        data = self.cleaned_data
        source = input_file(data["source"], data["encoding"])
        choices = Choices(data["source_lang"], data["target_lang"])
        if self.has_previewed_tables and "had_header" in self.data:
            choices = replace(choices, has_header="has_header" in self.data)
            # Roles were suggested for other headings, if the header was just turned on or off.
            if choices.has_header != bool(self.data.get("had_header")):
                self.roles = {}
            choices = replace(choices, roles=self.roles)
        documents = data["documents"] and input_file(data["documents"], data["encoding"])
        return replace(
            super().upload(into),
            source=source,
            name=data["name"],
            choices=choices,
            layout=Layout(documents, data["paragraphs"]),
            media=media_uploads(data["media"]),
        )
