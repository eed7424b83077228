"""What would keep a score step's learned metrics from running."""

from campaigns.studies.recipes.keys import mistake
from campaigns.studies.recipes.recipe import Recipe, Step
from evalsite.common.errors import InputError
from mtcore.metrics import metrics
from mtcore.scoring.metric_models import checked_models


def check_metrics(step: Step, recipe: Recipe, by_administrator: bool) -> None:
    keys = ["bleu", *step.values.get("metrics", ())]
    models = checked_models(step.values.get("models", {}), keys, by_administrator)
    for key in keys:
        if missing := metrics()[key].missing():
            raise InputError(missing, "metrics")
    for other in recipe.steps.values():
        if other.kind != step.kind or other.values["testset"] != step.values["testset"]:
            continue
        for key in models:
            theirs = other.values.get("models", {}).get(key)
            if key in other.values.get("metrics", ()) and theirs != step.values["models"].get(key):
                cause = f"A test set has one model for {key}. Give {other.key} the same."
                raise mistake(f"{step.key}.models", cause)
