"""The demo project, as `evalsite serve` starts it. Only the server itself is left out."""

import os
import re
from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.cache import caches
from django.core.management import call_command
from django.db import connection

from campaigns import deleting
from campaigns.collecting import lookups
from campaigns.models import Participant
from evalsite.accounts.models import Demo, Project
from evalsite.common.commands import DatabaseCommand
from evalsite.management.commands import serve
from tests.builders import ApiClient, make_campaign, make_testset
from tests.running_site import free_port


@pytest.fixture
def run(db, monkeypatch, settings):
    def start_web_process(*arguments):
        settings.SERVES_DEMO = os.environ["EVALSITE_SERVES_DEMO"] == "True"

    def run(*arguments):
        port = ["--port", str(free_port())] if arguments[0] == "serve" else []
        call_command(*arguments, *port, stdout=(printed := StringIO()))
        return printed.getvalue()

    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(serve, "serve", start_web_process)
    monkeypatch.setattr(DatabaseCommand, "prepare", lambda self: None)
    yield run
    caches["guesses"].clear()


def token_in(printed):
    return re.search(r"/r/(\w+)", printed)[1]


def test_the_link_needs_the_flag_and_a_deleted_demo_stays_deleted(run, client):
    def statuses(token):
        asked = ApiClient(token).get("/api/v1/rate/next/")
        return client.get(f"/r/{token}/").status_code, asked.status_code

    token = token_in(run("serve", "--demo"))
    assert statuses(token) == (200, 200)
    assert "/r/" not in run("serve") and statuses(token) == (404, 401)
    assert statuses(Participant.objects.get(name="Second guest").token) == (200, 200)
    assert token_in(run("serve", "--demo")) == token and statuses(token) == (200, 200)
    assert "has its demo" in run("demo")

    deleting.delete(Project.objects.get())
    assert "`evalsite demo` adds it again" in run("serve", "--demo")
    assert not Project.objects.exists()
    assert "Added" in run("demo")
    fresh = token_in(run("serve", "--demo"))
    assert statuses(fresh) == (200, 200) and statuses(token) == (404, 401)


def test_the_upgrade_knows_an_earlier_demo_and_its_link(project, django_assert_num_queries):
    guest, other = make_campaign(make_testset(project)).participants.all()
    Participant.objects.filter(pk=guest.pk).update(name="Guest")
    migration = import_module("evalsite.accounts.migrations.0004_demo_and_invitations")
    migration.note_demo(apps, SimpleNamespace(connection=connection))
    assert not Demo.objects.exists() and lookups.rater_with(guest.token)

    Project.objects.update(is_demo=True)
    migration.note_demo(apps, SimpleNamespace(connection=connection))
    assert lookups.rater_with(guest.token) is None
    with django_assert_num_queries(2):  # The rater and their campaign.
        assert lookups.rater_with(other.token) == other
