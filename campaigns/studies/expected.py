"""What is known of a step's result before it has run."""

from dataclasses import dataclass
from typing import Any

from campaigns.studies.recipes.keys import Values
from campaigns.studies.recipes.kinds import PRODUCTS
from campaigns.studies.recipes.recipe import Recipe, Step
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.nmt.settings import Decoding, TrainingSettings


@dataclass(frozen=True)
class ExpectedCorpus:
    languages: tuple[str, ...]
    lines: int | None = None
    is_real: bool = True
    translation_of: str | int | None = None  # For a back-translation: its text's step or row.
    row: int | None = None  # If the project has it already.


@dataclass(frozen=True)
class ExpectedModel:
    directions: list[Any]  # A language model has none.
    settings: TrainingSettings | None = None  # A pretrained model has none.
    vocabulary: str | bytes | None = None  # The step that learns it, or the thing itself.

    def __str__(self) -> str:
        return ", ".join(" to ".join(pair) for pair in self.directions)

    def check_decoding(self, decoding: Decoding) -> None:
        if not self.directions:
            raise InputError("This is a language model, which cannot translate.", "model")
        if decoding.temperature and not self.settings:
            raise InputError("Only models trained by Evalsite can be sampled.", "temperature")

    def check_direction(self, wanted: tuple[str, ...], key: str) -> None:
        if not any(all(map(same_language, pair, wanted)) for pair in self.directions):
            own = str(self) or "nothing"
            raise InputError(f"This model translates {own}, not {' to '.join(wanted)}.", key)

    def check_models_language(self, language: str, key: str) -> None:
        settings = self.settings
        if self.directions or not (settings and same_language(settings.target_lang, language)):
            raise InputError(f"This is not a language model of {language}.", key)


class Expected(dict[str, Any]):
    """By the names of the steps that have passed their check. A test set stands as its texts."""

    def __init__(self, project: Project, recipe: Recipe) -> None:
        super().__init__()
        self.project, self.steps = project, recipe.steps

    def given(self, step: Step) -> Values:
        return step.mapped(lambda role, value, at: self[value] if role in PRODUCTS else value)
