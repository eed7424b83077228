"""Studies in the browser and the API, moved on as the workers do it."""

import pytest

from campaigns.models import Study
from campaigns.studies import running
from campaigns.studies.running import advance_all
from mtcore.models import Job
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora.saving import Side, add_corpus
from tests.builders import make_testset, run_jobs, upload
from tests.mtcore.nmt import toy

RECIPE = """
name = "Cut <b>"
source_lang = "en"
target_lang = "de"
[prepare.all]
existing = "Pairs"
[sample.some]
corpus = "all"
lines = 20
[sample.few]
corpus = "some"
lines = 5
"""


@pytest.fixture
def corpus(researcher, project):
    texts = zip(("source", "target"), ("en", "de"), toy.sides(40), strict=True)
    sides = [Side(side, tag, upload(tag, "\n".join(lines)), "") for side, tag, lines in texts]
    added = add_corpus(researcher, project, "Pairs", sides, CleaningRules(), "")
    run_jobs()
    return added


def work():
    for _ in range(8):
        run_jobs()
        advance_all()


def states(api, pk):
    answer = api.get(f"/api/v1/studies/{pk}/").json()
    return answer["state"], [step["state"] for step in answer["steps"]]


def create(api, project, recipe=RECIPE, **more):
    return api.post("/api/v1/studies/", {"project": project.pk, "recipe": recipe, **more})


def test_steps_run_one_at_a_time_and_can_be_stopped_and_resumed(api, project, corpus):
    assert create(api, project, check=True).status_code == 204 and not Study.objects.exists()
    pk = create(api, project).json()["id"]
    assert states(api, pk) == ("running", ["done", "queued", "waiting"])
    api.post(f"/api/v1/studies/{pk}/stop/")
    work()
    assert states(api, pk) == ("stopped", ["done", "cancelled", "waiting"])
    api.post(f"/api/v1/studies/{pk}/resume/")
    work()
    assert states(api, pk) == ("done", ["done"] * 3)
    assert [c.lines for c in project.corpora.exclude(pk=corpus.pk)] == [20, 5]


def test_an_edit_or_a_deleted_result_is_all_that_runs_again(api, project, corpus):
    pk = create(api, project).json()["id"]
    work()
    api.put(f"/api/v1/studies/{pk}/", {"recipe": RECIPE.replace("lines = 5", "lines = 6")})
    work()
    assert states(api, pk) == ("done", ["reused", "reused", "done"])
    project.corpora.get(name="few (2)").delete()
    assert states(api, pk) == ("stopped", ["reused", "reused", "waiting"])
    api.post(f"/api/v1/studies/{pk}/resume/")
    work()
    assert states(api, pk) == ("done", ["reused", "reused", "done"])
    assert api.delete(f"/api/v1/studies/{pk}/").status_code == 204
    assert project.corpora.count() == 4


def test_an_edit_cancels_work_that_is_no_longer_wanted(api, project, corpus):
    pk = create(api, project).json()["id"]
    first = Job.objects.get(state="queued")
    api.put(f"/api/v1/studies/{pk}/", {"recipe": RECIPE, "changes": "sample.some.seed = 2"})
    assert Job.objects.get(pk=first.pk).state == "cancelled"
    assert Job.objects.filter(state="queued").count() == 1


def test_a_changed_file_is_prepared_again_but_a_moved_one_is_not(
    api, researcher, project, tmp_path
):
    def run(name, text):
        (tmp_path / name).write_text(text)
        changes = f"prepare.all = {{existing = '', files = '{tmp_path / name}', languages = 'de'}}"
        Study.objects.all().delete()
        reply = create(api, project, changes=f"only = 'all'\n{changes}")
        work()
        return states(api, reply.json()["id"])[1] if reply.status_code == 201 else reply.json()

    assert "Only an administrator" in run("a", "eins\nzwei")["recipe"][0]
    researcher.is_superuser = True
    researcher.save()
    assert run("a", "eins\nzwei") == ["done"]
    assert run("b", "eins\nzwei") == ["reused"]
    assert run("b", "eins\ndrei") == ["done"]


def test_a_failed_step_stops_the_study_and_says_why(api, editor, project, corpus):
    pk = create(api, project).json()["id"]
    corpus.files.files[0].path.unlink()
    work()
    assert states(api, pk) == ("failed", ["done", "failed", "waiting"])
    assert "No such file" in editor.get(f"/studies/{pk}/").text


def test_the_form_starts_from_a_sound_example_and_keeps_a_faulty_file(editor, project, corpus):
    make_testset(project)
    address = f"/projects/{project.pk}/studies/new/"
    example = editor.get(address).context["form"].initial["recipe"]
    assert "No errors found" in editor.post(address, {"recipe": example, "check": ""}).text
    faulty = editor.post(
        address, {"file": upload("a.toml", RECIPE.replace("Pairs", "Pears"), "utf-16")}
    )
    assert faulty.status_code == 422
    assert "prepare.all.existing" in faulty.text and "[sample.few]" in faulty.text
    page = editor.post(address, {"recipe": RECIPE}, follow=True).text
    assert "1 of 3 steps are done" in page and "<b>" not in page
    assert "There is a study of this name" in editor.post(address, {"recipe": RECIPE}).text


def test_a_double_click_starts_one_study(api, project, corpus, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        assert create(api, project).status_code == 201

    monkeypatch.setattr(running, "check_recipe", overtaken)
    assert "There is a study of this name" in create(api, project).json()["recipe"][0]
    assert Study.objects.count() == 1
