import os

from django.db import OperationalError, connection

from evalsite.common.presence import present
from mtcore.jobs.worker import describe_device
from tests.builders import make_testset


def test_health_lists_the_workers_that_are_alive_but_not_where(db, client):
    with present("gpu", "Card with 80 GB"), present("web"):
        health = client.get("/healthz").json()
    assert health["database"] == {"engine": connection.vendor, "ok": True}
    assert health["workers"] == [{"queue": "gpu", "device": "Card with 80 GB"}]
    assert client.get("/healthz").json()["workers"] == []


def test_health_fails_with_the_database(db, client):
    def fail(*arguments):
        raise OperationalError

    with connection.execute_wrapper(fail):
        assert client.get("/healthz").status_code == 503


def test_the_administrators_page_shows_what_is_missing(project, editor, researcher, monkeypatch):
    make_testset(project)
    assert editor.get("/site/").status_code == 403
    researcher.is_superuser = True
    researcher.save()
    with present("gpu", "Card with 80 GB"):
        page = editor.get("/site/").text
    assert connection.display_name in page and "Card with 80 GB" in page
    assert "evalsite worker --queue cpu" in page and "broker does not answer" not in page
    monkeypatch.setattr("mtcore.jobs.broker.brief_connection", None)
    assert "broker does not answer" in editor.get("/site/").text


def test_a_gpu_worker_names_the_cards_that_it_may_use(tmp_path, monkeypatch):
    stand_in = tmp_path / "nvidia-smi"
    stand_in.write_text('#!/bin/sh\necho "Card $3, 100 MiB"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert describe_device("gpu") == "Card --id=1 with 100 MiB"
    assert describe_device("cpu").startswith("CPU")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert describe_device("gpu").startswith("CPU")
