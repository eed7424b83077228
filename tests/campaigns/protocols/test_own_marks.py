"""A campaign's own marks, from its settings to its results and back through its exports."""

import json
from dataclasses import replace

import pytest

from campaigns.collecting import tutorial
from campaigns.collecting.blinding import screen_for_rater
from campaigns.models import Campaign
from campaigns.planning.earlier import why_not_reusable
from campaigns.planning.settings import PracticeSettings
from campaigns.protocols import protocols
from campaigns.ratings.importing import Import, import_ratings
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from tests.builders import ApiClient, make_campaign, make_testset
from tests.campaigns.answers import results_of, texts, work
from tests.campaigns.ratings.test_exports import download

IGNORES, FORMULA = "Ignores the instructions", "=Wrong <b>language"
WEIGHTS = f"Major 5\nMinor 1\nMajor/{IGNORES} 12"


def mark(category=IGNORES, severity="major", **place):
    nowhere = {"side": "target", "start": None, "end": None}
    return nowhere | {"severity": severity, "category": category} | place


def with_marks(testset, key, **plan):
    options = {"marks": [IGNORES, FORMULA, "Never used"], "per_screen": 2}
    options |= {"weights": WEIGHTS} if key == "mqm" else {}
    settings = {"options": protocols()[key].read_options(options)}
    return make_campaign(testset, key, raters=1, settings=settings, **plan)


def rated(testset, key):
    """Alpha ignores the instructions once. Beta has another mark, and in ESA an omission."""
    errors = {
        "variant 0 of 1": [mark(IGNORES.upper())],
        "variant 1 of 2": [mark(FORMULA, "minor"), *([mark("")] if key == "esa" else [])],
    }

    def answer(item):
        spans = {"spans": [errors.get(text, []) for text in texts(item)]}
        return spans | ({"scores": [50, 50]} if key == "esa" else {})

    campaign = with_marks(testset, key)
    work(campaign.participants.get(), answer)
    return campaign


def test_marks_are_read_as_people_type_them():
    typed = f"  {IGNORES} \r\n\r\nWrong \t language\r\n"
    assert protocols()["esa"].read_options({"marks": typed})["marks"] == [IGNORES, "Wrong language"]


@pytest.mark.parametrize(
    ("key", "options", "cause"),
    [
        ("esa", {"marks": list("abcdefg")}, "at most 6"),
        ("esa", {"marks": ["Too long", "too  LONG!"]}, "listed twice"),
        ("esa", {"marks": ["x" * 41]}, "1 to 40"),
        ("esa", {"marks": [7]}, "1 to 40"),
        ("esa", {"marks": {"a": 1}}, "as a list"),
        ("esa", {"marks": "Too long; too short"}, "one mark a line"),
        ("esa", {"marks": ["Tone/register"]}, "without a slash"),
        ("esa", {"marks": ["missing"]}, "always offered"),
        ("mqm", {"marks": ["Critical"]}, "means something else"),
        ("mqm", {"marks": ["No_Error"]}, "means something else"),
        ("mqm", {"marks": ["grammar"]}, "category already"),
        ("mqm", {"marks": ["Ignores it"], "weights": WEIGHTS}, "neither one of the categories"),
        ("da", {"marks": [IGNORES]}, "marks"),
    ],
)
def test_a_bad_mark_is_refused_with_its_cause(key, options, cause):
    with pytest.raises(InputError, match=cause):
        protocols()[key].read_options(options)


@pytest.mark.parametrize("key", ["esa", "mqm"])
def test_a_mark_has_no_place_and_comes_once(project, key):
    api = ApiClient(with_marks(make_testset(project, 1), key).participants.get().token)
    assignment = api.get("/api/v1/rate/next/").json()["assignment"]
    for spans, cause in [
        ([mark(start=0, end=2)], "has no place"),
        ([mark(side="source")], "has no place" if key == "mqm" else "side must be"),
        ([mark(), mark(severity="minor")], "marked already"),
        ([mark("Unheard of")], "Never used"),
    ]:
        body = {"key": "k", "spans": [[], spans]} | ({"scores": [1, 2]} if key == "esa" else {})
        reply = api.post(f"/api/v1/rate/{assignment}/", body)
        assert reply.status_code == 400 and cause in reply.content.decode()


