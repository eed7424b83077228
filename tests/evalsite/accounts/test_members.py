"""Roles and invitations, through the Members page and the administrator's."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from threading import Barrier
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.cache import caches
from django.db import connection
from django.test import Client

from evalsite.accounts import projects
from evalsite.accounts.models import User
from evalsite.common.errors import InputError


@pytest.fixture(autouse=True)
def forget_guesses():
    yield
    caches["guesses"].clear()


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def add(project, name, role):
    return project.memberships.create(user=User.objects.create_user(name), role=role)


def invite(client, project, role="editor"):
    assert client.post(f"/projects/{project.pk}/members/", {"role": role}).status_code == 302
    return project.invitations.latest("pk")


def works(invitation):
    return Client().get(invitation.get_absolute_url()).status_code == 200


def change(client, member, role):
    return client.post(f"/members/{member.pk}/", {"role": role}, follow=True)


def administer(user, action):
    administrator, _ = User.objects.get_or_create(username="administrator", is_superuser=True)
    address = f"/site/researchers/{user.pk}/"
    return signed_in(administrator).post(address, {"action": action}, follow=True)


def lower(editor, member, how):
    if how == "disable":
        administer(member.user, "disable")
        administer(member.user, "enable")
    else:
        assert "could have copied have ended" in change(editor, member, how).text


@pytest.mark.parametrize("how", ["none", "viewer", "coordinator", "disable"])
def test_an_editor_who_leaves_cannot_come_back_by_any_link_they_saw(project, editor, how):
    leaver = add(project, "leaver", "editor")
    theirs = signed_in(leaver.user)
    seen = [invite(theirs, project), invite(editor, project), projects.invite(project, "editor")]
    other = projects.create_project(project.memberships.first().user, "Other")
    elsewhere = invite(editor, other)
    lower(editor, leaver, how)
    for invitation in seen:
        assert signed_in(leaver.user).post(invitation.get_absolute_url()).status_code == 404
        assert invitation.key not in editor.get(f"/projects/{project.pk}/members/").text
    assert works(elsewhere) and works(invite(editor, project))


@pytest.mark.parametrize("how", ["none", "coordinator", "disable"])
def test_a_viewer_who_leaves_ends_only_invitations_whose_maker_is_unknown(project, editor, how):
    viewer = add(project, "viewer", "viewer")
    known, unknown = invite(editor, project), projects.invite(project, "editor")
    lower(editor, viewer, how)
    assert works(known) and not works(unknown)


def test_a_promotion_ends_no_invitation(project, editor):
    member, invitation = add(project, "new", "coordinator"), projects.invite(project, "viewer")
    assert "role is now editor" in change(editor, member, "editor").text
    assert project.memberships.filter(role="editor").count() == 2 and works(invitation)


def test_the_upgrade_ends_only_invitations_that_a_disabled_editor_saw(project, researcher):
    other = projects.create_project(researcher, "Other")
    User.objects.filter(pk=add(other, "gone", "editor").user_id).update(is_active=False)
    kept, ended = projects.invite(project, "viewer"), projects.invite(other, "editor")
    migration = import_module("evalsite.accounts.migrations.0004_demo_and_invitations")
    migration.end_invitations_of_disabled_editors(apps, SimpleNamespace(connection=connection))
    assert works(kept) and not works(ended)


def test_a_link_that_ends_while_its_page_is_open_lets_nobody_in(project, editor):
    invitation = invite(editor, project)
    projects.withdraw(invitation)
    with pytest.raises(InputError, match="used or withdrawn"):
        projects.accept(invitation, User.objects.create_user("late"))


def test_withdrawing_says_who_accepted_meanwhile(project, editor):
    used, unused = invite(editor, project, "coordinator"), invite(editor, project)
    signed_in(User.objects.create_user("quick")).post(used.get_absolute_url())
    page = editor.post(f"/invitations/{used.pk}/withdraw/", follow=True)
    assert page.status_code == 200 and "quick has accepted this invitation meanwhile" in page.text
    assert project.memberships.get(user__username="quick").role == "coordinator"
    for _ in range(2):
        assert (
            "is withdrawn" in editor.post(f"/invitations/{unused.pk}/withdraw/", follow=True).text
        )
    assert not works(used) and not works(unused)


@pytest.mark.parametrize(
    ("had", "offered", "has"),
    [("coordinator", "viewer", "viewer"), ("editor", "coordinator", "editor")],
)
def test_a_member_takes_an_invitations_role_unless_an_editor(project, editor, had, offered, has):
    member = add(project, "member", had)
    invitation = invite(editor, project, offered)
    signed_in(member.user).post(invitation.get_absolute_url())
    assert project.memberships.get(pk=member.pk).role == has
    assert works(invitation) == (had == "editor")


@pytest.mark.parametrize("role", ["none", "viewer", "coordinator"])
def test_a_disabled_editor_does_not_count_as_another(project, editor, role):
    own, other = project.memberships.get(), add(project, "other", "editor")
    assert "only editor" not in administer(other.user, "disable").text
    assert "A project needs an editor" in change(editor, own, role).text
    administer(other.user, "enable")
    assert change(editor, own, role).status_code == 200
    assert project.memberships.get(role="editor") == other
    assert "only editor of 1 project," in administer(other.user, "disable").text


def test_two_editors_cannot_remove_each_other_at_once(transactional_db, project):
    members, together = [project.memberships.get(), add(project, "other", "editor")], Barrier(2)

    def remove(client, member):
        together.wait()
        try:
            client.post(f"/members/{member.pk}/", {"role": "none"})
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(remove, [signed_in(member.user) for member in members], members[::-1]))
    assert project.memberships.get().role == "editor"
