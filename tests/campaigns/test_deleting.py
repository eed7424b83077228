import json

import pytest
from django.apps import apps

from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Judgement
from campaigns.ratings.judgements import ratings_of
from evalsite.accounts.projects import create_project
from evalsite.common.errors import InputError
from mtcore.models import TestSet
from tests.builders import ApiClient, make_campaign, make_testset, rate, upload


@pytest.fixture
def campaign(project):
    campaign = make_campaign(make_testset(project))
    rate(campaign.participants.first(), most=5)
    return campaign


def everything_stored():
    rows = [list(model._base_manager.values()) for model in apps.get_models()]
    return json.dumps(rows, default=str, ensure_ascii=False)


@pytest.mark.parametrize(("kind", "testsets"), [("campaign", 2), ("testset", 1), ("project", 1)])
def test_deleting_says_how_many_ratings_and_asks(campaign, editor, researcher, kind, testsets):
    kept = make_campaign(make_testset(create_project(researcher, "Other")))
    rate(kept.participants.first(), most=2)
    path = f"{getattr(campaign, kind, campaign).get_absolute_url()}delete/"
    assert "5 ratings</strong> will be lost" in editor.get(path).text
    assert editor.post(path).status_code == 422

    rate(campaign.participants.first(), most=1)
    assert "The number is now 6" in editor.post(path, {"ratings": "5"}).text
    assert Judgement.objects.count() == 8

    assert "is deleted" in editor.post(path, {"ratings": "6"}, follow=True).text
    assert list(Campaign.objects.all()) == [kept]
    assert (Judgement.objects.count(), TestSet.objects.count()) == (2, testsets)


def test_what_holds_no_ratings_goes_with_one_click(project, editor):
    campaign = make_campaign(make_testset(project))
    assert "holds no ratings" in editor.get(f"/campaigns/{campaign.pk}/delete/").text
    editor.post(f"/campaigns/{campaign.pk}/delete/")
    assert not Campaign.objects.exists()


def test_a_campaign_that_is_being_deleted_or_was_partly_deleted_stays_shut(campaign, editor):
    Campaign.objects.update(state=Campaign.State.DELETING)
    with pytest.raises(InputError):
        set_state(campaign, Campaign.State.OPEN)
    assert not campaign.testset.campaigns.exists()

    Campaign._base_manager.update(state=Campaign.State.CLOSED)
    assert "Reopen" in editor.get(campaign.get_absolute_url()).text
    Campaign.objects.update(name="Partly deleted: Pilot")
    page = editor.get(campaign.get_absolute_url()).text
    assert "Reopen" not in page and "Delete this campaign" in page
    with pytest.raises(InputError, match="partly deleted"):
        set_state(Campaign.objects.get(), Campaign.State.OPEN)


def test_only_a_draft_is_discarded_without_asking(campaign, editor):
    reply = editor.post(f"/campaigns/{campaign.pk}/discard/", follow=True)
    assert "Close it instead" in reply.text and Judgement.objects.count() == 5


def test_erasing_a_rater_leaves_no_trace_of_them_but_the_ratings(campaign, editor):
    rater, other = campaign.participants.all()
    details = {"name": "Own Name", "native_language": "kl-GL", "exclusion_reason": "Was unwell"}
    campaign.participants.filter(pk=rater.pk).update(is_professional=True, **details)
    Judgement.objects.update(comment="Call me at home")
    before = [(r.segment, r.system, r.score) for r in ratings_of(campaign)]
    traces = [*details.values(), "Call me at home", rater.token]
    assert all(trace in everything_stored() for trace in traces)

    assert "Own Name" in editor.get(f"/raters/{rater.pk}/erase/").text
    for each in (rater, other):
        editor.post(f"/raters/{each.pk}/erase/", {"comments": "on"})
    assert not [trace for trace in traces if trace in everything_stored()]
    assert [(r.segment, r.system, r.score) for r in ratings_of(campaign)] == before
    assert {r.rater for r in ratings_of(campaign)} == {"Erased rater 1"}
    assert ApiClient(rater.token).get("/api/v1/rate/next/").status_code == 401


def test_an_imported_rater_is_counted_and_erased_too(api, editor, project):
    table = "rater,segment,system,score,comment\nOwn Name,1,a,9,Call me\nOther,1,a,7,Fine\n"
    body = {"name": "Old", "protocol": "da", "project": project.pk, "file": upload("r.csv", table)}
    pk = api.post("/api/v1/imports/", body, format="multipart").json()["id"]
    assert "2 ratings</strong>" in editor.get(f"/campaigns/{pk}/delete/").text
    rater = Campaign.objects.get().participants.get(name="Own Name")
    editor.post(f"/raters/{rater.pk}/erase/", {"comments": "on"})
    assert "Own Name" not in everything_stored() and "Call me" not in everything_stored()
    export = b"".join(api.get(f"/api/v1/campaigns/{pk}/ratings.csv")).decode()
    assert "Erased rater 1,1,a,9" in export and "Fine" in export
