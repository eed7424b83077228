"""Forms for the files of all language pairs. They are sent for a preview and again to save."""

import json
from typing import Any

from django import forms

from campaigns.evaluations.editing import system_names
from campaigns.evaluations.uploads import Upload
from campaigns.models import Evaluation
from campaigns.protocols import protocols
from campaigns.web.evaluations.forms import system_field
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.forms import MultipleFileField
from mtcore.files import limits
from mtcore.files.archives import is_clutter
from mtcore.files.input_file import InputFile, check_encoding
from mtcore.testsets.pairs.reading import Options
from mtcore.testsets.saving import input_file
from mtcore.web.media_fields import media_field, media_uploads
from mtcore.web.previews import PreviewedForm


class _FilesForm(PreviewedForm):
    encoding = forms.CharField(
        required=False,
        max_length=30,
        help_text="Of all these files, and only if letters look wrong: for example cp1251.",
    )

    def files_in(self, field: str) -> list[InputFile]:
        return [
            input_file(file, self.cleaned_data["encoding"]) for file in self.cleaned_data[field]
        ]


class OutputsForm(_FilesForm):
    reading_fields: tuple[str, ...] = ("encoding", "system", "folder_paths")

    outputs = MultipleFileField(
        label="System outputs",
        required=False,
        help_text="A zip, files named by their pair such as en-de.txt, WMT’s JSON Lines, or a "
        "table with a column for each language.",
    )
    system = forms.CharField(
        label="System’s name",
        required=False,
        max_length=120,
        help_text="If the outputs are one system’s. Otherwise the files’ names are taken.",
    )
    # static/folder.js sends a folder as one file, as a browser would not send its files' paths.
    folder = forms.FileField(required=False, allow_empty_file=True)
    folder_paths = forms.CharField(required=False, widget=forms.HiddenInput)
    baseline = forms.CharField(required=False, max_length=120)  # It is chosen in the preview.

    def __init__(self, into: Project | Evaluation, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.into = into
        self.present: list[str] = []
        if isinstance(into, Evaluation):
            self.present = system_names(into.testsets(), references=False)
            self.fields["follows"] = system_field(
                self.present,
                "No other system",
                label="Next version of",
                help_text="Versions get a chart of their trend.",
            )

    @property
    def chosen_baseline(self) -> str:
        return self.data.get("baseline", getattr(self.into, "baseline", ""))

    def upload(self) -> Upload:
        data = self.cleaned_data
        if not (outputs := self.files_in("outputs") + self._folder()):
            raise InputError("Choose a folder or at least one file.")
        return Upload(
            self.into,
            outputs,
            options=Options(system=data["system"]),
            new_names=self.new_names(),
            baseline=self.chosen_baseline,
            follows=data["follows"],
        )

    def _folder(self) -> list[InputFile]:
        if not (packed := self.cleaned_data["folder"]):
            return []
        limits.check_unpacked_size("The folder", packed.size, packed.size)
        encoding = check_encoding(self.cleaned_data["encoding"])
        try:
            sizes = {str(p): int(size) for p, size in json.loads(self.cleaned_data["folder_paths"])}
        except (ValueError, TypeError, OverflowError, RecursionError):
            sizes = {}
        if not sizes or sum(sizes.values()) != packed.size or min(sizes.values()) < 0:
            raise InputError("The folder did not arrive whole. Choose it again.")
        for path, size in sizes.items():
            limits.check_size(path, size)
        packed.seek(0)
        files = [InputFile(path, packed.read(size), encoding) for path, size in sizes.items()]
        return [file for file in files if not is_clutter(file.name.partition("/")[2])]


class EvaluationForm(OutputsForm):
    reading_fields = (*OutputsForm.reading_fields, "source_lang", "paragraphs")

    name = forms.CharField(max_length=120)
    sources = MultipleFileField(
        label="Or files",
        required=False,
        help_text="That folder as a zip, a WMT JSON Lines file, or a table with a column for each "
        "language, headed like en, de and fr.",
    )
    media = media_field(required=False)  # type: ignore[assignment]
    source_lang = forms.CharField(
        label="Source language",
        required=False,
        max_length=35,
        help_text="Of a table that does not begin with its English source.",
    )
    paragraphs = forms.BooleanField(
        label="Split into paragraphs",
        required=False,
        help_text="For files with a whole document in each row, as WMT’s have since 2025.",
    )

    def upload(self) -> Upload:
        data = self.cleaned_data
        if not (sources := self.files_in("sources") + self._folder()):
            raise InputError("Choose a folder or a file that holds the sources.")
        return Upload(
            self.into,
            self.files_in("outputs"),
            sources,
            data["name"],
            Options(data["source_lang"], data["system"], data["paragraphs"]),
            self.new_names(),
            self.chosen_baseline,
            media=media_uploads(data["media"]),
        )


class RatingsForm(_FilesForm):
    reading_fields = ("protocol", "scale", "encoding")

    protocol = forms.ChoiceField(
        choices=lambda: [(key, p.name) for key, p in protocols().items() if p.gives_scores],
        help_text="How the ratings were collected.",
    )
    ratings = MultipleFileField(
        label="Files",
        help_text="Any that “Import ratings” reads. Their rows or their names must tell the "
        "language pair.",
    )
    scale = forms.CharField(
        required=False, max_length=20, help_text="Such as 1-5, if it is not the protocol’s."
    )
