"""The jobs that store a study's test sets, outputs and campaigns. Each continues after a kill."""

from pathlib import Path

from campaigns.models import Product
from campaigns.planning.drafts import plan_draft, store_draft
from campaigns.planning.launch import launch
from campaigns.studies.inputs import draft_of, read_output, read_step_glossary, read_testset
from campaigns.studies.recipes.keys import Values
from mtcore.jobs.attempt import Attempt
from mtcore.models import TestSet
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.glossaries.stored import as_row
from mtcore.testsets.saving import add_outputs, publish_testset, source_texts, stage_testset
from mtcore.testsets.staging import publishing, staging


def save_testset(attempt: Attempt, name: str, key: str, values: Values) -> None:
    product = Product.objects.get(job=attempt.job)
    if not product.testset:
        texts = read_testset(values, key)
        glossary = read_step_glossary(values, texts, key)
        project, product.warnings = product.project, texts.warnings
        with staging() as stage:
            product.testset = stage_testset(stage, project, name, texts)
            if glossary:
                as_row(product.testset, glossary, Path(values["glossary"]).name).save()
            with publishing(stage, project), attempt.saving():
                publish_testset(product.testset, project)
                product.save()


def save_output(attempt: Attempt, name: str, testset: int, values: Values) -> None:
    product, test = Product.objects.get(job=attempt.job), TestSet.objects.get(pk=testset)
    column, product.warnings = read_output(source_texts(test), values)
    output = test.outputs.filter(system__name=name).first()
    if not (output and output.texts == column):
        (output,) = add_outputs(test, Texts([], outputs={name: column}), confirm=attempt.proceed)
    with attempt.saving():
        product.output = output
        product.save()


def save_campaign(attempt: Attempt, name: str, testset: int, values: Values) -> None:
    product = Product.objects.get(job=attempt.job)
    if not product.campaign:
        attempt.report(0.1, "Planning")
        draft = draft_of(name, TestSet.objects.get(pk=testset), values)
        workload = plan_draft(draft)
        with attempt.saving():
            product.campaign = store_draft(draft, workload)
            product.save()
    if values.get("launch", True):
        attempt.report(0.3, "Launching")
        launch(product.campaign)
