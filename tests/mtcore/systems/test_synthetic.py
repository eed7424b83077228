import gzip
import json
import pickle
import shutil

import pytest
from django.core.management import call_command

from evalsite.accounts.projects import create_project
from mtcore.display.sections import parts_of, render_part
from mtcore.models import Corpus
from mtcore.nmt.data.request import TrainingRequest
from mtcore.nmt.settings import TrainingSettings
from mtcore.systems.corpora import shard_work, synthetic
from mtcore.systems.training import add_pretrained
from mtcore.web.corpora.origins import sections
from tests.builders import run_jobs
from tests.mtcore.nmt import toy
from tests.mtcore.systems.stand_in import StandIn, make_corpus, make_model

NEWS = [f"Satz {n}" for n in range(1, 101)]


@pytest.fixture
def news(project, monkeypatch):
    monkeypatch.setattr(shard_work, "open_translator", StandIn.open)
    monkeypatch.setattr(synthetic, "SMALLEST_SHARD", 30)
    return make_corpus(project, "News", NEWS)


@pytest.fixture
def bitext(project):
    return make_corpus(project, "Bitext", [("Hund", "dog"), ("Kuh", "cow")], ("de", "en"))


@pytest.fixture
def derive(api):
    def derive(corpus, verb, status=201, name="New", **body):
        path = f"/api/v1/corpora/{f'{corpus.pk}/' if corpus else ''}{verb}/"
        response = api.post(path, body | {"name": name}, format="json")
        assert response.status_code == status, response.content
        run_jobs()
        if status != 201:
            return response.content.decode()
        made = Corpus.objects.get(pk=response.json()["id"])
        assert made.is_ready, made.job.error
        return made

    return derive


@pytest.fixture
def rivals(project, news, derive):
    models = [make_model(project, name) for name in ("sup", "unsup")]
    return [derive(news, "back-translate", name=f"By {m}", model=m.pk) for m in models]


@pytest.fixture
def records(api):
    def records(corpus):
        response = api.get(f"/api/v1/corpora/{corpus.pk}/files/sentences.jsonl")
        return [json.loads(line) for line in b"".join(response).splitlines()]

    return records


def lines_by(system, records):
    assert all(row["source"] == f"{row['system']} {row['target']}" for row in records)
    return [row["line"] for row in records if row["system"] == system]


def test_a_back_translation_records_each_line_and_what_it_left_out(
    project, news, derive, records, editor
):
    text = make_corpus(project, "Text", ["Satz 1", "lang " * 20, "sup", "Satz 4"])
    made = derive(text, "back-translate", model=make_model(project, "sup").pk)
    origin = {"corpus": "Text", "system": "sup", "tag": None}
    assert made.languages == ("en", "de") and records(made) == [
        {"source": f"sup Satz {n}", "target": f"Satz {n}", **origin, "line": n} for n in (1, 4)
    ]
    page = editor.get(made.get_absolute_url()).content.decode()
    assert "too long for the model: 1" in page and "translation is empty: 1" in page
    side = editor.get(f"/corpora/{made.pk}/files/source.txt.gz")
    assert gzip.decompress(b"".join(side)) == b"sup Satz 1\nsup Satz 4\n"


def test_one_side_of_a_parallel_corpus_gives_translated_text_alone(project, news, bitext, derive):
    made = derive(bitext, "back-translate", model=make_model(project, "sup").pk, monolingual=True)
    (part,) = made.parts("en")
    assert made.languages == ("en",) and list(part.corpus) == [("sup Hund",), ("sup Kuh",)]


def test_selection_by_threshold_and_then_by_share_scores_once(
    rivals, derive, records, editor, monkeypatch
):
    first, second = rivals
    made = derive(first, "select", second=second.pk, threshold=0.65)
    assert lines_by("unsup", records(made)) == [*range(65, 101)] and made.lines == 100
    assert [row["delta_p"] for row in records(made)] == [n / 100 for n in range(1, 101)]
    page = editor.get(made.get_absolute_url()).content.decode()
    shown = [n for n in range(6, 101) if f">unsup Satz {n}<" in page]
    assert shown == [*range(60, 70)] and "36.0% from By unsup" in page
    assert b"<svg" in editor.get(f"/corpora/{made.pk}/figures/delta-p.svg").content
    assert b"0.65,36," in editor.get(f"/corpora/{made.pk}/figures/thresholds.csv").content

    monkeypatch.delattr(StandIn, "score")
    small = derive(first, "select", second=second.pk, share=0.13)
    assert lines_by("unsup", records(small)) == [*range(88, 101)]
    assert small.outcome["threshold"] == pytest.approx(0.88)
    nothing = derive(first, "select", second=second.pk, share=0)
    assert b"No line is taken" in editor.get(nothing.get_absolute_url()).content


