"""A study that has come as far as its campaign, without training anything."""

import json

from django.utils import timezone

from campaigns.models import Product, Study
from campaigns.studies.recipes.recipe import read_recipe
from campaigns.studies.running import advance
from tests.builders import run_jobs

RECIPE = """
name = "Study"
source_lang = "en"
target_lang = "de"
[testset.test]
existing = "Test set"
[model.any]
existing = "Model"
[defaults.translate]
model = "any"
testset = "test"
[translate.alpha]
[translate.beta]
beam = 2
[campaign.rated]
testset = "test"
systems = ["alpha", "beta"]
"""


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(item)}' for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def recipe_with(values):
    return read_recipe(RECIPE + "".join(f"{key} = {toml(v)}\n" for key, v in values.items()))


def study_before_campaign(testset, values):
    project = testset.project
    study = Study.objects.create(project=project, name="Study", is_active=True)
    made = {str(output): {"output": output} for output in testset.outputs.all()}
    made |= {"test": {"testset": testset}, "any": {}}
    for name, step in recipe_with(values).steps.items():
        product = None
        if name in made:
            finished = {"finished": timezone.now(), **made[name]}
            product = Product.objects.create(project=project, digest=name, **finished)
        study.steps.create(**vars(step), product=product)
    return study


def run_campaign_step(testset, values):
    study = study_before_campaign(testset, values)
    advance(study)
    run_jobs()
    waiting = advance(study)
    assert waiting is None, waiting.error
    return study.steps_by_name()["rated"].made
