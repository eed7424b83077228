import re
from datetime import datetime, timedelta
from io import StringIO

import pytest
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.management import CommandError, call_command
from django.test import Client

from evalsite.accounts.models import User
from evalsite.accounts.users import reset_path

OLD, NEW = "a long passphrase", "another long passphrase"
CHOICE = {"new_password1": NEW, "new_password2": NEW}


def sign_in(password, name="researcher", **request):
    return Client().post("/login/", {"username": name, "password": password}, **request).status_code


@pytest.fixture
def administrator(db):
    (browser := Client()).force_login(User.objects.create_superuser("admin"))
    return browser


def test_a_change_needs_the_old_password_and_signs_other_browsers_out(editor, researcher):
    (other := Client()).force_login(researcher)
    assert editor.post("/account/password/", CHOICE | {"old_password": "no"}).status_code == 200
    assert editor.post("/account/password/", CHOICE | {"old_password": OLD}).status_code == 302
    assert (editor.get("/").status_code, other.get("/").status_code) == (200, 302)
    assert (sign_in(OLD), sign_in(NEW)) == (200, 302)


def test_guessing_locks_a_name_at_one_address_until_a_reset(researcher, administrator, client):
    User.objects.create_user("colleague", password=OLD)
    assert [sign_in(f"guess {n}") for n in range(8)][-2:] == [200, 429]
    assert sign_in(OLD) == 429
    assert sign_in(OLD, "colleague") == sign_in(OLD, REMOTE_ADDR="192.0.2.7") == 302

    page = administrator.post(f"/site/researchers/{researcher.pk}/", {"action": "reset"})
    link = re.search(r'value="(http[^"]+)"', page.text)[1]
    assert client.post(client.get(link).url, CHOICE).status_code == 302
    assert sign_in(NEW) == 302
    assert Client().get(link).status_code == 404


def test_a_reset_link_lasts_a_day(researcher, client, monkeypatch):
    link = reset_path(researcher)
    later = datetime.now() + timedelta(hours=25)
    monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda self: later)
    assert client.get(link).status_code == 404


def test_the_command_prints_a_link_that_works(transactional_db, researcher, client):
    call_command("password", "researcher", stdout=(printed := StringIO()))
    assert "New password for researcher" in client.get(printed.getvalue().strip(), follow=True).text
    with pytest.raises(CommandError, match="No researcher is named"):
        call_command("password", "nobody")


def test_a_disabled_account_loses_its_session_and_tokens(administrator, researcher, editor, api):
    for action, statuses in (("disable", (302, 401)), ("enable", (200, 200))):
        administrator.post(f"/site/researchers/{researcher.pk}/", {"action": action})
        assert (editor.get("/").status_code, api.get("/api/v1/testsets/").status_code) == statuses


def test_the_site_keeps_an_administrator(administrator, researcher):
    admin = User.objects.get(username="admin")
    for user, action in ((admin, "demote"), (admin, "disable"), (researcher, "promote")):
        administrator.post(f"/site/researchers/{user.pk}/", {"action": action})
    assert User.objects.filter(is_superuser=True, is_active=True).count() == 2
