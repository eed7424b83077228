"""Whatever shows or matches a name follows its renaming."""

import json

import pytest

from campaigns.goals import steering
from campaigns.models import Campaign, Goal, Study
from campaigns.ratings import importing
from campaigns.ratings.judgements import ratings_of
from campaigns.renaming import rename
from campaigns.studies import running
from evalsite.accounts.projects import create_project
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.jobs import queue
from mtcore.models import Output
from mtcore.systems.translating import made_as, system_name
from tests.builders import make_campaign, make_draft, make_testset, rate, run_jobs
from tests.campaigns.goals.raters import Raters
from tests.evalsite.common.test_once import hidden


def output_of(testset, name):
    return testset.outputs.get(system__name=name)


def names_in(testset):
    return [str(output) for output in testset.outputs.filter(is_reference=False)]


def imported(testset, systems=("alpha", "beta")):
    rows = [f"r1,{n},{system},{50 + n}" for n in (1, 2) for system in systems]
    file = InputFile("r.csv", "\n".join(["rater,segment,system,score", *rows]).encode())
    return importing.import_ratings(importing.Import(testset.project, "I", [file], "da", testset))


def test_each_kind_is_renamed_on_its_page_and_in_the_api(project, editor, api):
    testset = make_testset(project)
    campaign, output = make_campaign(testset), output_of(testset, "alpha")
    rows = {"projects": project, "testsets": testset, "campaigns": campaign, "outputs": output}
    for route, row in rows.items():
        address, key = f"/{route}/{row.pk}/", "system" if row is output else "name"
        assert (
            f"{address}rename/"
            in editor.get((testset if row is output else row).get_absolute_url()).text
        )
        page = editor.post(f"{address}rename/", {"name": f" <{route}> "}, follow=True)
        assert f"is now named “&lt;{route}&gt;”" in page.text
        assert api.patch(f"/api/v1{address}", {key: "Ünï"}).json()[key] == "Ünï"
        assert str(type(row).objects.get(pk=row.pk)) == "Ünï"
        for bad in ("", "a\tb", "x" * 121):
            assert key in api.patch(f"/api/v1{address}", {key: bad}).json()
    assert Campaign.objects.get().state == "open"
    assert sorted(project.systems.values_list("name", flat=True)) == ["beta", "human", "Ünï"]


def test_a_refused_state_does_not_rename(project, api):
    address = f"/api/v1/campaigns/{make_draft(make_testset(project)).pk}/"
    assert api.patch(address, {"name": "New", "state": "closed"}).status_code == 400
    assert api.patch(address, {}).status_code == 400
    assert api.get(address).json()["name"] == "Campaign"


def test_a_stale_rename_says_what_the_name_is_now(project, researcher, editor):
    address = f"/projects/{project.pk}/rename/"
    typed = hidden(editor.get(address), "Rename") | {"name": "Mine"}
    rename(researcher, project, "Theirs")
    page = editor.post(address, typed)
    assert "“Name” is now “Theirs”" in page.text and 'value="Mine"' in page.text
    editor.post(address, typed | hidden(page, "Rename"))
    assert str(type(project).objects.get()) == "Mine"


def test_results_comparisons_and_exports_follow(project, api):
    testset = make_testset(project)
    run_jobs()
    campaign = make_campaign(testset, raters=1)
    rate(campaign.participants.get(), lambda text: 30 * int(text.split()[1]) + int(text[-1]))
    routes = [f"campaigns/{campaign.pk}/{end}" for end in ("results/", "ratings.csv")]
    routes += [f"campaigns/{imported(testset).pk}/ratings.csv"]
    routes += [f"testsets/{testset.pk}/{end}" for end in ("", "comparison/", "texts.csv")]

    def read():
        return [b"".join(api.get(f"/api/v1/{route}")).decode() for route in routes]

    before = read()
    api.patch(f"/api/v1/outputs/{output_of(testset, 'beta').pk}/", {"system": "gamma"})
    assert all("beta" in text for text in before)
    assert read() == [text.replace("beta", "gamma") for text in before]


def test_imported_ratings_follow_swapped_names(project, researcher):
    testset = make_testset(project)
    campaign = imported(testset)
    for old, new in (("alpha", "spare"), ("beta", "alpha"), ("spare", "beta")):
        rename(researcher, output_of(testset, old), new)
    rated = [(rating.system, rating.target) for rating in ratings_of(campaign)]
    assert rated[:2] == [("beta", "variant 0 of 1"), ("alpha", "variant 1 of 1")]


