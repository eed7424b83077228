"""Reading and checking recipes. Nothing is trained here."""

import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from campaigns.models import Campaign, Study
from campaigns.studies.recipes.keys import Mistakes
from campaigns.studies.recipes.recipe import read_recipe
from campaigns.studies.running import checked_recipe, start
from mtcore.models import Job
from mtcore.testsets.staging import staging

RECIPES = Path(__file__).resolve().parents[3] / "recipes"
TINY = (RECIPES / "tiny.toml").read_text("utf-8")


def tiny(project, changes="", text=TINY):
    return Study(project=project, recipe=text, changes=changes, folder=str(RECIPES))


MISTAKES = [
    ("train.sup.dropuot = 0.1", "train.sup.dropuot", "Did you mean dropout?"),
    ("trian.x.steps = 1", "trian", "Did you mean train?"),
    ("defaults.train.steps = 'ten'", "defaults.train.steps", "a whole number"),
    ("train.sup.steps = true", "train.sup.steps", "a whole number"),
    ("train.sup.dropout = 2", "train.sup.dropout", "from 0 to 0.9"),
    ("train.sup.minutes = nan", "train.sup.minutes", "must be from"),
    ("train.sup.corpora = []", "train.sup.corpora", "missing"),
    ("train.sup.corpora = ['paralel']", "train.sup.corpora[1].corpus", "Did you mean parallel?"),
    ("train.sup.corpora = ['english']", "train.sup.corpora", "needs a parallel corpus"),
    ("train.sup.corpora = [{corpus='parallel', span=[0, 0.5]}]", "train.sup.corpora", "50% to"),
    ("train.sup.corpora = [{corpus='parallel', span=[1]}]", "train.sup.corpora[1].span", "end"),
    ("train.sup.corpora = ['dev']", "train.sup.dev", "both trained and validated"),
    ("train.sup.parent = 'combined'", "train.", "It needs itself"),
    ("train.sup.target_lang = 'Germen'", "train.sup.target_lang", "not a language"),
    ("train.sup.freeze = 'encoder'", "train.sup.parent", "Name the model"),
    ("train.combined.preset = 'small'", "train.combined.preset", "width"),
    ("train.combined.steps = 41", "score.methods.systems", "train.combined has 41 steps"),
    ("train.translated-lm.vocabulary = ''", "score.style.translated_lm", "same tokens"),
    ("train.natural-lm.vocabulary = ''", "translate.fused.language_model", "system's tokens"),
    ("prepare.dev.files = ['tiny/dev.en', 'no.de']", "prepare.dev.files[2]", "There is no file"),
    ("prepare.english.languages = []", "prepare.english.languages", "Name the language"),
    ("prepare.english.encoding = 'klingon'", "prepare.english.encoding", "not an encoding"),
    ("testset.test.reference = 'tiny/dev.de'", "testset.test.reference", "10"),
    ("sample.some-natural.language = 'en'", "sample.some-natural.language", "no side in en"),
    ("back-translate.sup-bt.model = 'natural-lm'", "back-translate.sup-bt.model", "cannot"),
    ("back-translate.sup-bt.corpus = 'natural'", "select.chosen.second", "first one's text"),
    ("select.chosen.threshold = 0.65", "select.chosen.threshold", "either"),
    ("mix.tagged.corpora = ['parallel', 'dev']", "mix.tagged.tags", "Only synthetic"),
    ("mix.sup.corpora = ['parallel']", "mix.sup", "train.sup has this name"),
    ("score.style.tables = ['blue']", "score.style.tables[1]", "Did you mean bleu?"),
    ("score.style.baseline = 'combined'", "score.style.baseline", "not among"),
    ("score.style.adequacy = ''", "score.style.adequacy", "Name the campaign"),
    ("score.methods.adequacy = 'adequacy'", "score.methods.adequacy", "does not rate all"),
    ("campaign.adequacy.raters_per_item = 3", "campaign.adequacy.raters", "only 2"),
    ("campaign.adequacy.systems = ['sup']", "campaign.adequacy.systems", "at least 2"),
    ("campaign.adequacy.scale = 'six'", "campaign.adequacy.scale", "not a scale"),
    ("use.sup = 'tiny'", "model.sup.folder", "not a model's folder"),
    ("use.parallel = 'tiny'", "use.parallel", "makes a model"),
    ("train.supp.corpora = ['parallel']", "train.supp", "Did you mean sup?"),
    ("format = 2", "format", "newer Evalsite"),
]


