import json
import os
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Sum

from campaigns import deleting
from campaigns.models import Judgement, Participant
from evalsite.common.presence import present
from evalsite.common.scratch import scratch_folder
from evalsite.operations import backups
from evalsite.operations.tables import sqlite_file
from tests.builders import ApiClient, give_picture, make_campaign, make_testset, rate
from tests.killing import die, is_killed
from tests.media_files import picture
from tests.running_site import wait_for


@pytest.fixture
def campaign(transactional_db, project):
    person = project.people.create(name="Linguist", languages=["en", "de"])
    campaign = make_campaign(make_testset(project, 200), raters=1, people=[person.pk])
    rate(campaign.participants.first(), score=len, most=5)
    return campaign


@pytest.fixture
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    (settings.MEDIA_ROOT / "models").mkdir(parents=True)
    (settings.MEDIA_ROOT / "models" / "wëights").write_bytes(b"\0\1")
    return settings.MEDIA_ROOT


@pytest.fixture
def backup(campaign, files, tmp_path):
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def run(*arguments):
    call_command(*map(str, arguments), stdout=(printed := StringIO()))
    return printed.getvalue()


def all_rows():
    models = apps.get_models(include_auto_created=True)
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def repack(backup, change):
    with ZipFile(backup) as archive:
        archive.extractall(folder := backup.with_suffix(""))
    change(folder)
    with ZipFile(backup, "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))


def test_restoring_brings_back_every_row_and_file(campaign, backup, files, project):
    before, token = all_rows(), campaign.participants.first().token
    deleting.delete(project)
    (files / "models" / "wëights").rename(files / "newer")
    assert run("restore", backup) == "Restored 1 project, 1 campaign, 5 ratings.\n"
    assert all_rows() == before
    stored = {str(f.relative_to(files)): f.read_bytes() for f in files.rglob("*") if f.is_file()}
    assert stored == {"models/wëights": b"\0\1"}
    assert len(rate(Participant.objects.get(token=token), most=2)) == 2
    assert backup.stat().st_mode & 0o077 == 0


def test_a_rater_gets_a_picture_again_after_a_restore(transactional_db, project, files, tmp_path):
    give_picture(testset := make_testset(project))
    client = ApiClient(make_campaign(testset).participants.first().token)
    (file,) = client.get("/api/v1/rate/next/").json()["media"]
    run("backup", tmp_path / "site.zip")
    deleting.delete(testset)
    assert not list(files.glob("media/*"))
    run("restore", tmp_path / "site.zip", "--yes")
    assert client.get(file["url"]).content == picture()


def test_a_backup_is_of_one_moment_while_raters_work(campaign, tmp_path):
    def work(rater):
        while not finished and rate(rater, most=1):
            pass
        connection.close()

    finished = False
    with ThreadPoolExecutor() as pool:
        working = [pool.submit(work, rater) for rater in campaign.participants.all()]
        wait_for(lambda: Judgement.objects.count() > 10, "ratings")
        run("backup", tmp_path / "site.zip")
        finished = True
    assert not any(each.exception() for each in working)
    at_the_end = Judgement.objects.count()
    run("restore", tmp_path / "site.zip", "--yes")
    total = Participant.objects.aggregate(done=Sum("done"))["done"]
    assert 10 < total < at_the_end
    assert total == Judgement.objects.count() == campaign.assignments.filter(revision=1).count()


def test_restoring_asks_before_it_replaces_ratings(campaign, backup, monkeypatch):
    rate(campaign.participants.first(), most=2)
    with pytest.raises(CommandError, match=r"holds 1 project, 1 campaign, 7 ratings.*--yes"):
        run("restore", backup)
    with present("web"), pytest.raises(CommandError, match="Stop the site"):
        run("restore", backup, "--yes")
    monkeypatch.setattr("sys.stdin", typed := StringIO("no\nyes\n"))
    typed.isatty = lambda: True
    with pytest.raises(CommandError, match="Nothing was changed"):
        run("restore", backup)
    assert Judgement.objects.count() == 7
    run("restore", backup)
    assert Judgement.objects.count() == 5


def test_a_backup_with_an_older_schema_is_migrated(backup):
    def make_older(folder):
        with sqlite_file(folder / "database.sqlite3", DEFAULT_DB_ALIAS) as database:
            call_command("migrate", "axes", "0005", verbosity=0)
            assert "axes_accessfailurelog" not in database.introspection.table_names()

    repack(backup, make_older)
    run("restore", backup, "--yes")
    executor = MigrationExecutor(connection)
    assert not executor.migration_plan(executor.loader.graph.leaf_nodes())
    assert apps.get_model("axes", "AccessFailureLog").objects.count() == 0
    assert Judgement.objects.count() == 5


def test_a_backup_that_cannot_be_used_changes_nothing(backup, files):
    def later_schema(folder):
        with sqlite_file(folder / "database.sqlite3", "later") as database:
            database.cursor().execute("UPDATE django_migrations SET name = '9999' WHERE id = 1")

    def later_format(folder):
        (folder / "manifest.json").write_text(json.dumps({"format": 2}))

    whole, before = backup.read_bytes(), all_rows()
    for spoil, message in [
        (lambda: backup.write_bytes(whole[:-200]), "cut short"),
        (lambda: backup.write_bytes(whole[:2000] + bytes(50) + whole[2050:]), "Cannot read"),
        (lambda: repack(backup, later_schema), "later release"),
        (lambda: repack(backup, later_format), "later release"),
        (backup.unlink, "No such file"),
    ]:
        backup.write_bytes(whole)
        spoil()
        with pytest.raises(CommandError, match=message):
            run("restore", backup, "--yes")
    assert all_rows() == before and (files / "models" / "wëights").exists()


def test_a_backup_overwrites_only_a_backup_and_only_when_whole(backup, files, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    (notes := backup.with_name("notes.txt")).write_text("mine")
    for path, message in [(notes, "not a backup"), (files / "b.zip", "among the files")]:
        with pytest.raises(CommandError, match=message):
            run("backup", path)
    older = backup.read_bytes()
    monkeypatch.setattr(ZipFile, "write", full_disk)
    with pytest.raises(CommandError, match="No space left"):
        run("backup", backup)
    assert backup.read_bytes() == older and not list(Path(backup.parent).glob(".evalsite-*"))


def unfinished(settings, target):
    folders = (settings.HOME, settings.MEDIA_ROOT, target)
    return [entry for folder in folders for entry in folder.glob("*.evalsite-*")]


@pytest.mark.parametrize("lacking", [None, "room", "nameless files"])
def test_a_killed_backup_leaves_no_copy(backup, settings, monkeypatch, lacking):
    def killed_while_packing():
        ZipFile.close = die
        run("backup", backup)

    if lacking == "room":
        monkeypatch.setattr(backups, "_database_bytes", lambda: 2**60)
    elif lacking:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    older = backup.read_bytes()
    backup.write_bytes(b"")  # An older backup would be opened, and closed, before the packing.
    assert is_killed(killed_while_packing)
    assert unfinished(settings, backup.parent) and not backup.read_bytes()
    if hasattr(os, "O_TMPFILE") and not lacking:
        assert {entry.name for entry in backup.parent.iterdir()} == {"files", "site.zip"}

    run("token", "researcher")
    assert not unfinished(settings, backup.parent)
    backup.write_bytes(older)
    run("backup", backup)
    assert backup.read_bytes() != older and backup.stat().st_mode & 0o077 == 0
    assert run("restore", backup, "--yes").endswith("5 ratings.\n")


def test_a_backup_leaves_out_files_that_are_still_being_written(backup, files):
    with scratch_folder(files / "models") as folder:
        (folder / "half").touch()
        run("backup", backup)
    with ZipFile(backup) as archive:
        assert [name for name in archive.namelist() if "/" in name] == ["files/models/wëights"]


def test_version_1s_leftovers_go_and_the_users_folders_stay(backup, files, settings):
    for parent in (settings.HOME, files, backup.parent):
        (parent / ".evalsite-k3_x9q1z").mkdir()
        (parent / ".evalsite-k3_x9q1z" / "database.sqlite3").touch()
    (own := backup.with_name(".evalsite-research")).mkdir()
    run("backup", backup)
    assert unfinished(settings, backup.parent) == [own]


def test_a_site_whose_restore_was_killed_does_not_start_until_it_is_restored(
    backup, files, settings
):
    def killed_after_the_database():
        backups._replace_files = die
        run("restore", backup, "--yes")

    (files / "newer").touch()
    assert is_killed(killed_after_the_database)
    for command in (["token", "researcher"], ["backup", backup]):
        with pytest.raises(CommandError, match="restore was cut short"):
            run(*command)
    assert not unfinished(settings, backup.parent)
    run("restore", backup, "--yes")
    assert run("token", "researcher") and not (files / "newer").exists()
