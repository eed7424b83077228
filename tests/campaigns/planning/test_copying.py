"""Copying a campaign into a new draft."""

import pytest

from campaigns.collecting import raters
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Person
from campaigns.planning.launch import launch
from campaigns.planning.translation_memory import attach_memory
from evalsite.accounts.projects import create_project
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_draft, make_testset, rate
from tests.campaigns.planning.test_form import create
from tests.campaigns.planning.test_settings import (
    EXAMPLES,
    make_testset_for_examples,
    send,
    shown,
    stored,
)
from tests.campaigns.test_renaming import imported


def copy_by_form(editor, source, query="", **typed):
    address = f"/campaigns/{source.pk}/copy/{query}"
    return send(editor, address, shown(editor.get(address)) | typed)


def copy_by_api(api, source, **body):
    reply = api.post(f"/api/v1/campaigns/{source.pk}/copy/", body)
    assert reply.status_code == 201, reply.json()
    return Campaign.objects.get(pk=reply.json()["id"]), reply.json()["warnings"]


@pytest.mark.parametrize("key", EXAMPLES)
def test_a_copy_has_every_setting(project, editor, api, key):
    testset = make_testset_for_examples(project)
    ids = {str(output): output.pk for output in testset.outputs.filter(is_reference=False)}
    values = EXAMPLES[key][0] | {"name": "N", "outputs": list(ids.values()), "raters": ["A", "B"]}
    values |= {"people": [Person.objects.create(project=project, name="Linguist").pk]}
    values |= {"baseline": ids[values["baseline"]]} if "baseline" in values else {}
    reply = api.post("/api/v1/campaigns/", values | {"testset": testset.pk, "protocol": key})
    source = Campaign.objects.get(pk=reply.json()["id"])
    by_api, warnings = copy_by_api(api, source)
    assert (stored(by_api), warnings) == (stored(source) | {"name": "N (2)"}, [])
    assert stored(copy_by_form(editor, by_api)) == stored(source) | {"name": "N (3)"}


def test_a_closed_campaign_gives_a_draft_with_its_good_raters_and_new_links(project, api):
    source = make_campaign(make_testset(project), raters=3, crowd_size=1)
    kept, revoked, excluded = source.participants.all()
    source.participants.filter(pk=kept.pk).update(native_language="de")
    source.participants.create(name="worker", is_crowd=True)
    rate(kept, most=2)
    raters.revoke(revoked)
    source.participants.filter(pk=excluded.pk).update(excluded=True)
    set_state(source, "closed")
    copy, (warning,) = copy_by_api(api, source)
    rater = copy.participants.get()
    assert (copy.state, rater.name, rater.done, rater.native_language) == (
        "draft",
        "rater1",
        0,
        "de",
    )
    assert rater.token != kept.token and copy.crowd_token != source.crowd_token
    assert "left out: rater2, rater3." in warning
    launch(copy)
    assert copy.planned == source.planned


def test_the_memory_is_copied_only_with_its_test_set(project, editor, api):
    source = make_draft(make_testset(project), "postedit")
    attach_memory(source, InputFile("memory.tsv", b"source sentence 1\tSatz 1\n"))
    copy = copy_by_form(editor, source)
    assert copy.memory.matches == Campaign.objects.get(pk=source.pk).memory.matches
    assert copy.workload["offered_matches"] == 6
    copy, (warning,) = copy_by_api(api, source, testset=make_testset(project).pk)
    assert "memory.tsv" in warning and not copy.listed_memory()


def test_a_copy_goes_to_a_test_set_with_the_same_systems(project, editor, api):
    first = make_testset(project, 40)
    source = create(
        editor, first, "sxs-adequacy", by_document=True, selection="1-30", segments="20"
    )
    baseline = first.outputs.get(system__name="beta").pk
    source = send(
        editor,
        f"/campaigns/{source.pk}/edit/",
        shown(editor.get(f"/campaigns/{source.pk}/edit/"))
        | {"baseline": baseline, "segments": "25"},
    )
    second = make_testset(project, 10, ("gamma", "beta", "alpha"), places=[Place("")] * 10)
    project.testsets.filter(pk=second.pk).update(name="Week 2")
    unrelated = make_testset(project, systems=("delta",))

    page = editor.get(f"/campaigns/{source.pk}/copy/")
    assert [each.pk for each in page.context["testsets"]] == [first.pk, second.pk]
    by_api, warnings = copy_by_api(api, source, testset=second.pk)
    assert len(warnings) == 3
    by_form = copy_by_form(editor, source, f"?testset={second.pk}")
    for copy in (by_api, by_form):
        assert copy.name.startswith("Week 2: Side-by-side") and copy.testset == second
        assert sorted(map(str, copy.outputs())) == ["alpha", "beta"]
        assert str(second.outputs.get(pk=copy.settings.baseline)) == "beta"
        assert (copy.by_document, copy.sample_size, stored(copy)["selection"]) == (
            False,
            None,
            None,
        )
    assert (source.double_share, by_form.double_share) == (0.4, 0.5)

    address = f"/api/v1/campaigns/{source.pk}/copy/"
    assert "no translation by alpha, beta" in api.post(address, {"testset": unrelated.pk}).text
    assert editor.get(f"/campaigns/{source.pk}/copy/?testset={unrelated.pk}").status_code == 404


def test_a_copy_stays_in_its_project_and_is_checked(project, researcher, api):
    source = make_draft(make_testset(project), raters_per_item=2)
    elsewhere = make_testset(create_project(researcher, "Other"))
    address = f"/api/v1/campaigns/{source.pk}/copy/"
    assert "another project" in api.post(address, {"testset": elsewhere.pk}).json()["testset"][0]
    assert "raters" in api.post(address, {"raters": ["Alone"]}).json()
    assert Campaign.objects.count() == 1


def test_imported_ratings_can_be_collected_again(project, editor):
    copy = copy_by_form(editor, imported(make_testset(project)), raters="2")
    assert (copy.is_imported, copy.places, copy.entries.count()) == (False, 2, 2)


def test_a_campaign_starts_from_the_projects_page(project, editor):
    address = f"/projects/{project.pk}/campaigns/new/"
    assert "Upload a test set" in editor.get(address).text
    first = f"/testsets/{make_testset(project).pk}/campaigns/new/"
    assert address in editor.get(project.get_absolute_url()).text
    assert editor.get(address).url == first
    second = f"/testsets/{make_testset(project).pk}/campaigns/new/"
    assert first in editor.get(address).text and second in editor.get(address).text