def test_an_import_follows_a_renaming_while_it_is_stored(project, researcher, monkeypatch):
    testset, store = make_testset(project), importing.store

    def store_and_rename(*arguments):
        store(*arguments)
        rename(researcher, output_of(testset, "alpha"), "new")

    monkeypatch.setattr(importing, "store", store_and_rename)
    assert {rating.system for rating in ratings_of(imported(testset))} == {"new", "beta"}


def test_a_system_is_renamed_everywhere_or_in_one_test_set(project, researcher):
    first, second = make_testset(project), make_testset(project)
    rename(researcher, output_of(first, "alpha"), "both")
    rename(researcher, output_of(first, "beta"), "one", everywhere=False)
    assert (names_in(first), names_in(second)) == (["both", "one"], ["both", "beta"])
    rename(researcher, output_of(second, "beta"), "one")
    assert output_of(first, "one").system == output_of(second, "one").system


def test_clashes_and_reserved_names_are_refused(project, researcher):
    testset, other = make_testset(project), make_testset(project, systems=("alpha", "delta"))
    rename(researcher, other, "Other")
    campaign, alpha = make_draft(testset, "postedit"), output_of(testset, "alpha")
    imported(testset, ("alpha", "unmatched"))
    queue.submit(project, "Translate", "translate", {"testset": other.pk, "name": "coming"})
    create_project(researcher, "Second")
    for row, name, cause in (
        (project, "Second", "You have another project named Second"),
        (testset, "Other", "another test set named Other"),
        (campaign, "I", "another campaign named I"),
        (campaign, "Partly deleted: x", "reserved"),
        (alpha, "human", "already has a translation named human"),
        (alpha, "delta", "Other already has a translation named delta"),
        (alpha, "Scratch", "name of a condition"),
        (alpha, "unmatched", "ratings of I have another system"),
        (alpha, "coming", "about to add a translation"),
    ):
        with pytest.raises(InputError, match=cause):
            rename(researcher, row, name)
    assert names_in(testset) == ["alpha", "beta"]


@pytest.mark.parametrize("kind", ["best", "ranking"])
def test_a_goal_reads_as_if_the_systems_had_always_had_their_names(project, researcher, api, kind):
    def run(systems):
        goal = {"kind": kind, "budget": 300, "stops": True}
        campaign = make_campaign(make_testset(project, 100, systems), raters=1, goal=goal)
        Raters(campaign, (10, -20, -50), noise=2).work(steer_every=30, most=90)
        return campaign

    def said(campaign):
        state = api.get(f"/api/v1/campaigns/{campaign.pk}/goal/").json()
        log = [(entry["summary"], entry["evidence"]) for entry in state["decisions"]]
        return json.dumps([state["standing"], log])

    old, new = ("30", "A", "best"), ("n1", "n2, and", "n3")
    campaign, expected = run(old), said(run(new))
    unaware = Goal.objects.get(campaign=campaign)
    for pair in zip(old, new, strict=True):
        rename(researcher, output_of(campaign.testset, pair[0]), pair[1])
    assert "is better than" in expected and said(campaign) == expected
    assert not steering._steer(unaware)


def test_a_recipe_keeps_the_test_set_that_it_named(project, researcher):
    testset = make_testset(project)
    recipe = (
        'name = "S"\nsource_lang = "en"\ntarget_lang = "de"\n[testset.t]\nexisting = "Test set"'
    )
    study = running.start(Study(project=project, recipe=recipe), False)
    rename(researcher, testset, "Week 1")
    assert running.start(study, False).steps.get().made == testset
    newer = make_testset(project)
    study.steps.get().product.delete()
    running.resume(study)
    assert study.steps.get().made == testset
    assert running.start(study, False).steps.get().made == newer


def test_a_model_goes_on_under_its_systems_new_name(project, researcher):
    model = project.trained_models.create(name="alpha", source_lang="en", target_lang="de")
    testset, other = make_testset(project), make_testset(project, systems=("beta",))
    output = output_of(testset, "alpha")
    Output.objects.filter(pk=output.pk).update(provenance={"model_key": str(model.key)})
    rename(researcher, output, "first")
    rename(researcher, output, "ours")
    assert testset.outputs.get(made_as("alpha")) == output
    assert (system_name(model, other), system_name(model, testset)) == ("ours", "alpha")
