import pytest

from campaigns import deleting
from campaigns.collecting import raters
from campaigns.collecting.states import set_state
from campaigns.models import Assignment, Campaign, Person
from tests.builders import ApiClient, make_campaign, make_draft, make_testset, rate
from tests.campaigns.people.helpers import enter, listed_tasks, make_person

NEXT = "/api/v1/rate/next/"


@pytest.fixture
def person(project):
    return make_person(project)


@pytest.fixture
def booked(project, person):
    """Launches a campaign of 12 screens for the person."""
    testset = make_testset(project)
    return lambda raters=0, **plan: make_campaign(testset, "da", raters, people=[person.pk], **plan)


def test_it_lists_only_open_work_and_names_no_campaign_or_other_link(client, person, booked):
    finished, paused, begun, closed, revoked, excluded, deleted = (booked() for _ in range(7))
    draft = make_draft(begun.testset, people=[person.pk])
    rate(finished.participants.get())
    rate(begun.participants.get(), most=2)
    set_state(paused, Campaign.State.PAUSED)
    set_state(closed, Campaign.State.CLOSED)
    raters.revoke(revoked.participants.get())
    raters.exclude(excluded.participants.get(), "Careless")
    deleting.delete(deleted)
    Campaign.objects.update(name="alpha against beta")

    tasks = listed_tasks(client, person)
    assert [task.split(":")[0] for task in tasks] == [
        f"Task {campaign.pk}" for campaign in (begun, paused, finished)
    ]
    assert "English → German" in tasks[0] and begun.protocol.question in tasks[0]
    assert "Done 2 6" in tasks[0] and "Left" not in tasks[0] and tasks[0].endswith("Go on")
    assert tasks[1].endswith("paused") and "Finished" in tasks[2]

    for address in (person.personal_path, f"{person.personal_path}{begun.pk}/"):
        page = client.get(address)
        assert "no-store" in page["Cache-Control"] and page["Referrer-Policy"] == "same-origin"
        secrets = ["alpha", *person.participants.values_list("token", flat=True)]
        assert not [secret for secret in secrets if secret in page.text]
    others = make_campaign(begun.testset)
    for number in (draft.pk, revoked.pk, deleted.pk, others.pk, 10**30):
        assert client.get(f"{person.personal_path}{number}/").url == person.personal_path
    for number in (revoked.pk, deleted.pk, others.pk):
        assert ApiClient(f"{person.token}.{number}").get(NEXT).status_code == 401
    assert ApiClient(person.token).get(NEXT).status_code == 401


def test_a_fixed_share_shows_what_is_left(client, person, booked):
    rater = booked(raters=1, dealing="shares").participants.get(person=person)
    assert "Done 0 0 Left 6 18" in listed_tasks(client, person)[0]
    rate(rater, most=2)
    assert "Done 2 6 Left 4 12" in listed_tasks(client, person)[0]
    rate(rater)
    (task,) = listed_tasks(client, person)
    assert "Done 6 18 Left 0 0" in task and "Finished" in task


def test_looking_at_the_list_takes_no_work_from_a_pool(client, person, booked):
    campaign = booked(raters=1)
    before = list(Assignment.objects.values()), list(campaign.participants.values())
    assert listed_tasks(client, person)[0].endswith("Start")
    assert (list(Assignment.objects.values()), list(campaign.participants.values())) == before
    rate(campaign.participants.get(person=None))
    assert listed_tasks(client, person)[0].endswith("Nothing to do now")


def test_it_is_in_german_for_a_german_browser_or_campaign(client, person, booked):
    booked()
    (task,) = listed_tasks(client, person, **{"Accept-Language": "de"})
    assert "Englisch → Deutsch" in task and task.endswith("Beginnen")
    booked(language="de")
    assert listed_tasks(client, person)[0] == task


def test_a_link_to_one_campaign_shares_the_work_but_leads_no_further(client, person, booked):
    campaign, _ = booked(), booked()
    rater = campaign.participants.get()
    item = enter(client, person, campaign).get(NEXT).json()
    assert ApiClient(rater.token).get(NEXT).json() == item
    page = client.get(rater.get_absolute_url()).text
    assert person.token not in page and "Your tasks" not in page
    assert client.get(f"/p/{rater.token}/").status_code == 404
    assert client.get(f"/r/{person.token}/").status_code == 404


@pytest.mark.parametrize("method", ["post", "delete"])
def test_replacing_or_revoking_shuts_out_whoever_had_the_link(client, api, person, booked, method):
    campaign = booked()
    inside, old = enter(client, person, campaign), person.personal_path
    item = inside.get(NEXT).json()["assignment"]
    getattr(api, method)(f"/api/v1/people/{person.pk}/link/")

    assert inside.post(f"/api/v1/rate/{item}/", {"key": "k", "scores": [5]}).status_code == 401
    assert [client.get(path).status_code for path in (old, f"{old}{campaign.pk}/")] == [404, 404]
    assert ApiClient(campaign.participants.get().token).get(NEXT).status_code == 200

    api.post(f"/api/v1/people/{person.pk}/link/")
    person.refresh_from_db()
    assert enter(client, person, campaign).get(NEXT).json()["assignment"] == item
    assert inside.get(NEXT).status_code == 401


def test_deleting_the_project_ends_the_link_before_the_rows_go(client, person, booked, monkeypatch):
    booked()
    with monkeypatch.context() as patch:
        patch.setattr(deleting, "remove_hidden", lambda project: None)
        deleting.delete(person.project)
    assert client.get(person.personal_path).status_code == 404
    deleting.finish_deleting()
    assert not Person.objects.exists()
