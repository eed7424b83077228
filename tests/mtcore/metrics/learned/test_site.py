"""Learned metrics on the site: who chooses the model, and that two models' scores never meet."""

import shutil

import numpy as np
import pytest

from campaigns.evaluations.columns import column_of
from campaigns.evaluations.overview import overview_of
from campaigns.models import Study
from campaigns.studies import running
from evalsite.common.errors import InputError
from mtcore import nmt
from mtcore.models import Job, MetricResult
from mtcore.scoring.measurements import store_statistics
from mtcore.scoring.scores import request_metrics
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_testset, run_jobs
from tests.mtcore.metrics.learned.stand_in_comet import calls, save_checkpoint
from tests.mtcore.metrics.learned.tiny_models import save_encoder


@pytest.fixture
def testset(project, settings, encoder):
    settings.METRIC_MODELS = [f"bertscore={encoder}"]
    made = make_testset(project, size=3)
    Job.objects.all().delete()
    return made


@pytest.fixture
def administrator(researcher):
    researcher.is_superuser = True
    researcher.save()


def ask(api, testset, *keys, **more):
    return api.post(f"/api/v1/testsets/{testset.pk}/metrics/", {"metrics": keys, **more})


def signatures(key="bertscore"):
    results = MetricResult.objects.filter(metric=key)
    return dict(results.values_list("output__system__name", "signature"))


def add(testset, name, kind="outputs", text="Neu"):
    add_outputs(testset, Texts([], **{kind: {name: [f"{text} {n}" for n in "abc"]}}))


def test_many_systems_and_two_references_are_encoded_once(project, testset, api, encoded):
    testset.delete()
    testset = make_testset(project, 3, [f"system {n}" for n in range(16)])
    add(testset, "second", "references")
    job = Job.objects.get(pk=ask(api, testset, "bertscore").json()["job"])
    Job.objects.exclude(pk=job.pk).delete()
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.kind, job.device[:3]) == ("done", "score-with-model", "CPU")
    assert [len(texts) for texts in encoded] == [18 * 3] and len(signatures()) == 16
    found = api.get(f"/api/v1/testsets/{testset.pk}/comparison/?metric=bertscore").json()
    assert len(found["breakdowns"]["reference"]) == 2


@pytest.mark.parametrize("key", ["bertscore", "comet"])
@pytest.mark.parametrize("name", ["someone/else", "/etc"])
def test_an_editor_cannot_name_a_model(testset, api, editor, comet_home, key, name):
    reply = ask(api, testset, key, models={key: name})
    assert reply.status_code == 400 and "Only an administrator" in reply.text
    form = {"action": "compute", "quality": key, f"model-{key}": name}
    assert "Select a valid choice" in editor.post(f"/testsets/{testset.pk}/scores/new/", form).text
    assert not Job.objects.exists()


def test_an_editor_picks_among_the_operators_models(testset, editor, settings, encoder, tmp_path):
    other = save_encoder(tmp_path / "other", seed=1)
    settings.METRIC_MODELS += [f"bertscore={other}"]
    form = {"action": "compute", "quality": "bertscore", "model-bertscore": other}
    assert editor.post(f"/testsets/{testset.pk}/scores/new/", form).status_code == 302
    run_jobs()
    assert "model:other|" in signatures()["alpha"]


def test_another_model_replaces_every_systems_score(testset, api, administrator, tmp_path):
    ask(api, testset, "bertscore")
    run_jobs()
    before = column_of(testset, "bertscore", "", None, "")
    alpha = testset.outputs.get(system__name="alpha").pk
    ask(api, testset, "bertscore", outputs=[alpha], models={"bertscore": str(tmp_path / "typo")})
    run_jobs()
    assert Job.objects.latest("pk").state == "failed" and len(signatures()) == 2
    other = save_encoder(tmp_path / "other", seed=1)
    ask(api, testset, "bertscore", outputs=[alpha], models={"bertscore": str(other)})
    run_jobs()
    assert ["model:other|" in own for own in signatures().values()] == [True, True]
    after = column_of(testset, "bertscore", "", None, "")
    assert "unlike scores" in " ".join(overview_of([before, after], [], "").warnings)
    assert not overview_of([after, after], [], "").warnings