def test_marks_are_counted_apart_from_omissions_also_after_an_export(api, project, client):
    campaign = rated(make_testset(project, 4), "esa")
    figures = results_of(campaign)
    assert figures["marks"] == {
        "alpha": {IGNORES: 0.25, FORMULA: 0, "Never used": 0},
        "beta": {IGNORES: 0, FORMULA: 0.25, "Never used": 0},
    }
    assert figures["errors"] == {
        "alpha": {"major": 0.25, "minor": 0, "unplaced": 0},
        "beta": {"major": 0.25, "minor": 0.25, "unplaced": 0.25},
    }
    for export in ("ratings.csv", "ratings.xlsx", "ratings.jsonl", "appraise.csv", "pearmut.json"):
        file = download(api, f"campaigns/{campaign.pk}/{export}")
        again = results_of(import_ratings(Import(project, export, [file], "esa")))
        assert again["errors"] == figures["errors"]
        assert again["marks"]["beta"] == {IGNORES: 0, FORMULA: 0.25}


def test_in_mqm_a_mark_costs_its_own_weight_or_else_its_severitys(api, project):
    def penalties(campaign):
        return {system["name"]: system["mean"] for system in results_of(campaign)["systems"]}

    campaign = rated(make_testset(project, 4), "mqm")
    assert penalties(campaign) == {"alpha": 12 / 4, "beta": 1 / 4}
    assert results_of(campaign)["categories"]["alpha"] == {IGNORES: 3, FORMULA: 0}
    for export in ("ratings.csv", "mqm.tsv", "appraise.csv", "pearmut.json"):
        file = download(api, f"campaigns/{campaign.pk}/{export}")
        again = import_ratings(Import(project, export, [file], "mqm", weights=WEIGHTS))
        assert penalties(again) == penalties(campaign)
        stored = [span for rating in ratings_of(again) for span in json.loads(rating.spans)]
        assert sorted(stored, key=str) == [mark(), mark(FORMULA, "minor")]


def test_the_researchers_pages_show_a_marks_name_as_text(project, researcher, client):
    campaign = rated(make_testset(project, 4), "esa")
    client.force_login(researcher)
    for page in ("results/", "errors/"):
        html = client.get(f"/campaigns/{campaign.pk}/{page}").content.decode()
        assert "=Wrong &lt;b&gt;language" in html and FORMULA not in html
    html = client.get(f"/campaigns/{campaign.pk}/errors/", {"category": IGNORES}).content.decode()
    assert "1 output with errors" in html


def test_in_the_tutorial_an_omission_does_not_pass_for_a_mark(project):
    practice = PracticeSettings("Hi", ["Hallo"], {"scores": [40], "spans": [[mark()]]}, "Formal!")
    rater = with_marks(make_testset(project), "esa", tutorial=[practice]).participants.get()
    agrees = [
        tutorial.attempt(rater, 1, {"scores": [40], "spans": [[mark(name)]]}).agrees
        for name in ("", FORMULA, IGNORES)
    ]
    assert agrees == [False, False, True]


def test_settings_stored_without_marks_open_and_are_reused_only_without(project):
    testset = make_testset(project)
    old = Campaign.objects.get(pk=make_campaign(testset, "esa", settings={"options": {}}).pk)
    assert screen_for_rater(old)["options"]["marks"] == []
    esa = old.protocol
    assert why_not_reusable(old, testset, esa, esa.default_settings()) == ""
    marked = replace(esa.default_settings(), options=esa.read_options({"marks": [IGNORES]}))
    assert why_not_reusable(old, testset, esa, marked) == "it has other marks"
