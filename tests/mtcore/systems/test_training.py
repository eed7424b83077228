import gzip
import math
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.accounts.projects import create_project
from evalsite.common.presence import present
from mtcore.jobs import queue
from mtcore.models import Job, MetricResult
from mtcore.models.training import Corpus, TrainedModel
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.settings import TrainingSettings
from mtcore.nmt.training import trainer
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.run import train
from mtcore.testsets.formats.base import Place
from tests.builders import make_testset, run_jobs, upload
from tests.mtcore.nmt import toy

SOURCES, REFERENCES = toy.sides(8, seed=7)
SHUFFLED = [" ".join(reversed(text.split())) for text in REFERENCES]


@pytest.fixture
def testset(project):
    texts = {"source": SOURCES, "references": {"human": REFERENCES}, "places": [Place()] * 8}
    return make_testset(project, outputs={"shuffled": [None, *SHUFFLED[1:]]}, **texts)


@pytest.fixture
def post(api):
    def post(path, status=201, format="json", **body):
        response = api.post(f"/api/v1/{path}", body, format=format)
        assert response.status_code == status, response.content
        return response.json()

    return post


@pytest.fixture
def corpus(project, testset, post):
    sources, targets = toy.sides(300)
    packed = gzip.compress("\n".join([*targets, REFERENCES[0]]).encode())
    files = {
        "source": upload("train.en", "\n".join([*sources, SOURCES[0]])),
        "target": SimpleUploadedFile("train.de.gz", packed),
    }
    languages = {"source_lang": "English", "target_lang": "de"}
    made = post(
        "corpora/", format="multipart", name="Toy", project=project.pk, **languages, **files
    )
    run_jobs()
    return Corpus.objects.get(pk=made["id"])


def test_a_cancelled_run_resumes_and_its_output_is_scored(
    corpus, testset, post, api, editor, monkeypatch
):
    report = api.get(f"/api/v1/corpora/{corpus.pk}/").json()
    assert report["lines"] + report["dropped"]["duplicate"] == 301
    assert "of Test set can be found in Toy" in report["warnings"][0]
    wanted = {"corpora": [corpus.pk], "testsets": [testset.pk], "steps": 9} | toy.QUICK
    made = post("models/", name="Mine", **wanted)
    job, update = Job.objects.get(pk=made["job"]["id"]), Learner.update
    assert job.queue == "gpu"

    def cancelling(learner, batches, rate, step):
        if step == 4:
            queue.cancel(job)
        return update(learner, batches, rate, step)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", cancelling)
        patch.setattr(trainer, "REPORT_SECONDS", 0)
        run_jobs()
    page = editor.get(job.get_absolute_url()).content.decode()
    assert all(text in page for text in ("Resume", "Time left", "Sample translations"))
    assert api.delete(f"/api/v1/corpora/{corpus.pk}/").status_code == 400
    post(f"models/{made['id']}/translate/", 202, testset=testset.pk)
    run_jobs()
    post(f"jobs/{job.pk}/retry/", 200)
    assert "Train Mine</a>: waiting" in editor.get(testset.get_absolute_url()).text
    run_jobs()
    assert "every 2s" not in editor.get(testset.get_absolute_url()).text
    assert testset.outputs.get(system__name="Mine (step 3)").provenance["checkpoint"] == "step 3"
    assert "Device: CPU" in editor.get(job.get_absolute_url()).text

    model = api.get(f"/api/v1/models/{made['id']}/").json()
    assert [point["step"] for point in model["training"]["validations"]] == [3, 6, 9]
    assert "Resumed from step 3" in editor.get(job.get_absolute_url()).content.decode()
    assert b"<svg" in editor.get(f"/models/{made['id']}/curves/bleu.svg").content
    output = testset.outputs.get(system__name="Mine")
    assert output.results.filter(metric="bleu").exists()
    assert output.provenance["checkpoint"] == model["training"]["checkpoint"]
    assert output.provenance["decoding"]["beam"] == 5 and output.provenance["warnings"]


