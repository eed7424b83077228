"""The site with multilingual, unsupervised and inherited models, fusion and attention."""

import pytest

from mtcore.models import Job
from mtcore.models.training import Corpus, TrainedModel
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import TrainingSettings
from mtcore.systems.training import Training, Use
from mtcore.testsets.formats.base import Place
from tests.builders import make_testset, run_jobs, upload
from tests.mtcore.nmt import toy

BRIEF = toy.QUICK | {"steps": 2, "validations": 1}


@pytest.fixture
def post(api):
    def post(path, status=201, **body):
        response = api.post(f"/api/v1/{path}", body, format="json")
        assert response.status_code == status, response.content
        return response.json()

    return post


@pytest.fixture
def corpora(project, api):
    """Their ids, by their languages."""
    english, german = toy.sides(120)
    texts, made = {"en": english, "de": german, "fr": [text.upper() for text in english]}, {}
    for name in ("en de", "en fr", "en", "de"):
        body = {"name": f"Text in {name}", "project": project.pk}
        for side, tag in zip(("source", "target"), name.split(), strict=False):
            body |= {side: upload(tag, "\n".join(texts[tag])), f"{side}_lang": tag}
        made[name] = api.post("/api/v1/corpora/", body, format="multipart").json()["id"]
    run_jobs()
    return made


def small_testset(project, source_lang, target_lang):
    sources, references = toy.sides(2, seed=7)
    texts = {"source": sources, "references": {"human": references}, "places": [Place()] * 2}
    testset = make_testset(project, outputs={}, **texts)
    testset.source_lang, testset.target_lang = source_lang, target_lang
    testset.save()
    return testset


def finished(name):
    run_jobs()
    model = TrainedModel.objects.get(name=name)
    assert model.job.state == "done", model.job.error
    return model


def tried(editor, model, **form):
    url = editor.post(f"/models/{model.pk}/try/", {"text": "red dog"} | form).url
    run_jobs()
    return editor.get(url).content.decode()


@pytest.mark.parametrize(
    ("own", "direction", "sides"),
    [
        ("de en", "", ["en de"]),
        ("de fr", "", ["fr de"]),
        ("fr en", "", ["en fr"]),
        ("fr cs", "", ["fr cs"]),
        ("de", "", ["de"]),
        ("de en", "forward", ["de en"]),
        ("en fr", "both", ["en fr", "fr en"]),
        ("en fr", "source", ["en"]),
    ],
)
def test_a_corpus_is_read_the_way_that_suits_the_model_unless_told(own, direction, sides):
    *source, target = own.split()
    use = Use(Corpus(source_lang="".join(source), target_lang=target, lines=1), direction)
    parts = use.parts(TrainingSettings("en", "de", steps=1))
    assert [" ".join(part.corpus.languages) for part in parts] == sides


def test_the_form_trains_a_multilingual_model_that_translates_zero_shot(project, corpora, editor):
    german, french, alone = corpora["en de"], corpora["en fr"], corpora["de"]
    form = BRIEF | {"name": "Many", "corpora": [german, french, alone], "architecture": "gru"}
    form |= {f"direction_{french}": "both", f"weight_{french}": "2", f"until_{alone}": "50"}
    page = f"/projects/{project.pk}/models/new/?source=en&target=de"
    gap = editor.post(page, form | {f"from_{german}": "60", f"from_{french}": "75"})
    assert b"No corpus is trained on from 50% to 60%" in gap.content
    editor.post(page, form)
    model = finished("Many")
    assert model.folder.read()["request"]["use_of_corpora"] == [
        ["en", "de", None, 1, 0, 1],
        ["en", "fr", None, 2, 0, 1],
        ["fr", "en", None, 2, 0, 1],
        ["de", None, 1, 0, 0.5],
    ]
    assert "French → German (zero-shot)" in editor.get(model.get_absolute_url()).content.decode()
    assert 'class="text" lang="en"' in tried(editor, model, direction="fr en")
    never = editor.post(f"/models/{model.pk}/try/", {"text": "rot", "direction": "de en"})
    assert never.status_code == 422

    testset = small_testset(project, "fr-CA", "de")
    editor.post(f"/testsets/{testset.pk}/translate/", {"model": model.pk, "max_length": 3})
    run_jobs()
    assert testset.outputs.filter(system__name="Many").exists()


