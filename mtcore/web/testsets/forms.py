"""Forms that take files. They are sent once for the preview and again to save."""

import zlib
from typing import Any

from django import forms

from evalsite.common.errors import InputError
from evalsite.common.forms import MultipleFileField
from mtcore.files.input_file import InputFile, check_encoding
from mtcore.testsets.assemble import add_translations, check_source, read_main_file
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.formats.roles import ROLES
from mtcore.testsets.saving import check_languages, input_file


class OutputsForm(forms.Form):
    table: dict[str, Any] | None = None  # How a table's columns were read, even if that failed.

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
        help_text="Only if letters look wrong in the preview: for example cp1251 or shift_jis.",
    )

    def add_to(self, texts: Texts) -> Texts:
        references, outputs = (self.cleaned_data[key] for key in ("references", "outputs"))
        add_translations(texts, [*map(self.file, references)], [*map(self.file, outputs)])
        self._rename(texts)
        return texts

    def file(self, upload: Any) -> InputFile:
        return input_file(upload, check_encoding(self.cleaned_data["encoding"]))

    def _rename(self, texts: Texts) -> None:
        """Apply the names typed in the preview, and remember which input each came from."""
        self.inputs: dict[str, str] = {}
        for columns in (texts.references, texts.outputs):
            for original, column in [(name, columns.pop(name)) for name in list(columns)]:
                name = self.data.get(f"name:{original}", "").strip() or original
                if name in self.inputs:
                    raise InputError(f"Two translations are named {name}. Rename one.")
                self.inputs[name] = f"name:{original}"
                columns[name] = column


class TestSetForm(OutputsForm):
    name = forms.CharField(max_length=120)
    source_lang = forms.CharField(
        label="Source language", required=False, max_length=35, help_text="Such as en or English."
    )
    target_lang = forms.CharField(
        label="Target language", required=False, max_length=35, help_text="Such as de or pt-BR."
    )
    source = forms.FileField(
        help_text="Plain text with one segment a line, or a file that may bring its own references "
        "and outputs: CSV, TSV, Excel, JSON Lines, TMX, XLIFF, WMT’s SGML or XML, a Pearmut "
        "campaign or Appraise’s batches."
    )

    def read(self) -> Texts:
        data = self.cleaned_data
        file = self.file(data["source"])
        fingerprint = f"{zlib.crc32(file.data):08x}"
        # What was chosen in the preview of another file says nothing about this one.
        chosen = self.data if self.data.get("mapped") == fingerprint else {}
        roles = {k.removeprefix("column:"): chosen[k] for k in chosen if k.startswith("column:")}
        has_header = "has_header" in chosen if chosen else None
        if chosen and has_header != bool(chosen.get("had_header")):
            roles = {}  # They were suggested for other headings.
        texts = read_main_file(file, data["source_lang"], data["target_lang"], roles, has_header)
        if texts.columns:
            self.table = {"texts": texts, "fingerprint": fingerprint, "roles": ROLES}
        check_source(file, texts)
        check_languages(texts)
        return self.add_to(texts)
