import json
from typing import Any

from django import forms

from campaigns.models import Study
from campaigns.studies.shipped import shipped_recipes
from evalsite.accounts.models import Project
from evalsite.common.forms import errors_on
from evalsite.common.stale_forms import EditForm
from mtcore.testsets.saving import input_file

_CODE = {"spellcheck": "false", "class": "recipe", "autocapitalize": "off"}
_EXAMPLE = """name = "My study"
source_lang = {source}
target_lang = {target}

[defaults.train]
minutes = 5
corpora = ["parallel"]

[prepare.parallel]
existing = {corpus}

[testset.test]
existing = {testset}

[train.transformer]

[train.lstm]
architecture = "lstm"

[score.architectures]
testset = "test"
systems = ["transformer", "lstm"]
tables = ["bleu", "length"]
"""


class RecipeForm(EditForm):
    recipe = forms.CharField(
        required=False, strip=False, widget=forms.Textarea(_CODE | {"rows": 26})
    )
    file = forms.FileField(required=False, label="Or a recipe’s file")
    changes = forms.CharField(
        label="Overrides",
        required=False,
        widget=forms.Textarea(_CODE | {"rows": 3}),
        help_text="Keys that override the recipe. For a quick trial, write scale = 0.05.",
    )

    def __init__(self, study: Study, data: Any = None, files: Any = None, start: str = "") -> None:
        """A new study starts as the shipped recipe `start`, or else as an example."""
        shipped = shipped_recipes().get(start)
        recipe = study.recipe or (shipped.text if shipped else _example(study.project))
        super().__init__(data, files, initial={"recipe": recipe, "changes": study.changes})
        if not study.pk:
            del self.fields["seen"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if upload := data.get("file"):
            with errors_on(self):
                data["recipe"] = input_file(upload).text
                # A mistake in the file can then be mended in the box.
                self.data = dict(self.data.items()) | {"recipe": data["recipe"]}
        return data


def _example(project: Project) -> str:
    corpus = project.corpora.filter(is_ready=True).exclude(source_lang="").first()
    testset = project.testsets.order_by("pk").first()
    about = testset or corpus
    names = {
        "source": about.source_lang if about else "en",
        "target": about.target_lang if about else "de",
        "corpus": str(corpus or "The name of a corpus"),
        "testset": str(testset or "The name of a test set"),
    }
    return _EXAMPLE.format(
        **{key: json.dumps(name, ensure_ascii=False) for key, name in names.items()}
    )
