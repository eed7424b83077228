"""A protocol is one file, and everything else learns what it needs from that file."""

import ast
import io
import json
import re
import sys
import zipfile
from pathlib import Path
from random import Random

import pytest
from django.core.management import call_command

import campaigns.protocols
from campaigns.goals.steering import steer_all
from campaigns.protocols import protocols
from campaigns.ratings.importing import Import, import_ratings
from campaigns.ratings.writers import writers_for
from mtcore.files.input_file import InputFile
from tests.builders import make_campaign, make_testset, rate, run_jobs

ROOT = Path(__file__).resolve().parents[3]
MADE_UP = """
from campaigns.protocols.base import Protocol, SideBySide
from campaigns.protocols.screen_settings import Scale


class Harm({base}):
    key = "harm"
    name = "Harm"
    summary = "How much harm a translation would do."
    order = 90
    question = "How much harm would this translation do?"
    instructions = "Score 0 if it would do none."
    scale = Scale(0, 100)
    score_name = "harm"
    higher_is_better = False
    rates_adequacy = True


PROTOCOL = Harm()
"""
HARM = {"mild": 15, "bad": 50, "awful": 85}  # Neither the alphabet's order nor the upload's.
BEST_FIRST = list(HARM)


@pytest.fixture(params=["Protocol", "SideBySide"])
def harm(request, tmp_path, monkeypatch):
    (tmp_path / "harm.py").write_text(MADE_UP.format(base=request.param))
    folders = [*campaigns.protocols.__path__, str(tmp_path)]
    monkeypatch.setattr(campaigns.protocols, "__path__", folders)
    protocols.cache_clear()
    yield protocols()["harm"]
    del sys.modules["campaigns.protocols.harm"]
    protocols.cache_clear()


@pytest.fixture
def testset(project):
    """The more harm an output does, the fewer of the reference's words it has."""
    numbers = range(1, 61)
    reference = [f"eins zwei drei vier fünf sechs sieben {n}" for n in numbers]
    wrong = {"bad": "eins zwei drei", "mild": "eins", "awful": "eins zwei drei vier fünf sechs"}
    outputs = {name: [text.replace(wrong[name], name) for text in reference] for name in wrong}
    return make_testset(project, 60, outputs=outputs, references={"human": reference})


def work(campaign, most=None):
    """Simulated raters, who find the most harm in a text that a control has spoilt."""
    random = Random(1)
    real = {text for output in campaign.testset.outputs.all() for text in output.texts}

    def score(text):
        usual = HARM.get(text.split()[0], 5) if text in real else 95
        return min(100, max(0, round(random.gauss(usual, 3))))

    return [rate(rater, score, most) for rater in campaign.participants.all()]


@pytest.fixture
def campaign(harm, testset):
    campaign = make_campaign(testset, "harm", raters_per_item=2, controls=0.1)
    work(campaign)
    return campaign


def names(rows):
    return [row["name"] for row in rows]


def test_the_results_put_the_lowest_score_first(api, editor, campaign):
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert names(results["systems"]) == BEST_FIRST
    assert [row["mean"] for row in results["systems"]] == pytest.approx([15, 50, 85], abs=2)
    assert [row["cluster"] for row in results["systems"]] == [1, 2, 3]
    assert [pair["winner"] for pair in results["pairs"]] == ["mild", "mild", "bad"]
    assert results["conclusion"].startswith("mild is better")
    assert [rater["passed"] for rater in results["raters"]] == [True, True]
    page = editor.get(f"/campaigns/{campaign.pk}/results/").text
    assert "Harm ↓" in page and "Harm ↑" not in page


def test_a_goal_finds_the_lowest_score(api, harm, testset):
    goal = {"kind": "best", "budget": 180, "stops": True}
    campaign = make_campaign(testset, "harm", goal=goal)
    while any(work(campaign, most=6)):
        steer_all()
    state = api.get(f"/api/v1/campaigns/{campaign.pk}/goal/").json()
    assert state["stopped"]
    assert state["standing"]["conclusion"] == "Decided: mild is the best system."
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert names(results["systems"]) == BEST_FIRST
    assert results["conclusion"] == state["standing"]["conclusion"]


def test_the_comparison_knows_which_way_the_raters_scores_run(api, campaign):
    run_jobs()
    route = f"/api/v1/testsets/{campaign.testset_id}"
    trust = api.get(f"{route}/meta-evaluation/").json()
    assert trust["human"] == "Human harm"
    for metric in trust["metrics"]:
        assert names(metric["systems"]) == BEST_FIRST
        assert (metric["system"]["accuracy"], metric["disagreements"]) == (1, [])
    bins = api.get(f"{route}/comparison/").json()["adequacy"]["systems"]
    usual = {row["name"]: max(row["shares"], key=row["shares"].get) for row in bins}
    assert usual == {"mild": "high", "bad": "medium", "awful": "low"}


def test_every_export_that_fits_gives_the_same_order(api, harm, campaign, project, tmp_path):
    def download(key):
        return api.get(f"/api/v1/campaigns/{campaign.pk}/{key}")

    tables = ["ratings.csv", "ratings.xlsx", "ratings.jsonl"]
    assert list(writers_for(harm)) == [*tables, "pearmut.json", "mt-metrics-eval.zip"]
    assert download("appraise.csv").status_code == download("mqm.tsv").status_code == 404
    for key in tables:
        (path := tmp_path / key).write_bytes(download(key).getvalue())
        again = import_ratings(Import(project, key, [InputFile(key, path.read_bytes())], "harm"))
        results = api.get(f"/api/v1/campaigns/{again.pk}/results/").json()
        assert names(results["systems"]) == BEST_FIRST
        call_command("analyze", path, protocol="harm", json=True, stdout=(out := io.StringIO()))
        assert names(json.loads(out.getvalue())["systems"]) == BEST_FIRST

    # In mt-metrics-eval, higher is always better.
    archive = zipfile.ZipFile(io.BytesIO(download("mt-metrics-eval.zip").getvalue()))
    lines = archive.read("campaign/human-scores/en-de.harm.sys.score").decode().splitlines()
    scores = {name: float(score) for name, score in map(str.split, lines)}
    assert sorted(scores, key=scores.get, reverse=True) == BEST_FIRST


def test_no_other_code_names_a_protocol():
    """But for the formats of other tools, and the demo.

    `ranking` is also a kind of goal, and in the rules for terms `da` is Danish.
    """
    keys = set(protocols()) - {"ranking"}
    allowed = re.compile(
        r"campaigns/(protocols|demo|ratings/(readers|writers))/|mtcore/metrics/terms/"
    )
    sources = [path for app in ("campaigns", "mtcore") for path in (ROOT / app).rglob("*.py")]
    naming = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sources
        if not allowed.match(path.relative_to(ROOT).as_posix())
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and node.value in keys
    ]
    assert sources and not naming
