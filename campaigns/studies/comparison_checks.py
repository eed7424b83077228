"""The checks of the steps that set systems against each other: `score` and `campaign`."""

from dataclasses import replace

from django.db import transaction

from campaigns.planning.drafts import save_draft
from campaigns.protocols import protocols
from campaigns.studies.actions import LANGUAGE_MODELS, POS_TER, draft_of, metrics_for
from campaigns.studies.expected import Expected
from campaigns.studies.recipes.keys import blaming
from campaigns.studies.recipes.kinds import BUDGET
from campaigns.studies.recipes.recipe import Step
from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.metrics.style.tagging import pipeline_name
from mtcore.testsets.saving import create_testset


def score(step: Step, expected: Expected) -> None:
    _check_systems(step, expected)
    _check_budgets(step, expected)
    given, tables = expected.given(step), step.values["tables"]
    texts, models = given["testset"], [key for key in LANGUAGE_MODELS if key in given]
    if not texts.references:
        raise InputError("This test set has no reference to score against.", "testset")
    for key in models:
        given[key].check_models_language(texts.target_lang, key)
    if len({given[key].vocabulary for key in models}) > 1:
        natural = step.values["natural_lm"]
        cause = f'Perplexities compare only over the same pieces. Give it vocabulary = "{natural}".'
        raise InputError(cause, "translated_lm")
    if not models and (needy := {"perplexity", "ablation"}.intersection(tables)):
        raise InputError(f"The table {min(needy)} needs natural_lm or translated_lm.", "tables")
    if "adequacy" in step.values:
        _check_adequacy(step, expected.steps[step.values["adequacy"]])
    elif "adequacy" in tables:
        raise InputError("Name the campaign whose ratings fill the bins.", "adequacy")
    if set(POS_TER).intersection(metrics_for(given)):
        with blaming(f"{step.key}.{'tables' if 'pos-ter' in tables else 'metrics'}"):
            for language in (texts.source_lang, texts.target_lang):
                pipeline_name(base_language(language))


def _check_systems(step: Step, expected: Expected) -> None:
    names = step.values["systems"]
    systems = [expected.steps[name] for name in names]
    for number, system in enumerate(systems):
        if system.values["testset"] != step.values["testset"]:
            raise InputError(f"{system.key} translates another test set.", "systems")
        for other in systems[:number]:
            if system.title == other.title:
                raise InputError(f"Two systems are titled {system.title}.", "systems")
            if _recipe_of(system, expected) == _recipe_of(other, expected):
                cause = f"{other.title} and {system.title} are made in just the same way."
                raise InputError(f"{cause} Give one another seed.", "systems")
    for key in ("baseline", "exempt"):
        chosen = step.values.get(key, [])
        if not set([chosen] if isinstance(chosen, str) else chosen) <= set(names):
            raise InputError("This is not among the systems.", key)


def _recipe_of(system: Step, expected: Expected) -> object:
    return system.essence.values | {"model": expected.steps[system.values["model"]].essence.values}


def _check_budgets(step: Step, expected: Expected) -> None:
    budgets: dict[str, str] = {}
    for name in step.values["systems"]:
        model = expected.steps[expected.steps[name].values["model"]]
        if model.kind == "train" and name not in step.values.get("exempt", ()):
            budgets.setdefault(budget_in_words(model.values), model.key)
    if len(budgets) > 1:
        found = ", and ".join(f"{key} has {budget}" for budget, key in list(budgets.items())[:2])
        advice = "Give them one budget, or list those that may differ under exempt."
        raise InputError(f"{found}. {advice}", "systems")


def budget_in_words(settings: dict[str, float | None]) -> str:
    given = {unit: amount for unit in BUDGET if (amount := settings.get(unit))}
    return " or ".join(
        f"{amount:,.10g} {unit.removesuffix('s' * (amount == 1))}" for unit, amount in given.items()
    )


def _check_adequacy(step: Step, campaign: Step) -> None:
    suitable = [key for key, protocol in protocols().items() if protocol.rates_adequacy]
    if campaign.values["protocol"] not in suitable:
        cause = f"{campaign.key} does not rate adequacy, as {', '.join(suitable)} do."
        raise InputError(cause, "adequacy")
    if not set(step.values["systems"]) <= set(campaign.values["systems"]):
        raise InputError(f"{campaign.key} does not rate all of these systems.", "adequacy")


def campaign(step: Step, expected: Expected) -> None:
    """Plans it on stand-ins for the translations, and then takes that back."""
    _check_systems(step, expected)
    texts, names = expected[step.values["testset"]], step.values["systems"]
    outputs = {f"system {n}": [f"{n} {text}" for text in texts.source] for n in range(len(names))}
    references = {f"reference {n}": column for n, column in enumerate(texts.references.values())}
    with transaction.atomic():
        testset = create_testset(
            expected.project, step.name, replace(texts, references=references, outputs=outputs)
        )
        rows = dict(zip(names, testset.outputs.filter(is_reference=False), strict=True))
        given = step.mapped(lambda role, value, at: rows[value] if role == "system" else value)
        try:
            save_draft(draft_of(step.title, given | {"testset": testset}))
        except InputError as error:
            field = "systems" if error.field == "outputs" else error.field
            raise InputError(str(error), field) from error
        transaction.set_rollback(True)