def test_a_test_set_that_comes_after_a_corpus_is_looked_for_in_it(corpus, project, editor):
    later = make_testset(project, 2, source=[toy.sides(1)[0][0], "Something new"])
    assert "Look for Test set in the corpora" in editor.get(later.get_absolute_url()).text
    run_jobs()
    corpus.refresh_from_db()
    assert corpus.overlaps[str(later.pk)] == 1 and len(corpus.overlaps) == 2
    assert "can be found in Toy" in editor.get(later.get_absolute_url()).text


def test_a_corpus_page_leads_to_a_form_with_that_corpus_ticked(corpus, project, editor):
    languages = {"source_lang": "en", "target_lang": "de"}
    small = project.corpora.create(name="Small", lines=1, is_ready=True, **languages)
    page = editor.get(corpus.get_absolute_url()).text
    link = unescape(re.search(r'href="([^"]+)">Train a model', page)[1])
    for ticked in (corpus, small):
        form = editor.get(link.replace(f"corpus={corpus.pk}", f"corpus={ticked.pk}")).context[
            "form"
        ]
        assert [choice.corpus for choice in form.usual() if choice.is_ticked] == [ticked]


@pytest.mark.parametrize(("device", "expected"), [("CPU, 2 cores", "cpu"), ("Card", "gpu")])
def test_translation_goes_to_the_gpu_queue_where_that_has_a_card(project, device, expected):
    with present("gpu", device):
        job = queue.submit(project, "Translate", "translate", {})
    assert job.queue == expected
    queue.cancel(job)
    queue.retry(job)
    assert Job.objects.get(pk=job.pk).queue == "cpu"


@pytest.mark.parametrize("is_administrator", [False, True])
def test_only_an_administrators_fetch_may_open_pickles(project, researcher, post, is_administrator):
    researcher.is_superuser = is_administrator
    researcher.save()
    head = {"project": project.pk, "source_lang": "en", "target_lang": "de"}
    post("models/pretrained/", origin="someone/model", **head)
    recipe = (
        'name = "S"\nsource_lang = "en"\ntarget_lang = "de"\nmodel.m.pretrained = "someone/other"'
    )
    post("studies/", project=project.pk, recipe=recipe)
    jobs = Job.objects.filter(kind="fetch-model")
    assert [job.parameters["may_unpickle"] for job in jobs] == [is_administrator] * 2


def test_a_pretrained_model_that_failed_gives_way_to_a_corrected_one(project, post):
    body = {"project": project.pk, "origin": "someone/model", "source_lang": "en"}
    post("models/pretrained/", **body, target_lang="ja")
    post("models/pretrained/", 400, **body, target_lang="de")
    Job.objects.update(state=Job.State.FAILED)
    post("models/pretrained/", **body, target_lang="de")
    assert TrainedModel.objects.get().target_lang == "de"


def test_a_language_models_folder_is_copied_without_what_lies_beside_it(project, tmp_path):
    text = toy.write(tmp_path, "text", toy.sides(300)[1])
    settings = TrainingSettings("", "de", method="language-model", steps=1, **toy.QUICK)
    train(TrainingRequest(settings, [Part(text)]), tmp_path)
    model = project.trained_models.create(name="Natural", origin=tmp_path, target_lang="de")
    queue.make(model, "Copy Natural", "fetch-model", {"model": model.pk})
    run_jobs()
    assert TrainedModel.objects.get().is_ready
    copied = {file.name for file in model.path.iterdir()}
    assert copied == {"model.json", "vocabulary.model", "weights.safetensors", "progress.json"}


def test_a_model_from_the_server_translates_and_leaves_its_record(
    toy_model, project, testset, researcher, post, editor, django_capture_on_commit_callbacks
):
    body = {"origin": str(toy_model), "project": project.pk, "source_lang": "en", "name": "Toy"}
    assert "administrator" in post("models/pretrained/", 400, **body, target_lang="de")["origin"][0]
    researcher.is_superuser = True
    researcher.save()
    model = TrainedModel.objects.get(pk=post("models/pretrained/", **body, target_lang="de")["id"])
    run_jobs()
    page = f"/testsets/{testset.pk}/translate/"
    assert editor.post(page, {"model": model.pk, "name": "human"}).status_code == 422
    editor.post(page, {"model": model.pk, "beam": "2", "max_length": "5"})
    trial = editor.post(f"/models/{model.pk}/try/", {"text": SOURCES[0]}).url
    run_jobs()
    assert REFERENCES[0] in editor.get(trial).content.decode()
    output = testset.outputs.get(system__name="Toy")
    long = [n for n, text in enumerate(REFERENCES, 1) if len(text.split()) >= 5]
    assert output.provenance["cut"] == long and 0 < len(long) < 8

    with django_capture_on_commit_callbacks(execute=True):
        editor.post(f"/models/{model.pk}/delete/")
    assert not model.path.exists() and toy_model.exists()
    assert b"Toy (deleted)" in editor.get(f"/outputs/{output.pk}/provenance/").content


