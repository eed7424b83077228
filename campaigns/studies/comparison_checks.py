"""The checks of the steps that set systems against each other: `score` and `campaign`."""

from campaigns.people.choosing import chosen_people
from campaigns.planning.drafts import check_draft
from campaigns.protocols import protocols
from campaigns.studies.actions import LANGUAGE_MODELS, POS_TER, metrics_for
from campaigns.studies.expected import Expected
from campaigns.studies.inputs import draft_of, existing
from campaigns.studies.recipes.keys import blaming
from campaigns.studies.recipes.kinds import BUDGET, RENAMED
from campaigns.studies.recipes.recipe import Step
from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from evalsite.common.misspelling import hint
from mtcore.metrics.checks.failures import TERMINOLOGY
from mtcore.metrics.style.tagging import pipeline_name
from mtcore.models import Output, Segment, System, TestSet
from mtcore.testsets.glossaries.stored import has_glossary

_RECIPE_KEYS = RENAMED | dict.fromkeys(("goal_kind", "goal_budget", "goal_hours"), "goal")


def score(step: Step, expected: Expected) -> None:
    _check_systems(step, expected)
    _check_budgets(step, expected)
    given = expected.given(step)
    texts, tables = given["testset"], given["tables"]
    models = [key for key in LANGUAGE_MODELS if key in given]
    if not texts.references:
        raise InputError("This test set has no reference to score against.", "testset")
    if TERMINOLOGY in metrics_for(given):
        testset = expected.steps[step.values["testset"]]
        row = existing(expected.project, testset)
        if not (has_glossary(row) if row else "glossary" in testset.values):
            raise InputError("Terminology needs a glossary. Give the test set one.", "metrics")
    for name in step.values["systems"]:
        if (held := expected.steps[name].values.get("existing")) in texts.references:
            raise InputError(f"{held} is a reference, which can only be rated.", "systems")
    for key in models:
        given[key].check_models_language(texts.target_lang, key)
    if len({given[key].vocabulary for key in models}) > 1:
        natural = step.values["natural_lm"]
        cause = f'Perplexities compare only over the same tokens. Give it vocabulary = "{natural}".'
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
                advice = " Give one another seed." if system.kind == "translate" else ""
                raise InputError(cause + advice, "systems")
    for key in ("baseline", "exempt"):
        chosen = step.values.get(key, [])
        if not set([chosen] if isinstance(chosen, str) else chosen) <= set(names):
            raise InputError("This is not among the systems.", key)


def _recipe_of(system: Step, expected: Expected) -> object:
    if system.kind == "output":
        return system.essence.values
    return system.essence.values | {"model": expected.steps[system.values["model"]].essence.values}


def _check_budgets(step: Step, expected: Expected) -> None:
    budgets: dict[str, str] = {}
    for name in step.values["systems"]:
        model = expected.steps[expected.steps[name].values.get("model", name)]
        if model.kind == "train" and name not in step.values.get("exempt", ()):
            budgets.setdefault(budget_in_words(model.values), model.key)
    if len(budgets) > 1:
        found = ", and ".join(f"{key} has {budget}" for budget, key in list(budgets.items())[:2])
        advice = "Give them one budget, or list those that may differ under exempt."
        raise InputError(f"{found}. {advice}", "systems")


def budget_in_words(settings: dict[str, float | None]) -> str:
    given = {unit: amount for unit in BUDGET if (amount := settings.get(unit))}
    return " or ".join(
        f"1 {unit.removesuffix('s')}" if amount == 1 else f"{amount:,.10g} {unit}"
        for unit, amount in given.items()
    )


def _check_adequacy(step: Step, campaign: Step) -> None:
    suitable = [key for key, protocol in protocols().items() if protocol.rates_adequacy]
    if campaign.values["protocol"] not in suitable:
        cause = f"{campaign.key} does not rate adequacy, as {', '.join(suitable)} do."
        raise InputError(cause, "adequacy")
    if not set(step.values["systems"]) <= set(campaign.values["systems"]):
        raise InputError(f"{campaign.key} does not rate all of these systems.", "adequacy")


def campaign(step: Step, expected: Expected) -> None:
    """Plans it on stand-ins for the test set and the translations, which are never stored."""
    _check_systems(step, expected)
    texts, names = expected[step.values["testset"]], step.values["systems"]
    known = protocols()[step.values["protocol"]].default_settings().options
    if unknown := [name for name in step.values.get("options", {}) if name not in known]:
        cause = f"This protocol has no option {unknown[0]}. {hint(unknown[0], known)}"
        raise InputError(cause.strip(), "options")
    segments = [
        Segment(number=number, source=source, document=place.document, origlang=place.origlang)
        for number, (source, place) in enumerate(zip(texts.source, texts.places, strict=True), 1)
    ]
    outputs = []
    for pk, name in enumerate(names):
        system = System(name=expected.steps[name].title)
        column = expected.get(name) or [f"{pk} {source}" for source in texts.source]
        outputs.append(Output(pk=pk, system=system, texts=column))
    for pk, column in enumerate(texts.references.values(), len(names)):
        coverage = len(column) - column.count(None)
        outputs.append(Output(pk=pk, is_reference=True, texts=column, coverage=coverage))
    testset = TestSet(source_lang=texts.source_lang, size=len(segments))
    values = step.mapped(lambda role, value, at: names.index(value) if role == "system" else value)
    try:
        chosen_people(expected.project.pk, values.get("people", []))
        check_draft(draft_of(step.title, testset, values), segments, outputs)
    except InputError as error:
        key = "options" if error.field in known else _RECIPE_KEYS.get(str(error.field), error.field)
        raise InputError(str(error), key) from error
