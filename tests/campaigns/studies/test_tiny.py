"""The tiny recipe from end to end, through the command."""

import json
import os
import subprocess
import sys
from io import StringIO

import pytest
import sacrebleu
from django.core.management import call_command
from django.db import connection

from campaigns.models import Study
from campaigns.studies.recipes.kinds import KINDS
from campaigns.studies.report import as_json, results_of
from evalsite.accounts.models import User
from evalsite.accounts.users import make_administrator
from mtcore.models import Job, TrainedModel
from tests.builders import rate
from tests.campaigns.studies.test_recipes import RECIPES
from tests.running_site import kill_outright, wait_for

RECIPE = str(RECIPES / "tiny.toml")


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    pytest.importorskip("torch").set_num_threads(1)


def database_url():
    if connection.vendor == "sqlite":
        return "sqlite:///{NAME}".format_map(connection.settings_dict)
    return "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format_map(connection.settings_dict)


def run(out, *options):
    call_command("study", RECIPE, "--json", f"--out={out}", *options, stdout=(text := StringIO()))
    return json.loads(text.getvalue())


def kill_while_training_the_second_model(out):
    own = {"DATABASE_URL": database_url(), "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
    command = [sys.executable, "-m", "evalsite", "study", RECIPE, f"--out={out}"]
    process = subprocess.Popen(command, env=os.environ | own)
    training = Job.objects.filter(title="Train Unsup", state="running")
    try:
        wait_for(lambda: process.poll() is not None or training.exists(), "the second model")
    finally:
        kill_outright(process)
    assert training.exists()


def in_state(answer, state):
    return {step["name"] for step in answer["steps"] if step["state"] == state}


def table(answer, key):
    found = next(each for each in answer["tables"] if each["key"] == key)
    return {row[0]: dict(zip(found["columns"], row, strict=True)) for row in found["rows"]}


def test_it_survives_a_kill_can_be_rated_and_redoes_only_what_changed(
    transactional_db, tmp_path, client
):
    kill_while_training_the_second_model(tmp_path)
    answer = run(tmp_path)
    assert answer["state"] == "done"
    assert "sup" in in_state(answer, "reused") and "unsup" in in_state(answer, "done")
    assert TrainedModel.objects.count() == 5
    assert {step["kind"] for step in answer["steps"]} == set(KINDS) - {"model", "output"}

    study = Study.objects.get()
    steps = study.steps_by_name()
    check_scores(answer, steps)
    assert table(answer, "style-adequacy")["Both"]["Low"] == "awaiting ratings"
    assert table(answer, "assessment-means")["Sup"]["Mean"] == "awaiting ratings"
    assert "awaiting ratings" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "style-bleu.md").read_text("utf-8").startswith("| System | Overall |")
    check_ratings(study, steps)

    make_administrator(User.objects.create_user("later"))
    client.force_login(User.objects.get(username="later"))
    assert "POS-TER to the reference" in client.get(f"/studies/{study.pk}/report/").text
    assert r"\toprule" in client.get(f"/studies/{study.pk}/report/style-likeness.tex").text

    renamed = run(tmp_path, "--set=train.sup.title=Bitext", "--set=score.style.baseline=unsup")
    assert not in_state(renamed, "done") and "Bitext" in table(renamed, "style-bleu")
    redone = in_state(run(tmp_path, "--set=select.chosen.share=0.2"), "done")
    assert redone == {"chosen", "combined", "combined@test", "methods", "assessment"}
    assert steps["assessment"].made.participants.filter(done__gt=0).exists()

    models = {"unsup", "natural-lm", "translated-lm"}
    folders = [f"--use={name}={steps[name].made.path}" for name in models]
    brought = run(tmp_path, *folders, "--only=style")
    assert in_state(brought, "done") == models | {"unsup@test", "adequacy", "style"}
    key = "style-perplexity-translated"
    assert table(brought, key) == table(answer, key)


def check_scores(answer, steps):
    texts, scores = steps["sup@test"].made.texts, table(answer, "style-bleu")["Sup"]
    standard, paraphrases = (o.texts for o in steps["test"].made.outputs.filter(is_reference=True))
    expected = {
        "Overall": (texts, standard),
        "English original": (texts[:16], standard[:16]),
        "German original": (texts[16:], standard[16:]),
        "Against paraphrases": (texts[:16], paraphrases[:16]),
    }
    for column, (output, reference) in expected.items():
        assert scores[column] == pytest.approx(sacrebleu.corpus_bleu(output, [reference]).score)
    assert scores["Overall"] > 0
    assert table(answer, "methods-ablation")["Sup"]["BLEU"] == scores["Overall"]
    assert table(answer, "style-monotonicity")["Reference: paraphrases"]["POS-TER"] > 0


def check_ratings(study, steps):
    """Simulated raters, who love what Sup wrote and nothing else."""
    sup, unsup = (steps[f"{name}@test"].made.texts[:16] for name in ("sup", "unsup"))
    for name, top in (("adequacy", 6), ("assessment", 100)):
        for rater in steps[name].made.participants.all():
            rate(rater, lambda text, top=top: top * (text in sup))
    answer, same = as_json(results_of(study.pk)), sum(text in sup for text in unsup) / 16
    bins = table(answer, "style-adequacy")
    assert (bins["Sup"]["High"], bins["Unsup"]["High"], bins["Both"]["High"]) == (1, same, same)
    assert table(answer, "style-bleu")["Sup"]["Human score"] == 6
    assert table(answer, "assessment-means")["Sup"]["Mean"] == 100
    pair = table(answer, "adequacy-pairs")["Sup"]
    assert (pair["Better"], pair["Worse"]) == (1 - same, 0) and pair["p"] < 0.01
    assert "awaiting ratings" not in json.dumps(answer)