def test_perplexity_becomes_a_measure_under_a_shared_vocabulary(corpus, testset, post):
    wanted = {"method": "language-model", "corpora": [corpus.pk], **toy.QUICK}
    natural = post("models/", name="nLM", steps=40, testsets=[testset.pk], **wanted)["id"]
    run_jobs()
    other = post("models/", name="tLM", steps=1, vocabulary=natural, pieces="unigram", **wanted)
    run_jobs()
    post(f"models/{other['id']}/perplexity/", 202, testset=testset.pk)
    run_jobs()
    results = MetricResult.objects.filter(metric__startswith="Perplexity")
    found = {(result.metric, str(result.output)): result.score for result in results}
    scores = TrainedTranslator.load(TrainedModel.objects.get(pk=natural).path).score(
        None, SHUFFLED[1:]
    )
    expected = math.exp(-sum(s.log_probability for s in scores) / sum(s.tokens for s in scores))
    assert found["Perplexity (nLM)", "shuffled"] == pytest.approx(expected, rel=1e-4)
    assert 3 * found["Perplexity (nLM)", "human"] < expected
    assert len(found) == 4 and len({r.signature.split("|")[1] for r in results}) == 1


def test_what_does_not_fit_is_refused_before_it_is_queued(corpus, testset, researcher, post):
    foreign = make_testset(create_project(researcher, "Other"))
    jobs, wanted = Job.objects.count(), {"name": "Mine", "corpora": [corpus.pk], "minutes": 1}
    for field, change in {
        "target_lang": {"target_lang": "fr"},
        "testsets": {"testsets": [foreign.pk]},
        "dev": {"dev": corpus.pk},
        "name": {"name": "human", "testsets": [testset.pk]},
        "minutes": {"minutes": None},
        "dropout": {"dropout": 1},
        "preset": {"preset": "huge"},
    }.items():
        assert field in post("models/", 400, **wanted | change)
    backwards = {"source_lang": "de", "target_lang": "en", "testsets": [testset.pk]}
    assert "German to English" in post("models/", 400, **wanted | backwards)["testsets"][0]
    assert Job.objects.count() == jobs and not TrainedModel.objects.exists()


def test_only_an_administrator_takes_a_corpus_from_the_server(
    project, researcher, editor, tmp_path
):
    (path,) = toy.write(tmp_path, "text", ["eins", "zwei", "eins"]).files
    page = f"/projects/{project.pk}/corpora/new/"
    form = {"name": "News", "source_lang": "de", "source_path": str(path)}
    assert b"Only an administrator" in editor.post(page, form).content
    researcher.is_superuser = True
    researcher.save()
    url = editor.post(page, form).url
    run_jobs()
    assert b"kept 2 of 3 lines" in editor.get(url).content and path.path.exists()
    assert Corpus.objects.get().languages == ("de",)


def test_unequal_uploads_fail_with_their_own_names(project, editor):
    files = {"source": upload("a.en", "x\ny\nz"), "target": upload("a.de", "x\ny")}
    form = {"name": "News", "source_lang": "en", "target_lang": "de"}
    url = editor.post(f"/projects/{project.pk}/corpora/new/", form | files).url
    run_jobs()
    assert b"a.de has 2 lines, but a.en has 3" in editor.get(url).content


def test_without_the_extra_the_page_says_what_to_install(project, editor, monkeypatch):
    monkeypatch.setattr("mtcore.nmt.find_spec", lambda name: None)
    assert b"needs the mt extra" in editor.get(f"/projects/{project.pk}/models/").content