def test_an_unsupervised_run_speaks_of_round_trips_and_translates_both_ways(
    project, corpora, editor
):
    backwards = small_testset(project, "de", "en")
    choices = editor.get(f"/projects/{project.pk}/models/new/").content.decode()
    assert "?method=unsupervised&amp;source=en&amp;target=de" in choices
    form = BRIEF | {"name": "Alone", "start": "mass", "testsets": [backwards.pk]}
    page = f"/projects/{project.pk}/models/new/?method=unsupervised&source=en&target=de"
    half = editor.post(page, form | {"corpora": [corpora["en"]]})
    assert b"needs monolingual text in en and in de" in half.content
    editor.post(page, form | {"corpora": [corpora["en"], corpora["de"]]})
    model = finished("Alone")
    assert backwards.outputs.filter(system__name="Alone").exists()

    progress = RunProgress.load(model.folder)
    progress.finished, progress.warnings = False, ["It copies."]
    progress.save(model.folder)
    Job.objects.filter(pk=model.job_id).update(state="running")
    shown = editor.get(model.job.get_absolute_url(), headers={"HX-Request": "true"}).content
    assert all(text in shown for text in (b"Round-trip BLEU", b"<dt>Round trip", b"It copies."))
    assert b"Validation BLEU" not in shown and b"Reference" not in shown


def test_a_child_is_checked_against_its_parent_and_keeps_it_alive(
    project, corpora, post, api, editor
):
    wanted = {"corpora": [corpora["en de"]], "architecture": "lstm"} | BRIEF
    parent = post("models/", name="Parent", attention="none", **wanted)["id"]
    assert "parent" in post("models/", 400, name="Early", parent=parent, **wanted)
    assert "has no attention" in tried(editor, finished("Parent"))
    for field, change in {
        "preset": {"preset": "small"},
        "architecture": {"architecture": "gru"},
        "attention": {"attention": "additive"},
        "parent": {"parent": None, "freeze": "encoder"},
        "corpora": {"uses": [{"corpus": corpora["de"], "direction": "both"}]},
    }.items():
        assert field in post("models/", 400, name="Child", **wanted | {"parent": parent} | change)
    assert TrainedModel.objects.count() == 1

    page = f"/projects/{project.pk}/models/new/?source=en&target=de"
    form = wanted | {"name": "Child", "parent": parent, "architecture": "transformer"}
    form |= {"attention": "none", "freeze": ["embeddings"]}
    assert b"at least one part" in editor.post(page, form).content
    editor.post(page, form | {"inherit": ["embeddings"]})
    assert api.delete(f"/api/v1/models/{parent}/").status_code == 400
    child = finished("Child")
    assert child.folder.read()["settings"]["freeze"] == "embeddings"
    assert Training.restore(child, child.job.parameters).parent.pk == parent
    assert '<table class="heat">' in tried(editor, child)
    assert f'starting from <a href="/models/{parent}/">' in editor.get(f"/models/{child.pk}/").text
    assert api.delete(f"/api/v1/models/{parent}/").status_code == 204
    assert TrainedModel.objects.get().lineage() == [child]


def test_only_a_language_model_that_fits_is_offered_and_fused(project, corpora, post, editor):
    testset, uses = small_testset(project, "en", "de"), [{"corpus": corpora["en de"], "weight": 3}]
    system = post("models/", name="System", uses=uses, **BRIEF)["id"]
    run_jobs()
    wanted = {"method": "language-model", "corpora": [corpora["de"]], **BRIEF}
    fitting = post("models/", name="Fitting", vocabulary=system, **wanted)["id"]
    foreign = post("models/", name="Foreign", **wanted)["id"]
    run_jobs()
    page = editor.get(f"/models/{system}/").content
    assert b"Fitting" in page and b"Foreign" not in page
    path, body = f"models/{system}/translate/", {"testset": testset.pk, "max_length": 4}
    assert "vocabulary" in post(path, 400, language_model=foreign, **body)["language_model"][0]
    post(path, 202, name="Plain", **body)
    post(path, 202, name="Fused", language_model=fitting, fusion=2, **body)
    run_jobs()
    plain, fused = (testset.outputs.get(system__name=name) for name in ("Plain", "Fused"))
    assert plain.texts != fused.texts and "fusion" not in plain.provenance["decoding"]
    assert (fused.provenance["fused_with"], fused.provenance["decoding"]["fusion"]) == (
        "Fitting",
        2,
    )