def test_a_selections_charts_and_tables_can_be_sent_to_the_pool(rivals, derive):
    made = derive(rivals[0], "select", second=rivals[1].pk, threshold=0.65)
    parts = parts_of(sections(made))
    sent = pickle.loads(pickle.dumps(parts))
    assert b"<svg" in render_part(sent, "delta-p.svg")
    assert render_part(sent, "thresholds.csv") == render_part(parts, "thresholds.csv")


def test_the_supervised_sentence_stays_where_the_other_is_missing(project, news, derive, records):
    text = make_corpus(project, "Text", ["Satz 90 unsup", "Satz 91 sup", "Satz 92"])
    models = [make_model(project, name).pk for name in ("sup", "unsup")]
    first, second = (derive(text, "back-translate", model=pk) for pk in models)
    for verb in ("select", "split"):
        rows = records(derive(first, verb, second=second.pk, share=1))
        assert (lines_by("sup", rows), lines_by("unsup", rows)) == ([1], [3])


def test_a_random_split_keeps_each_sentence_once(rivals, derive, records):
    first, second = rivals
    one, again, other = (
        records(derive(first, "split", second=second.pk, seed=seed)) for seed in (1, 1, 2)
    )
    assert one == again != other and [row["target"] for row in one] == NEWS
    assert len(lines_by("unsup", one)) == len(lines_by("unsup", other)) == 50


@pytest.mark.parametrize(
    ("tags", "wanted"), [("none", [None] * 3), ("one", [None, 0, 0]), ("origin", [None, 0, 1])]
)
def test_a_mix_gives_training_a_part_for_each_origin(rivals, bitext, derive, tags, wanted):
    first, second = rivals
    selected = derive(first, "select", second=second.pk, threshold=0.99)
    mixed = derive(None, "mix", corpora=[bitext.pk, selected.pk], tags=tags)
    real, supervised, unsupervised = parts = mixed.parts("en", "de")
    assert mixed.languages == ("en", "de") and [part.tag for part in parts] == wanted
    assert list(real.corpus) == [("dog", "Hund"), ("cow", "Kuh")]
    assert list(supervised.corpus) == [(f"sup {text}", text) for text in NEWS[:98]]
    assert list(unsupervised.corpus) == [(f"unsup {text}", text) for text in NEWS[98:]]
    assert [part.tag for part in mixed.parts("de", "en")] == [None] * 3


def test_a_subset_keeps_its_lines_origins_and_outlives_its_inputs(
    rivals, bitext, derive, records, api
):
    mixed = derive(None, "mix", corpora=[bitext.pk, rivals[0].pk])
    part, every = derive(mixed, "subset", lines=20), records(mixed)
    side = derive(mixed, "subset", lines=20, language="German")
    for corpus in (mixed, bitext, *rivals):
        assert api.delete(f"/api/v1/corpora/{corpus.pk}/").status_code == 204
    rows = records(part)
    assert len(rows) == 20 and rows == [row for row in every if row in rows]
    assert [row["text"] for row in records(side)] == [row["target"] for row in rows]
    assert (part.parts("en", "de")[-1].tag, side.nature) == (0, "real")


def test_what_does_not_fit_is_refused_with_its_cause(
    project, researcher, news, bitext, rivals, derive, api
):
    first, second = rivals
    backwards = make_model(project, "back", "en", "de").pk
    foreign = make_model(create_project(researcher, "Other"), "foreign").pk
    other = derive(bitext, "back-translate", model=first.derivation["model"])
    for corpus, verb, body, cause in [
        (news, "back-translate", {"model": backwards}, "English to German, not German"),
        (news, "back-translate", {"model": foreign}, "different projects"),
        (first, "select", {"second": second.pk}, "either a threshold or a share"),
        (first, "select", {"second": second.pk, "share": 40}, "0.4 for 40%"),
        (first, "select", {"second": second.pk, "share": 1, "scorer": backwards}, "German to"),
        (first, "split", {"second": other.pk}, "same text"),
        (first, "split", {"second": first.pk}, "named twice"),
        (bitext, "split", {"second": first.pk}, "not a back-translation"),
        (None, "mix", {"corpora": [news.pk, first.pk]}, "different languages"),
        (None, "mix", {"corpora": [bitext.pk]}, "all of this is real"),
        (news, "subset", {"lines": 101}, "1 to 100 lines"),
    ]:
        assert cause in derive(corpus, verb, 400, **body)
    model = synthetic.model_of(first)
    synthetic.back_translate("Waiting", news, model)
    for path in (f"corpora/{news.pk}/", f"models/{model.pk}/"):
        assert b"Waiting is not finished" in api.delete(f"/api/v1/{path}").content


