"""The form, the API, recipes and the manual all follow from the declared settings."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from campaigns.models import Campaign
from campaigns.planning.settings import SETTINGS, default_values, stored_values
from campaigns.protocols import protocols
from campaigns.protocols.declaring import declared
from campaigns.studies.recipes.kinds import RENAMED
from mtcore.testsets.formats.base import Place
from tests.builders import give_picture, make_testset
from tests.campaigns.planning.judged import judge
from tests.campaigns.studies.campaign_step import run_campaign_step

MANUAL = Path(__file__).parents[3] / "docs/researcher/campaign-settings.md"
PRACTICE = {"source": "Hi", "texts": ["Hallo"], "expected": {"scores": [90]}, "explanation": "Yes"}

# For each protocol, settings in JSON, and how the form takes those that it spells otherwise.
EXAMPLES = {
    "sxs-adequacy": (
        {"segments": 8, "seed": 7, "selection": [*range(1, 10), 12], "only_original": False}
        | {"by_document": True, "scores_document": True, "crowd_size": 3, "crowd_code": "X1"}
        | {"double_share": 0.25, "cap": 500, "controls": 0.1, "language": "de", "scale": "1-5"}
        | {"labels": {"1": "Bad", "5": "Good"}, "instructions": "Rate.", "against": "reference"}
        | {"context": False, "highlight": True, "baseline": "alpha"}
        | {"dealing": "shares", "stretch": 2, "balance_domains": True}
        | {"skip_identical": True, "anchor_share": 0.5},
        {"selection": "1-9, 12", "double_share": "25.0", "controls": "10.0"}
        | {"labels": "1 Bad\n5 Good", "anchor_share": "50.0"},
    ),
    "da": (
        {"raters_per_item": 2, "goal": {"kind": "pair", "budget": 90, "stops": False}}
        | {"tutorial": [PRACTICE], "tutorial_required": True},
        {"goal_kind": "pair", "goal_budget": "90", "goal_stops": False},
    ),
    "adequacy-fluency": (
        {
            "options": {
                "criteria": ["Style | Apt?", "Terms"],
                "fluency_first": True,
                "per_screen": 3,
            }
        },
        {"criteria": "Style | Apt?\nTerms"},
    ),
    "ranking": ({"options": {"per_screen": 2, "screens_per_segment": 3}}, {}),
    "mqm": (
        {
            "options": {
                "per_screen": 2,
                "marks": ["Too long", "Rude"],
                "typology": ["Tone", "Sense"],
                "weights": {"Major": 4, "Minor/Tone": 0.5},
            }
        },
        {
            "marks": "Too long\nRude",
            "typology": "Tone\nSense",
            "weights": "Major 4\nMinor/Tone 0.5",
        },
    ),
    "esa": (
        {"options": {"per_screen": 3, "marks": ["Rude"]}, "highlight": True}
        | {"prefill": "judge", "planted": 0.2, "transcript": False},
        {"planted": "20.0", "marks": "Rude"},
    ),
    "postedit": ({"options": {"scratch": False, "lowest_match": 70}}, {}),
}


def make_testset_for_examples(project):
    places = [Place(f"d{n // 3}", domain=f"field {n // 6}", origlang="en") for n in range(12)]
    testset = make_testset(project, 12, places=places)
    give_picture(testset)
    for output in testset.outputs.filter(is_reference=False):
        judge(output, lambda number, text: [])
    return testset


@pytest.fixture
def testset(project):
    return make_testset_for_examples(project)


def shown(page):
    """What a browser would send back of the form on a page, with checkboxes as true or false."""
    values = {"outputs": [], "people": []}
    for field in BeautifulSoup(page.text, "lxml").select("main form [name]"):
        name, kind = field["name"], field.get("type", field.name)
        if kind == "textarea":
            values[name] = field.text.removeprefix("\n")
        elif kind == "select":
            values[name] = (field.find(selected=True) or field.option)["value"]
        elif name in ("outputs", "people"):
            values[name] += [field["value"]] if field.has_attr("checked") else []
        elif kind == "checkbox":
            values[name] = field.has_attr("checked")
        elif kind != "hidden" and (kind != "radio" or field.has_attr("checked")):
            values[name] = field.get("value", "")
    return values


def send(editor, address, values):
    reply = editor.post(address, {name: v for name, v in values.items() if v is not False})
    assert reply.status_code == 302, reply.context["form"].errors
    return Campaign.objects.get(pk=reply.url.split("/")[2])


def stored(campaign):
    tutorial = list(campaign.tutorial.values("source", "texts", "expected", "explanation"))
    return stored_values(campaign) | {"tutorial": tutorial}


def test_the_examples_give_every_setting_and_option():
    given = {name for values, _ in EXAMPLES.values() for name in values}
    assert given | {"name", "outputs", "raters", "people", "reuse"} == set(SETTINGS)
    for key, protocol in protocols().items():
        options = EXAMPLES[key][0].get("options", {}) if key in EXAMPLES else {}
        assert set(options) == set(declared(protocol.options))


@pytest.mark.parametrize("key", EXAMPLES)
def test_a_setting_is_stored_alike_from_the_form_the_api_and_a_recipe(key, testset, editor, api):
    values, spelt = EXAMPLES[key]
    person = testset.project.people.create(name="Rater C")
    values = values | {"raters": ["Rater A", "Rater B"], "people": [person.pk]}
    by_recipe = run_campaign_step(
        testset, {"protocol": key, "title": "N", "launch": False} | values
    )

    ids = {str(output): output.pk for output in testset.outputs.filter(is_reference=False)}
    values |= {"name": "N", "outputs": list(ids.values())}
    if "baseline" in values:
        values["baseline"] = ids[values["baseline"]]
    reply = api.post("/api/v1/campaigns/", values | {"testset": testset.pk, "protocol": key})
    by_api = stored(Campaign.objects.get(pk=reply.json()["id"]))
    assert stored(by_recipe) == by_api
    usual = default_values(protocols()[key])
    assert [name for name in values if by_api[name] == usual[name]] == []
    assert all(by_api["options"][name] != usual["options"][name] for name in usual["options"])

    flat = {name: v for name, v in values.items() if SETTINGS[name].label and name != "goal"}
    flat |= values.get("options", {})
    typed = {name: v if isinstance(v, bool) else str(v) for name, v in flat.items()} | spelt
    typed |= {"raters": "Rater A\nRater B", "outputs": [str(pk) for pk in ids.values()]}
    typed["people"] = [str(person.pk)]
    address = f"/testsets/{testset.pk}/campaigns/new/?protocol={key}"
    as_in_api = {"double_share": "", "dealing": "pool"}  # The form starts with other values.
    by_form = send(editor, address, shown(editor.get(address)) | as_in_api | typed)
    assert stored(by_form) == by_api | {"tutorial": [], "tutorial_required": False}

    address = f"/campaigns/{by_recipe.pk}/edit/"
    again = shown(editor.get(address))
    assert {name: again[name] for name in typed} == typed
    assert stored(send(editor, address, again)) == by_api


def manual_table():
    rows = [["Form label", "API key", "Recipe key", "Default", "Limits", "Meaning"], ["---"] * 6]
    for name, setting in SETTINGS.items():
        rows.append(_row(setting, name, RENAMED.get(name, name)))
        for key, part in setting.parts.items():
            rows.append(_row(part, f"{name}.{key}", f"{name}.{key}"))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _row(setting, api_key, recipe_key):
    default = (
        "Empty"
        if setting.default in (None, "", [], {})
        else f"`{json.dumps(setting.default, default=str)}`"
    )
    if setting.is_required:
        default = "Required"
    elif setting.per_protocol:
        default = "The protocol's"
    limits = ", ".join(f"`{choice}`" for choice in setting.choices if choice)
    if setting.limits:
        low, high = setting.limits
        limits = f"{high:,} characters" if setting.kind is str else f"{low:,} to {high:,}"
    keys = [f"`{api_key}`", "–" if recipe_key == "reuse" else f"`{recipe_key}`"]
    return [setting.label or "–", *keys, default, limits, setting.help]


def test_the_manual_has_the_table_of_the_declared_settings():
    lines = MANUAL.read_text().splitlines(keepends=True)
    table = "".join(line for line in lines if line.startswith("|"))
    assert table == manual_table(), f"The table should read:\n{manual_table()}"
