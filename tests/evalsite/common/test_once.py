"""No form makes two things when it is sent twice."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from django.db import connection
from django.test import Client

from evalsite.accounts import projects
from evalsite.accounts.models import Project, User
from evalsite.accounts.users import token_owner
from evalsite.common import once
from tests.builders import make_campaign, make_testset, upload
from tests.campaigns.planning.test_settings import shown

TEMPLATES = Path(settings.ASSETS, "templates")
_FORM = re.compile(r'<form([^>]*(?:method="post"|hx-post)[^>]*)>(.*?)</form>', re.DOTALL)
# These only set a state, so a second sending changes nothing, and a later one may be meant. Each is
# named by the route of its action, or by its template if it has none.
REPEATABLE = {
    "campaign-from-selection",
    "campaign-state",
    "cancel-job",
    "change-member",
    "change-researcher",
    "check-endpoint",
    "delete-scores",
    "logout",
    "manage-person",
    "memory",
    "require-tutorial",
    "resume-study",
    "retry-job",
    "show-notes",
    "stop-study",
    "campaigns/deleting/erase.html",
    "campaigns/evaluations/settings.html",
    "campaigns/goals/goal.html",
    "campaigns/people/identity.html",
    "campaigns/people/person.html",
    "campaigns/quality/rater.html",
    "campaigns/quality/raters.html",
    "campaigns/rating/door.html",
    "campaigns/renaming/rename.html",
    "evalsite/accounts/login.html",
}


def forms_without_key():
    for path in sorted(TEMPLATES.rglob("*.html")):
        for attributes, content in _FORM.findall(path.read_text()):
            route = re.search(r"{% url '([\w-]+)'", attributes)
            if "{% once %}" not in content:
                yield route[1] if route else path.relative_to(TEMPLATES).as_posix()


def test_every_form_that_creates_or_deletes_has_a_key():
    found = set(forms_without_key())
    assert not found - REPEATABLE, "Add {% once %} to these forms, or list them as REPEATABLE."
    assert not REPEATABLE - found


def hidden(page, button):
    """The hidden fields of the form that has this button."""
    form = BeautifulSoup(page.text, "lxml").find("button", string=button).find_parent("form")
    return {field["name"]: field.get("value", "") for field in form.select("[type=hidden]")}


def test_a_repeat_leads_to_the_first_result_and_other_values_make_another(editor):
    sent = hidden(editor.get("/"), "Create project") | {"name": "One"}
    first, again = editor.post("/", sent), editor.post("/", sent, follow=True)
    assert again.redirect_chain == [(first.url, 302)] and "sent already" in again.text
    assert editor.post("/", sent | {"name": "Two"}).url != first.url
    editor.post("/", hidden(editor.get("/"), "Create project") | {"name": "One"})
    assert sorted(Project.objects.values_list("name", flat=True)) == ["One", "One", "Two"]


def test_a_key_is_its_senders_own(editor):
    sent = hidden(editor.get("/"), "Create project") | {"name": "One"}
    (other := Client()).force_login(User.objects.create_user("other"))
    assert editor.post("/", sent).url != other.post("/", sent).url


def test_a_draft_and_an_invitation_are_made_once(project, editor):
    address = f"/testsets/{make_testset(project).pk}/campaigns/new/?protocol=da"
    page = editor.get(address)
    sent = hidden(page, "Review the plan") | shown(page) | {"raters": "2"}
    assert editor.post(address, sent).url == editor.post(address, sent).url
    address = f"/projects/{project.pk}/members/"
    sent = hidden(editor.get(address), "Create a link") | {"role": "viewer"}
    assert editor.post(address, sent).url == editor.post(address, sent).url
    assert (project.campaigns.count(), project.invitations.count()) == (1, 1)


def test_an_upload_is_saved_once_and_another_file_is_no_repeat(project, editor):
    address = f"/projects/{project.pk}/testsets/new/"
    sent = {"once": once.new_key(), "name": "N", "source_lang": "en", "target_lang": "de"}

    def save(text):
        values = sent | {"source": upload("source.txt", text), "save": "1"}
        return editor.post(address, values, headers={"HX-Request": "true"})["HX-Redirect"]

    assert save("One") == save("One") != save("Two")
    assert [each.segments.get().source for each in project.testsets.order_by("pk")] == [
        "One",
        "Two",
    ]


def test_a_refusal_or_a_sign_out_does_not_use_up_the_key(project, researcher, editor):
    testset = make_testset(project)
    campaign = make_campaign(testset)
    address, sent = f"/outputs/{campaign.outputs()[0].pk}/delete/", {"once": once.new_key()}
    assert "used by a campaign" in editor.post(address, sent, follow=True).text
    campaign.entries.all().delete()
    editor.logout()
    assert editor.post(address, sent).url.startswith("/login/")
    editor.force_login(researcher)
    assert editor.post(address, sent).url == editor.post(address, sent).url
    assert testset.outputs.count() == 2


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_the_first_request(researcher, monkeypatch):
    create, start = projects.create_project, Barrier(4)
    monkeypatch.setattr(
        projects, "create_project", lambda *a, **k: time.sleep(0.2) or create(*a, **k)
    )
    sent = {"once": once.new_key(), "name": "One"}

    def send(_):
        (client := Client()).force_login(researcher)
        start.wait()
        try:
            return client.post("/", sent).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(send, range(4))) == {Project.objects.get().get_absolute_url()}


def test_a_second_click_shows_the_same_token_which_is_stored_nowhere(
    researcher, editor, monkeypatch
):
    sent = hidden(editor.get("/account/"), "Create a token")

    def token():
        page = BeautifulSoup(editor.post("/account/", sent, follow=True).text, "lxml")
        return (page.find(attrs={"aria-label": "New token"}) or {}).get("value")

    first = token()
    assert token() == first and token_owner(first) == researcher
    receipts = "".join(f"{p.name}{p.read_text()}" for p in (settings.HOME / "sent-forms").iterdir())
    assert first not in receipts and sent["once"] not in receipts
    with monkeypatch.context() as later:
        later.setattr(once, "_SECRET_SHOWN", 0)
        assert token() is None and researcher.tokens.count() == 1
    researcher.tokens.all().delete()
    assert token() is None and not researcher.tokens.exists()


def test_old_receipts_are_removed(editor, monkeypatch):
    editor.post("/", {"once": once.new_key(), "name": "One"})
    (first, *_) = (settings.HOME / "sent-forms").iterdir()
    monkeypatch.setattr(once, "_KEPT", time.time() - first.stat().st_mtime)
    editor.post("/", {"once": once.new_key(), "name": "Two"})
    assert not first.exists()
