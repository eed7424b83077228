"""A draft is planned once, outside any transaction, and its page shows what was stored."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns import deleting
from campaigns.collecting.raters import revoke
from campaigns.models import Campaign, Participant
from campaigns.planning.drafts import plan_draft, store_draft
from campaigns.planning.launch import launch
from campaigns.planning.planner import Planner
from campaigns.planning.settings import read_draft
from campaigns.protocols import protocols
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from mtcore.testsets.saving import delete_output
from tests.builders import make_campaign, make_draft, make_testset
from tests.campaigns.planning.test_postediting import add_memory
from tests.campaigns.planning.test_settings import PRACTICE, send, shown, stored
from tests.campaigns.studies.campaign_step import run_campaign_step


@pytest.fixture
def plans(monkeypatch):
    """For each planner that is made, whether a transaction was open."""
    made, make = [], Planner.__init__

    def spy(self, *arguments):
        made.append(connection.in_atomic_block)
        make(self, *arguments)

    monkeypatch.setattr(Planner, "__init__", spy)
    return made


def edit(editor, campaign, **changes):
    address = f"/campaigns/{campaign.pk}/edit/"
    return address, shown(editor.get(address)) | changes


@pytest.mark.django_db(transaction=True)
def test_a_draft_is_planned_once_and_outside_any_transaction(project, api, editor, plans):
    testset = make_testset(project)
    outputs = [output.pk for output in testset.outputs.filter(is_reference=False)]
    values = {"protocol": "da", "raters": ["Rater 1"], "tutorial": [PRACTICE]}
    body = values | {"name": "N", "testset": testset.pk, "outputs": outputs}
    campaign = Campaign.objects.get(pk=api.post("/api/v1/campaigns/", body).json()["id"])
    assert "gets about 12 screens" in editor.get(campaign.get_absolute_url()).text
    assert plans == [False]
    campaign = send(editor, *edit(editor, campaign, segments=2))
    assert "gets about 4 screens" in editor.get(campaign.get_absolute_url()).text
    assert (plans, campaign.draft_version) == ([False] * 2, 1)
    run_campaign_step(testset, values | {"launch": False})
    assert plans == [False] * 3


def test_a_refused_edit_leaves_the_draft_as_it_was(project, editor):
    campaign = make_draft(make_testset(project), selection=[1, 2])
    before = stored(campaign), campaign.workload, campaign.draft_version
    reply = editor.post(*edit(editor, campaign, name="Other", raters="5", selection="", cap=1))
    assert "must be allowed 3 screens" in reply.text
    campaign = Campaign.objects.get()
    assert (stored(campaign), campaign.workload, campaign.draft_version) == before


def test_an_edit_gives_the_raters_their_new_maximum(project, editor):
    campaign = send(editor, *edit(editor, make_draft(make_testset(project)), cap=9))
    assert [rater.cap for rater in campaign.participants.all()] == [9, 9]


def test_an_edit_is_refused_if_the_draft_was_launched_while_it_was_planned(project):
    campaign = make_draft(make_testset(project))
    values = stored(campaign) | {"scale": "1-5", "labels": {}, "selection": None}
    draft = read_draft(campaign.testset, campaign.protocol, values)
    workload = plan_draft(draft, campaign.pk)
    launch(campaign)
    with pytest.raises(InputError, match="frozen"):
        store_draft(draft, workload, campaign.pk)
    assert Campaign.objects.get().settings.scale.high == 100


@pytest.mark.parametrize("deleted", ["output", "test set"])
def test_a_draft_is_refused_if_its_texts_were_deleted_while_it_was_planned(project, deleted):
    testset = make_testset(project)
    output = testset.outputs.last()
    values = {"name": "N", "outputs": [output.pk], "raters": ["a"]}
    draft = read_draft(testset, protocols()["da"], values)
    workload = plan_draft(draft)
    if deleted == "output":
        delete_output(output)
    else:
        deleting.delete(testset)
    with pytest.raises(InputError, match="deleted meanwhile"):
        store_draft(draft, workload)
    assert not Campaign.objects.exists()


def test_raters_that_an_edit_drops_lose_their_links_at_once_and_are_deleted_later(project, editor):
    campaign = make_draft(make_testset(project))
    link = campaign.participants.first().get_absolute_url()
    assert editor.get(link).status_code == 200
    send(editor, *edit(editor, campaign, raters="New"))
    assert [rater.name for rater in campaign.participants.all()] == ["New"]
    assert editor.get(link).status_code == 404
    assert Participant.objects.count() == 3  # The edit did not hold the lock to delete them.
    deleting.finish_deleting()
    assert [model._base_manager.count() for model in (Participant, Campaign, Project)] == [1, 1, 1]


def test_a_campaigns_page_reads_neither_translations_nor_a_memorys_matches(project, api, editor):
    campaign = make_draft(make_testset(project), "postedit")
    add_memory(api, campaign)
    editor.get(campaign.get_absolute_url())  # The memory has outdated the workload.
    with CaptureQueriesContext(connection) as queries:
        assert "50% or more for 6 of the test set" in editor.get(campaign.get_absolute_url()).text
        read = " ".join(query["sql"] for query in queries)
    assert "mtcore_output" in read and '."texts"' not in read.replace('practice"."texts"', "")
    assert "campaigns_memory" in read and '."matches"' not in read


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (lambda campaign: Campaign.objects.update(workload=None), "gets about 6 screens"),
        (lambda campaign: revoke(campaign.participants.first()), "gets about 12 screens"),
        (lambda c: delete_output(c.testset.outputs.get(is_reference=True)), "needs a reference"),
    ],
)
def test_an_outdated_workload_is_worked_out_once_more(project, editor, plans, change, text):
    campaign = make_draft(make_testset(project), settings={"against": "reference"})
    change(campaign)
    assert all(text in editor.get(campaign.get_absolute_url()).text for _ in range(3))
    assert len(plans) == 2


@pytest.mark.parametrize("key", [key for key in protocols() if protocols()[key].gives_scores])
@pytest.mark.parametrize(
    "plan",
    [
        {"controls": 0.3, "double_share": 0.4},
        {"by_document": True, "scores_document": True},
        {"by_document": True, "controls": 0.3},
    ],
)
def test_the_workload_counts_what_the_launch_writes(project, key, plan):
    outputs = {
        name: [f"{name} {n}" if n % k else "same" for n in range(30)]
        for k, name in enumerate("abcdef", 2)
    }
    places = [Place(f"doc{n * n // 100}") for n in range(30)]
    campaign = make_campaign(make_testset(project, 30, outputs=outputs, places=places), key, **plan)
    controls = campaign.assignments.exclude(item__kind="system").count()
    counted = [campaign.workload[name] for name in ("items", "assignments", "controls")]
    assert counted == [campaign.items.count(), campaign.assignments.count(), controls]


def test_fluency_is_rated_between_the_references_of_its_neighbours(project):
    passage = make_campaign(make_testset(project), "sxs-fluency").passages.get(segment__number=1)
    expected = {"source": None, "reference": None, "before": None, "after": "human wording of 2"}
    assert passage.shown == expected


def test_more_systems_than_results_can_be_computed_for_are_refused(project, api, editor):
    testset = make_testset(project, size=1, systems=[f"s{n}" for n in range(101)])
    outputs = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    cause = "at most 100 systems, but 101 are chosen"
    body = {"name": "C", "testset": testset.pk, "protocol": "da", "raters": ["r"]}
    reply = api.post("/api/v1/campaigns/", body | {"outputs": outputs})
    assert reply.status_code == 400 and cause in reply.text
    draft = make_draft(testset, outputs=outputs[:100])
    assert cause in editor.post(*edit(editor, draft, outputs=outputs)).text
    draft.add_entries({outputs[-1]})  # As an earlier release stored it.
    with pytest.raises(InputError, match=cause):
        launch(draft)
