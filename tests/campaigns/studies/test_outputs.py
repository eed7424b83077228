"""Studies of systems that were trained elsewhere, and what later changes do to their reports."""

import pytest

from campaigns.models import Campaign
from campaigns.renaming import rename
from campaigns.studies.shipped import recipes_folder
from mtcore.testsets.saving import delete_output
from tests.builders import make_testset
from tests.campaigns.studies.test_site import create, states, work

RECIPE = """
name = "Elsewhere"
source_lang = "en"
target_lang = "de"
defaults.output.testset = "test"
testset.test.existing = "Test set"
output.near.existing = "near"
output.far.existing = "far"
[score.main]
testset = "test"
systems = ["near", "far"]
metrics = ["chrf"]
"""
LINES = [f"the first wording of line {n}" for n in range(6)]


@pytest.fixture
def testset(project):
    references = {"first": LINES, "second": [f"line {n} in other words" for n in range(6)]}
    outputs = {"near": LINES, "far": [f"the first wording is lost {n}" for n in range(6)]}
    return make_testset(project, references=references, outputs=outputs)


def started(api, project, **more):
    reply = create(api, project, RECIPE, **more)
    assert reply.status_code == 201, reply.json()
    work()
    return reply.json()["id"]


def report(api, pk):
    reply = api.get(f"/api/v1/studies/{pk}/report/")
    assert reply.status_code == 200
    return reply.json()


def bleu_of_near(api, pk):
    return report(api, pk)["tables"][0]["rows"][0][1]


def test_a_recipe_gives_its_test_set_a_glossary(api, researcher, project, testset, tmp_path):
    refusal = create(api, project, RECIPE, changes='score.main.metrics = ["terminology"]')
    assert "Terminology needs a glossary" in refusal.text
    researcher.is_superuser = True
    researcher.save()
    rows = ["source,reference,output: near,output: far", "A file,Eine Akte,Eine Akte,Eine Datei"]
    (tmp_path / "test.csv").write_text("\n".join(rows))
    (tmp_path / "terms.csv").write_text("en,de\nfile,Datei\n")
    files = f"data = '{tmp_path}'\ntestset.test = {{source = 'test.csv', glossary = 'terms.csv'}}"
    reply = create(api, project, RECIPE.replace('testset.test.existing = "Test set"', files))
    assert reply.status_code == 201, reply.json()
    work()
    page = api.get(f"/api/v1/studies/{reply.json()['id']}/report/").text
    assert "near fails the check of terminology in 1 of 1 segment." in page


def test_uploaded_outputs_and_a_file_are_scored_and_rated(
    api, researcher, project, testset, tmp_path
):
    researcher.is_superuser = True
    researcher.save()
    (tmp_path / "new.de").write_text("\r\n".join(f"a new wording {n}" for n in range(6)))
    changes = f"""
        data = '{tmp_path}'
        output.new = {{file = "new.de", title = "New"}}
        score.main.systems = ["near", "far", "new"]
        campaign.da = {{testset = "test", systems = ["far", "new"], protocol = "da", raters = "A"}}
    """
    pk = started(api, project, changes=changes)
    assert states(api, pk) == ("done", ["done"] * 6)
    assert [row[0].split()[0] for row in report(api, pk)["tables"][0]["rows"]] == [
        "near",
        "far",
        "New",
    ]
    assert testset.outputs.get(system__name="New").texts[5] == "a new wording 5"
    assert Campaign.objects.get().entries.count() == 2

    (tmp_path / "new.de").write_text("one line\nand another\n")
    refusal = api.put(f"/api/v1/studies/{pk}/", {"recipe": RECIPE, "changes": changes}).json()
    assert "output.new.file: " in refusal["recipe"][0] and "has 2 lines" in refusal["recipe"][0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("output.far.existing = 'fra'", "output.far.existing: The test set has no translation"),
        ("output.far.existing = 'near'", "Two systems are titled near"),
        ("output.far.existing = 'second'", "second is a reference"),
        ("output.far.existing = ''", "Give one of file and existing"),
    ],
)
def test_a_wrong_output_is_named(api, project, testset, changes, message):
    assert message in create(api, project, RECIPE, changes=changes).json()["recipe"][0]


def test_a_recipe_still_means_a_system_that_was_renamed(api, researcher, project, testset):
    pk = started(api, project)
    rename(researcher, testset.outputs.get(system__name="near"), "closest")
    assert api.put(f"/api/v1/studies/{pk}/", {"recipe": RECIPE}).status_code == 200
    assert states(api, pk) == ("done", ["reused"] * 4)


def test_a_report_never_changes_its_reference_unasked(api, editor, project, testset):
    pk = started(api, project)
    before = bleu_of_near(api, pk)
    delete_output(testset.outputs.get(system__name="first"))
    for _ in range(2):  # While the test set is being scored again, and afterwards.
        assert not report(api, pk)["tables"]
        assert "scored against was deleted" in editor.get(f"/studies/{pk}/report/").text
        work()
    api.put(f"/api/v1/studies/{pk}/", {"recipe": RECIPE})
    work()
    assert "Against “second”" in report(api, pk)["tables"][0]["note"]
    assert bleu_of_near(api, pk) != before
    delete_output(testset.outputs.get(system__name="second"))
    assert "was deleted" in report(api, pk)["findings"]["main"]


def test_deleting_another_reference_leaves_the_figures(api, project, testset):
    pk = started(api, project)
    before = bleu_of_near(api, pk)
    delete_output(testset.outputs.get(system__name="second"))
    assert "scoring has not finished" in report(api, pk)["findings"]["main"]
    work()
    assert bleu_of_near(api, pk) == before


def test_any_editor_can_run_the_tiny_recipe_as_it_is_but_reach_no_other_file(editor, project):
    address = f"/projects/{project.pk}/studies/new/"
    recipe = editor.get(address, {"recipe": "tiny"}).context["form"].initial["recipe"]
    assert recipe == (recipes_folder() / "tiny.toml").read_text()
    assert "No errors found" in editor.post(address, {"recipe": recipe, "check": ""}).text
    for changes in ("prepare.english.files = 'tiny/../../README.md'", "data = '/etc'"):
        page = editor.post(address, {"recipe": recipe, "changes": changes, "check": ""}).text
        assert "Only an administrator" in page


def test_an_administrator_names_the_folder_of_a_shipped_recipes_data(
    editor, researcher, project, shared
):
    researcher.is_superuser = True
    researcher.save()
    recipe = (recipes_folder() / "architectures.toml").read_text()
    for folder, answer in ((shared / "data/multi30k", "No errors found"), ("/none", "no file")):
        given = {"recipe": recipe, "changes": f"data = '{folder}'", "check": ""}
        assert answer in editor.post(f"/projects/{project.pk}/studies/new/", given).text
