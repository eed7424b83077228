import pytest

from evalsite.accounts import projects, users
from evalsite.accounts.models import User
from evalsite.common.errors import InputError
from tests.builders import ApiClient, make_campaign, make_testset

NEW = {"username": "new", "password1": "a long passphrase", "password2": "a long passphrase"}


def test_the_setup_link_works_once(db, client):
    link = f"/setup/{users.setup_key()}/"
    assert client.post("/setup/guess/", NEW).status_code == 404
    assert client.post(link, NEW).status_code == 302
    assert User.objects.get().is_superuser
    assert client.get(link).status_code == 404


def test_an_invitation_lets_one_viewer_in_who_changes_nothing(project, client):
    campaign = make_campaign(make_testset(project))
    link = projects.invite(project, "viewer").get_absolute_url()
    assert client.post(link, NEW).status_code == 302
    assert client.get(link).status_code == 404
    page = client.get(campaign.get_absolute_url())
    assert page.status_code == 200
    assert campaign.participants.first().token not in page.text
    assert client.post(f"/campaigns/{campaign.pk}/state/", {"state": "closed"}).status_code == 403


def test_a_project_does_not_exist_for_outsiders(project, client):
    campaign = make_campaign(make_testset(project))
    paths = [row.get_absolute_url() for row in (project, campaign, campaign.testset)]
    assert {client.get(path).status_code for path in paths} == {302}
    client.force_login(outsider := User.objects.create_user("outsider"))
    assert {client.get(path).status_code for path in paths} == {404}
    api = ApiClient(users.issue_token(outsider))
    assert api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").status_code == 404
    assert api.get("/api/v1/campaigns/").json() == []


def test_the_last_editor_stays(project):
    with pytest.raises(InputError, match="needs an editor"):
        projects.change_role(project.memberships.get(), None)


def test_a_revoked_token_stops_working(api, editor, researcher):
    assert api.get("/api/v1/testsets/").status_code == 200
    editor.post(f"/account/tokens/{researcher.tokens.get().pk}/revoke/")
    assert api.get("/api/v1/testsets/").status_code == 401
