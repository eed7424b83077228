"""The Progress page, a rater's own page, and the same actions in the API."""

import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns.collecting import answers, crowd, raters
from campaigns.collecting.progress import progress
from campaigns.collecting.states import set_state
from campaigns.models import Participant
from evalsite.accounts.models import User
from tests.builders import make_campaign, make_draft, make_testset, rate
from tests.campaigns.answers import results_of, work

POLL = {"HX-Request": "true"}


@pytest.fixture
def campaign(project):
    """Three shares of 8 screens, each screen with three source words."""
    return make_campaign(make_testset(project, 12), raters=3, dealing="shares")


def said(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


def hidden(editor, address):
    """What a page's forms would send unseen, by the value of each of their buttons.

    Without its key, a form that is sent again stands for one from another, older page.
    """
    forms = {}
    for form in re.findall(r"<form.*?</form>", editor.get(address).text, re.DOTALL):
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        for button in re.findall(r'<button[^>]* value="(\w+)"', form):
            forms[button] = {name: html.unescape(value) for name, value in fields if name != "once"}
    return forms


def shares(campaign):
    return [rater.share_screens for rater in campaign.participants.all()]


def flag(rater):
    answers.submit(rater, answers.next_item(rater).pk, answers.Submission("k", {}, flagged=True))


def test_every_page_counts_the_seats_whose_rating_counts(campaign, project, editor, api):
    one, two, three = campaign.participants.all()
    for rater in (one, two):
        rate(rater)
    flag(three)
    raters.exclude(two, "Careless")
    page = said(editor.get(campaign.get_absolute_url()))
    assert "8 of 24 ratings are in" in page and "1 rating is missing because a rater flag" in page
    assert "rater1 8 of 12 24 of 36 16 s" in page and "rater2 excluded 8 24 16 s" in page
    assert "rater3 1 flagged 1 of 12" in page and "Those of 1 excluded rater do not count" in page
    assert "8 of 24" in said(editor.get(project.get_absolute_url()))
    assert "17 ratings will be lost" in said(editor.get(f"/campaigns/{campaign.pk}/delete/"))
    assert api.get(f"/api/v1/campaigns/{campaign.pk}/").json()["filled"] == 8
    counts = api.get(f"/api/v1/campaigns/{campaign.pk}/progress/").json()
    assert [counts[key] for key in ("planned", "filled", "flagged", "stranded")] == [24, 8, 1, 0]


def test_results_are_unfinished_while_an_excluded_raters_seats_are_empty(campaign):
    for rater in campaign.participants.all():
        rate(rater, lambda text: int(text[-1]))
    assert "not finished" not in str(results_of(campaign)["caveats"])
    raters.exclude(rater, "Careless")
    assert "not finished" in str(results_of(campaign)["caveats"])


def test_a_goals_page_counts_as_progress_does_but_for_the_controls(project, editor):
    goal = {"kind": "best", "budget": 24, "stops": False}
    campaign = make_campaign(make_testset(project, 12), goal=goal, controls=0.2)
    one, two = campaign.participants.all()
    rate(one, most=5)
    raters.exclude(one, "Careless")
    assert len(rate(two)) > 24
    assert "Ratings collected 24 of 24" in said(editor.get(f"/campaigns/{campaign.pk}/goal/"))


def test_the_methods_count_ratings_as_progress_does(project):
    campaign = make_campaign(make_testset(project, 6, "abc"), "ranking", raters=1)
    work(campaign.participants.get())
    assert progress(campaign).filled == 6
    text = "gave 6 ratings on 6 segments from 2 documents, which hold 18 scores."
    assert text in str(results_of(campaign)["methods"])


def test_the_list_of_campaigns_counts_them_all_at_once(campaign, api, django_assert_num_queries):
    with CaptureQueriesContext(connection) as with_one:
        api.get("/api/v1/campaigns/")
    queries = len(with_one)
    rate(make_campaign(campaign.testset).participants.first(), most=2)
    make_draft(campaign.testset)
    with django_assert_num_queries(queries):
        assert [each["filled"] for each in api.get("/api/v1/campaigns/").json()] == [0, 2, 0]


def test_stranded_ratings_are_named_until_a_rater_is_added(project, editor):
    campaign = make_campaign(make_testset(project), dealing="shares", raters_per_item=2)
    raters.revoke(campaign.participants.first())
    address = campaign.get_absolute_url()
    assert "None of the present raters can give 12 of" in said(editor.get(address, headers=POLL))
    page = said(editor.post(address, {"raters": "late"}, follow=True))
    assert "None of the present" not in page and "late 0 of 12" in page
    assert "No screens were free" not in page


def test_a_part_of_a_share_moves_to_a_new_rater_once(campaign, editor):
    page = said(editor.post(campaign.get_absolute_url(), {"raters": "late"}, follow=True))
    assert "No screens were free for late" in page and "late no share" in page
    one, *_, late = campaign.participants.all()
    address = f"/raters/{one.pk}/"
    form = hidden(editor, address)["move"] | {"action": "move", "to": late.pk, "screens": 4}
    assert "Moved 4 screens from rater1 to late." in said(editor.post(address, form, follow=True))
    again = editor.post(address, form)
    assert again.status_code == 422 and "changed from 8 to 4 screens" in said(again)
    assert 'name="share" value="4"' in again.text
    assert shares(campaign) == [4, 8, 8, 4]


def test_a_dropouts_rest_moves_to_those_chosen(campaign, editor):
    one, two, three = campaign.participants.all()
    address = f"/raters/{one.pk}/"
    form = hidden(editor, address)["move"] | {"action": "move"}
    rate(one, most=2)  # Work that goes on meanwhile does not outdate the form.
    assert "Choose the raters who take over" in said(editor.post(address, form))
    raters.set_cap(two, 8)
    rate(two)
    assert "can no longer take work" in said(editor.post(address, form | {"to": two.pk}))
    editor.post(address, form | {"to": three.pk})
    assert shares(campaign) == [2, 8, 14]
    assert "Move screens" not in editor.get(address).text


def test_a_move_that_cannot_be_made_says_why(project, editor):
    campaign = make_campaign(make_testset(project), dealing="shares", raters_per_item=2)
    one, two = campaign.participants.all()
    reply = editor.post(f"/raters/{one.pk}/", {"action": "move", "to": two.pk})
    assert "Nothing could be moved. Nobody gets a screen twice" in said(reply)
    assert shares(campaign) == [12, 12]


def test_flagged_screens_are_dealt_again_once(campaign, editor, api):
    one, two, _ = campaign.participants.all()
    flag(one)
    address = f"/campaigns/{campaign.pk}/deal-flagged/"
    assert "Dealt 1 flagged screen again." in said(editor.post(address, follow=True))
    assert "No flagged screen is left" in said(editor.post(address, follow=True))
    flag(two)
    assert api.post(f"/api/v1{address}").json() == {"screens": 1}
    for rater in campaign.participants.all():
        rate(rater)
    assert "24 of 24 ratings are in" in said(editor.get(campaign.get_absolute_url()))


def test_a_script_adds_caps_moves_and_revokes(campaign, api):
    listed = f"/api/v1/campaigns/{campaign.pk}/raters/"
    person = campaign.project.people.create(name="Linguist")
    added = api.post(listed, {"raters": ["late"], "people": [person.pk]})
    assert added.status_code == 201
    late = next(rater for rater in added.json() if rater["name"] == "late")
    one, two, three = (f"/api/v1/raters/{rater['id']}" for rater in api.get(listed).json()[:3])
    assert api.post(f"{one}/move/", {"to": [late["id"]], "screens": 2}).json() == {"screens": 2}
    assert api.put(f"{two}/cap/", {"cap": 4}).json()["share_screens"] == 4
    assert api.delete(f"{three}/link/").status_code == 204
    rows = api.get(listed).json()
    assert (rows[2]["revoked"], rows[2]["share_screens"]) == (True, 0)
    assert sum(row["share_screens"] for row in rows) == 24
    assert sum(row["share_words"] for row in rows) == 72
    assert api.post(f"{three}/link/").json()["token"] == campaign.participants.all()[2].token

    stranger = make_campaign(campaign.testset).participants.first()
    for to in ([stranger.pk], [10**30], []):
        refused = api.post(f"{one}/move/", {"to": to})
        assert refused.status_code == 400 and "to" in refused.json()
    in_pool = api.post(f"/api/v1/raters/{stranger.pk}/move/", {"to": [stranger.pk + 1]})
    assert in_pool.status_code == 400 and "fixed share" in in_pool.json()["detail"]
    draft = make_draft(campaign.testset)
    assert api.post(f"/api/v1/campaigns/{draft.pk}/raters/", {"raters": ["x"]}).status_code == 400


@pytest.mark.parametrize(
    ("shown", "meanwhile", "pressed", "then", "message"),
    [
        ("open", "closed", "paused", "closed", "closed meanwhile, and stays closed"),
        ("paused", "closed", "open", "closed", "closed meanwhile, and stays closed"),
        ("closed", "paused", "open", "paused", "paused meanwhile, and stays paused"),
        ("open", "paused", "paused", "paused", "paused meanwhile, so there was nothing to do"),
        ("paused", "open", "closed", "closed", "opened again meanwhile. It is closed now"),
        ("closed", "closed", "open", "open", ""),
    ],
)
def test_a_stale_button_says_what_changed(
    campaign, editor, shown, meanwhile, pressed, then, message
):
    set_state(campaign, shown)
    form = hidden(editor, campaign.get_absolute_url())[pressed] | {"state": pressed}
    set_state(campaign, meanwhile)
    page = said(editor.post(f"/campaigns/{campaign.pk}/state/", form, follow=True))
    campaign.refresh_from_db()
    assert campaign.state == then and message in page and ("meanwhile" in page) == bool(message)


@pytest.mark.parametrize(
    ("meanwhile", "pressed", "message"),
    [
        (raters.revoke, "renew", "revoked meanwhile"),
        (raters.renew_link, "revoke", "replaced meanwhile"),
    ],
)
def test_a_stale_page_leaves_a_raters_link_alone(campaign, editor, meanwhile, pressed, message):
    rater = campaign.participants.first()
    address = f"/raters/{rater.pk}/"
    form = hidden(editor, address)[pressed] | {"action": pressed}
    meanwhile(rater)
    assert message in said(editor.post(address, form, follow=True))
    assert Participant.objects.filter(token=rater.token, revoked=rater.revoked).exists()


def test_a_stale_maximum_is_not_saved_over_a_colleagues(campaign, editor):
    rater = campaign.participants.first()
    address = f"/raters/{rater.pk}/"
    form = hidden(editor, address)["cap"] | {"action": "cap", "cap": 2}
    raters.set_cap(rater, 6)
    assert "“Maximum screens” is now “6”" in said(editor.post(address, form))
    form |= hidden(editor, address)["cap"]
    assert "That frees 4 screens for others" in said(editor.post(address, form, follow=True))


def test_the_crowd_link_is_replaced_once_and_says_so(project, editor):
    campaign = make_campaign(make_testset(project), raters=0, crowd_size=2)
    address = f"/campaigns/{campaign.pk}/crowd/"
    form = hidden(editor, campaign.get_absolute_url())["replace"]
    replace = form | {"action": "replace"}
    assert "Put the new one on the platform" in said(editor.post(address, replace, follow=True))
    campaign.refresh_from_db()
    again = editor.post(address, replace, follow=True)
    assert "replaced meanwhile" in again.text and campaign.crowd_token in again.text
    crowd.set_limit(campaign, 5)
    assert "set to 5 meanwhile" in said(editor.post(address, form | {"limit": 3}, follow=True))


def test_thousands_of_raters_are_paged_and_searched(campaign, editor):
    raters.add(campaign, ["Özge", *(f"worker {number}" for number in range(3000))])
    address, one = campaign.get_absolute_url(), campaign.participants.first()
    poll = editor.get(address, headers=POLL)
    assert poll.text.count("Copy link") == 50 and len(poll.content) < 60_000
    for page in (address, f"/raters/{one.pk}/", f"{address}quality/"):
        assert len(editor.get(page).content) < 80_000
        found = editor.get(page, {"q": "öZG"}).text
        assert "Özge" in found and "worker 1" not in found
    later = editor.get(address, {"q": "worker 2", "page": 2}, headers=POLL).text
    assert f'hx-get="{address}?q=worker+2&amp;page=2"' in later and "Page 2 of 23" in later
    assert editor.get(address, {"show": "unfinished"}, headers=POLL).text.count("Copy link") == 3


def test_a_coordinator_manages_raters_and_sees_no_system(campaign, project, client):
    user = User.objects.create_user("coordinator")
    project.memberships.create(user=user, role="coordinator")
    client.force_login(user)
    one, two, _ = campaign.participants.all()
    draft = make_draft(campaign.testset)
    for address in (campaign.get_absolute_url(), f"/raters/{one.pk}/", draft.get_absolute_url()):
        page = client.get(address)
        assert page.status_code == 200 and "alpha" not in page.text
        for link in re.findall(r'<a [^>]*href="(/[^"#]*)', page.text):
            assert client.get(link).status_code == 200, link
    assert one.token in client.get(campaign.get_absolute_url()).text
    client.post(f"/raters/{one.pk}/", {"action": "move", "to": two.pk})
    assert shares(campaign) == [0, 16, 8]
    assert client.post(f"/campaigns/{campaign.pk}/state/", {"state": "closed"}).status_code == 403