def test_the_forms_make_what_the_api_makes(project, news, bitext, editor):
    def submit(corpus, verb, **fields):
        page = f"/corpora/{corpus.pk}/{verb}/"
        assert b'name="name"' in editor.get(page).content
        assert editor.post(page, {"name": "<b>New</b>", **fields}).status_code == 302
        run_jobs()
        made = Corpus.objects.last()
        assert b"<b>" not in editor.get(made.get_absolute_url()).content
        return made

    assert b"No finished model" in editor.get(f"/corpora/{news.pk}/back-translate/").content
    models = [make_model(project, name).pk for name in ("sup", "unsup")]
    first, second = (submit(news, "back-translate", model=f"{pk}:de:en") for pk in models)
    assert first.origins[0].provenance["decoding"]["beam"] == 1
    split = submit(first, "split", second=second.pk, share=25, seed=3)
    selected = submit(first, "select", second=second.pk, scorer=models[0], share=40)
    mixed = submit(selected, "mix", corpora=[bitext.pk, selected.pk], tags="origin")
    counts = [[origin.lines for origin in each.origins] for each in (split, selected, mixed)]
    assert counts == [[75, 25], [60, 40], [2, 60, 40]]
    assert submit(mixed, "subset", lines=7, seed=1).lines == 7


def test_a_backup_carries_origins_and_scores(transactional_db, rivals, derive, records, tmp_path):
    made = derive(rivals[0], "select", second=rivals[1].pk, threshold=0.65)
    before = records(made)
    call_command("backup", tmp_path / "site.zip")
    shutil.rmtree(made.path)
    call_command("restore", tmp_path / "site.zip", "--yes")
    assert records(made) == before


def test_a_trained_model_makes_text_that_a_tagged_system_is_trained_on(
    toy_model, project, derive, records, tmp_path
):
    from mtcore.nmt.training.run import train

    model = project.trained_models.create(
        name="Toy", source_lang="en", target_lang="de", is_ready=True
    )
    shutil.copytree(toy_model, model.path)
    sources, targets = toy.sides(60, seed=5)
    text = make_corpus(project, "Text", sources, ("en",))
    good = derive(text, "back-translate", model=model.pk)
    assert sum(row[0] == target for row, target in zip(good.files, targets, strict=True)) > 50
    noisy = derive(text, "back-translate", model=model.pk, temperature=2)
    selected = derive(good, "select", second=noisy.pk, threshold=0.9)
    kept = [row["source"] == targets[row["line"] - 1] for row in records(selected)]
    assert sum(kept) > 50 > sum(row["source"] in targets for row in records(noisy))

    real = make_corpus(project, "Real", toy.pairs(100), ("en", "de"))
    mixed = derive(None, "mix", corpora=[real.pk, selected.pk], tags="origin")
    settings = TrainingSettings("de", "en", **toy.QUICK | {"steps": 2, "validations": 1})
    train(TrainingRequest(settings, mixed.parts("de", "en"), rules=None), tmp_path / "tagged")
    assert (tmp_path / "tagged" / "weights.safetensors").exists()


def test_a_pretrained_model_translates_and_scores_what_it_can_read(
    project, researcher, derive, records, tmp_path
):
    from tests.mtcore.nmt.test_pretrained import marian, saved

    saved(marian, tmp_path)
    researcher.is_superuser = True
    model = add_pretrained(researcher, project, str(tmp_path / "model"), "en", "de")
    run_jobs()
    text = make_corpus(project, "Text", ["red dog", "blue cat " * 70, "grey cow"], ("en",))
    first, second = (derive(text, "back-translate", model=model.pk, max_length=n) for n in (3, 6))
    assert first.outcome["long"] == 1 and first.origins[0].provenance["quantization"] == "int8"
    rows = records(derive(first, "select", second=second.pk, share=1))
    assert [row["line"] for row in rows] == [1, 3] and all(row["delta_p"] > 0 for row in rows)