@pytest.mark.parametrize(("change", "key", "cause"), MISTAKES)
def test_a_mistake_is_reported_with_its_key_and_nothing_starts(project, change, key, cause):
    with pytest.raises(Mistakes) as raised:
        start(tiny(project, change), True)
    assert any(line.startswith(key) and cause in line for line in raised.value.lines), raised.value
    assert not (Job.objects.exists() or Study.objects.exists() or project.testsets.exists())


def test_independent_mistakes_are_reported_together(project):
    with pytest.raises(Mistakes) as raised:
        checked_recipe(tiny(project, "train.sup.dropout = 2\ntrain.unsup.seed = -1"), True)
    keys = [line.split(":")[0] for line in raised.value.lines]
    assert keys == ["train.sup.dropout", "train.unsup.seed"]


def test_broken_toml_is_shown_with_its_line():
    with pytest.raises(Mistakes, match=r"line 2.*straight quotes.*about = “x”"):
        read_recipe('name = "x"\nabout = “x”')


def test_a_recipe_saved_on_windows_reads_the_same():
    assert read_recipe("\ufeff" + TINY.replace("\n", "\r\n")) == read_recipe(TINY)


def test_only_an_administrator_learns_anything_about_a_path(project):
    changes = "data = '..'\nprepare.dev.files = ['README.md', 'no.de']"
    with pytest.raises(Mistakes) as raised:
        checked_recipe(tiny(project, changes), False)
    assert len(raised.value.lines) == 5
    assert all("Only an administrator" in line for line in raised.value.lines)


def test_the_command_refuses_a_hidden_project(db):
    with staging() as stage, pytest.raises(CommandError, match=f"There is no project {stage.pk}"):
        call_command("study", RECIPES / "tiny.toml", "--check", f"--project={stage.pk}")


def test_what_needs_no_training_comes_first_and_each_step_follows_its_inputs():
    steps = list(read_recipe(TINY).steps.values())
    assert {step.kind for step in steps[:6]} == {"prepare", "testset", "sample"}
    for place, step in enumerate(steps):
        assert set(step.inputs) <= {earlier.name for earlier in steps[:place]}
    assert list(read_recipe(TINY, "only = 'sup'").steps) == ["dev", "parallel", "sup"]


def test_budgets_can_be_scaled_or_replaced():
    def budget(changes):
        values = read_recipe(TINY, f"train.sup.minutes = 2\n{changes}").steps
        return [
            {u: values[n].values.get(u) for u in ("minutes", "steps")} for n in ("sup", "unsup")
        ]

    assert budget("scale = 0.25") == [
        {"minutes": 0.5, "steps": None},
        {"minutes": None, "steps": 10},
    ]
    assert budget("steps = 3") == [{"minutes": None, "steps": 3}] * 2


@pytest.mark.parametrize("name", ["paper", "multi30k", "architectures", "low-resource"])
def test_the_recipes_that_come_with_evalsite_are_sound(project, tmp_path, name):
    folder = tmp_path / "evalsite" / "recipes"
    study = Study(project=project, recipe=(RECIPES / f"{name}.toml").read_text("utf-8"))
    study.folder = str(folder)
    folder.mkdir(parents=True)
    for step in read_recipe(study.recipe, folder=folder).steps.values():
        for _, path, _ in step.having("file"):
            Path(path).resolve().parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(RECIPES / "tiny" / "train.en", Path(path).resolve())
    study.changes = "defaults.campaign.segments = 50"
    recipe = checked_recipe(study, True)
    assert not Campaign.objects.exists()
    if name == "paper":
        rows = {n: len(recipe.steps[n].values["systems"]) for n in ("ablation", "bt-2018")}
        assert rows == {"ablation": 4, "bt-2018": 11}


def test_a_flood_of_unknown_names_is_cut_short():
    names = [f"corpus-{number}" for number in range(5000)]
    with pytest.raises(Mistakes) as raised:
        read_recipe(TINY, f"mix.tagged.corpora = {names}")
    assert len(raised.value.lines) == 50