def test_an_upload_gets_the_test_sets_model(testset, api, administrator, tmp_path, encoded):
    other = save_encoder(tmp_path / "other", seed=1)
    ask(api, testset, "bertscore", models={"bertscore": str(other)})
    run_jobs()
    add(testset, "gamma")
    queued = Job.objects.filter(state="queued")
    assert {job.parameters["metrics"][0]: job.kind for job in queued if "score" in job.kind} == {
        "bleu": "score",
        "bertscore": "score-with-model",
    }
    run_jobs()
    assert len(signatures()) == 3 and len(first := set(signatures().values())) == 1
    assert len(encoded[-1]) == 6  # The new system and the reference.
    save_encoder(other, seed=2)
    add(testset, "delta", text="Neuer")
    run_jobs()
    assert len(signatures()) == 4 and len(second := set(signatures().values())) == 1
    assert first != second


def test_a_model_that_has_moved_is_not_run_again(testset, api, administrator, encoder, tmp_path):
    ask(api, testset, "bertscore")
    run_jobs()
    results = set(MetricResult.objects.values_list("pk"))
    moved = shutil.copytree(encoder, tmp_path / encoder.name)
    ask(api, testset, "bertscore", models={"bertscore": str(moved)})
    run_jobs()
    testset.refresh_from_db()
    assert set(MetricResult.objects.values_list("pk")) == results
    assert testset.metric_models == {"bertscore": f"{moved}#3"}


def test_cut_texts_are_said_on_the_page(testset, api, editor):
    add(testset, "wordy", text="Wort " * 20)
    ask(api, testset, "bertscore")
    run_jobs()
    cut = "wordy has 3 segments whose texts were cut"
    assert cut in editor.get(f"/testsets/{testset.pk}/compare/?metric=bertscore").text
    assert cut in " ".join(column_of(testset, "bertscore", "", None, "").warnings)


def test_comet_runs_once_for_all_references(testset, api, administrator, comet_home, tmp_path):
    add(testset, "second", "references")
    Job.objects.all().delete()
    model = save_checkpoint(tmp_path / "m")
    assert ask(api, testset, "comet", models={"comet": "m.ckpt x"}).status_code == 400
    ask(api, testset, "comet", models={"comet": str(model)})
    run_jobs()
    assert set(signatures("comet")) == {"alpha", "beta"}
    assert [size for _, size in calls(model)] == [3] * 4


def test_a_system_that_comes_while_a_model_runs_is_scored_too(testset, api):
    ask(api, testset, "bertscore")
    Job.objects.update(state="running")
    add(testset, "gamma")
    run_jobs()
    assert "gamma" in signatures()


def test_scores_that_are_imported_while_a_model_runs_are_kept(testset, api):
    ask(api, testset, "bertscore")
    alpha = testset.outputs.get(system__name="alpha")
    store_statistics(alpha, "bertscore", np.ones((3, 2)), aggregation="mean", signature="theirs")
    run_jobs()
    assert signatures() == {"alpha": "theirs"} and "imported scores" in Job.objects.get().error


def test_a_site_without_the_libraries_says_what_to_install(testset, api, editor, monkeypatch):
    monkeypatch.setattr(nmt, "find_spec", lambda name: None)
    monkeypatch.setenv("EVALSITE_COMET_HOME", "/nonexistent")
    page = editor.get(f"/testsets/{testset.pk}/scores/new/").text
    assert "For BERTScore and LaBSE: This needs the mt extra" in page
    assert "evalsite install comet" in page
    assert "pip install '.[mt]'" in ask(api, testset, "labse").text
    assert "evalsite install comet" in ask(api, testset, "comet-qe").text
    assert not Job.objects.exists()


def test_perplexity_is_not_asked_for_without_its_model(testset):
    with pytest.raises(InputError, match="Perplexity is started by choosing its model"):
        request_metrics(testset, ["perplexity"])


RECIPE = """
name = "Study"
source_lang = "en"
target_lang = "de"
[testset.news]
existing = "{testset}"
[output.alpha]
testset = "news"
existing = "alpha"
[score.all]
testset = "news"
systems = ["alpha"]
metrics = ["bertscore"]
models = {{ bertscore = "{model}" }}
"""


def test_a_recipe_names_a_model_only_for_an_administrator(project, testset, tmp_path):
    recipe = RECIPE.format(testset=testset.name, model=save_encoder(tmp_path / "other"))
    with pytest.raises(InputError, match=r"score\.all\.models: Only an administrator"):
        running.start(Study(project=project, recipe=recipe), may_name_paths=False)
    second = '[score.more]\ntestset = "news"\nsystems = ["alpha"]\nmetrics = ["bertscore"]\n'
    with pytest.raises(InputError, match=r"one model for bertscore\. Give score\.more the same"):
        running.start(Study(project=project, recipe=recipe + second), may_name_paths=True)
    running.start(Study(project=project, recipe=recipe), may_name_paths=True)
    for _ in range(4):
        running.advance_all()
        run_jobs()
    assert "model:other|" in signatures()["alpha"]
