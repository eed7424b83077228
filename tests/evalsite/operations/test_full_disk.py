"""benchmarks/full_disk.py does the same on a disk that really is full."""

import errno
from contextlib import contextmanager

from django.db import connection

from campaigns.models import Judgement
from mtcore.jobs.worker import run_job
from mtcore.models import Job
from tests.builders import ApiClient, make_campaign, make_testset


@contextmanager
def no_room():
    """Makes the database fail with the error that it gives for a full disk."""
    if connection.vendor == "sqlite":
        fill = ["VACUUM", "PRAGMA max_page_count = 1"]
        free = ["PRAGMA max_page_count = 1000000000"]
    else:
        fill = [
            "CREATE FUNCTION no_room() RETURNS trigger AS 'BEGIN RAISE disk_full; END'"
            " LANGUAGE plpgsql",
            "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON campaigns_judgement"
            " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION no_room()",
        ]
        free = ["DROP FUNCTION no_room CASCADE"]
    with connection.cursor() as cursor:
        list(map(cursor.execute, fill))
        try:
            yield
        finally:
            list(map(cursor.execute, free))


def test_a_rating_that_finds_no_room_is_not_called_saved(transactional_db, project):
    rater = make_campaign(make_testset(project)).participants.first()
    api = ApiClient(rater.token)
    path = f"/api/v1/rate/{api.get('/api/v1/rate/next/').json()['assignment']}/"
    body = {"key": "k", "scores": [50], "comment": "long " * 999}
    with no_room():
        reply = api.post(path, body)
    assert reply.status_code == 503 and "disk is full" in reply.json()["detail"]
    assert not Judgement.objects.exists()
    assert api.post(path, body).status_code == 201
    assert api.get("/api/v1/rate/progress/").json()["done"] == 1


def full(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_page_says_that_the_disk_is_full(editor, monkeypatch):
    monkeypatch.setattr("evalsite.accounts.projects.create_project", full)
    reply = editor.post("/", {"name": "New"})
    assert reply.status_code == 503 and "disk is full" in reply.text


def test_a_job_that_finds_no_room_fails_with_the_reason(transactional_db, project, monkeypatch):
    make_testset(project)
    monkeypatch.setattr("pathlib.Path.open", full)
    run_job(Job.objects.get().pk)
    assert "No space left" in Job.objects.get(state="failed").error
