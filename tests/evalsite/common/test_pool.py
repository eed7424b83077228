"""The pool's real processes, the cache of their answers, and their scratch files."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from evalsite.common import pool
from evalsite.common.answer_cache import AnswerCache, forget_answers
from evalsite.common.errors import InputError
from evalsite.common.scratch import remove_abandoned, scratch_folder
from tests.evalsite.common import work
from tests.running_site import wait_for


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.USE_PROCESS_POOL = True
    yield tmp_path
    (tmp_path / "go").touch()
    wait(pool._asked.values())  # Unfinished calls would count against the next test's project.


def calls(folder):
    return len((folder / "calls").read_text().splitlines()) if (folder / "calls").exists() else 0


def test_small_work_does_not_queue_behind_large_work(folder):
    for project, name in enumerate("abcd", 1):
        with pytest.raises(pool.Busy):
            pool.ask(work.held, folder, name, project=project, size=pool.LARGE, patience=0)
    assert pool.run(os.getpid, size=1) != os.getpid()
    with pytest.raises(pool.Busy):
        pool.ask(work.held, folder, "a", project=1, size=pool.LARGE, patience=0)


def test_only_a_few_threads_wait_and_equal_questions_share_a_call(folder):
    refused = threading.Semaphore(0)

    def request():
        try:
            pool.ask(work.held, folder, project=1, size=pool.LARGE, patience=120)
        except pool.Busy:
            return refused.release()
        return "answered"

    with ThreadPoolExecutor(8) as server:
        answers = [server.submit(request) for _ in range(8)]
        assert all(refused.acquire(timeout=60) for _ in range(4))
        (folder / "go").touch()
    assert sum(answer.result() == "answered" for answer in answers) == 4
    assert calls(folder) == 1


def test_one_project_cannot_take_all_the_processes_or_waiting_threads(folder):
    refused = threading.Semaphore(0)

    def request(name):
        try:
            pool.ask(work.held, folder, name, project=1, size=pool.LARGE, patience=120)
        except pool.Busy:
            refused.release()

    with ThreadPoolExecutor(8) as server:
        requests = [server.submit(request, name) for name in "abcdefgh"]
        assert all(refused.acquire(timeout=60) for _ in range(4))
        try:
            pool.ask(os.getpid, project=2, size=pool.LARGE, patience=60)
        finally:
            (folder / "go").touch()
    assert all(each.exception() is None for each in requests) and calls(folder) == 2


def test_a_process_that_dies_is_replaced():
    first = pool.run(os.getpid, size=1)
    with pytest.raises(InputError, match="was stopped"):
        pool.run(os._exit, 1, size=1)
    assert len({os.getpid(), first, pool.run(os.getpid, size=1)}) == 3


def test_an_error_keeps_its_message_and_its_field():
    with pytest.raises(InputError, match="Row 3 is empty") as refusal:
        pool.ask(work.refuse, "Row 3 is empty.", project=1, size=1, patience=120)
    assert refusal.value.field == "file"


def test_a_download_starts_before_it_is_whole_and_leaves_no_file(folder, settings):
    chunks = pool.stream(work.chunks, folder, None, size=1)
    first = next(chunks)
    (folder / "go").touch()
    assert first + b"".join(chunks) == b"0" * 100_000 + b"1" * 100_000 + b"2" * 100_000
    assert not list(settings.HOME.glob(".evalsite-*"))


def test_a_download_that_fails_never_looks_complete(folder):
    with pytest.raises(InputError, match="too long"):
        pool.stream(work.chunks, folder, 0, size=1)
    chunks = pool.stream(work.chunks, folder, 2, size=1)
    (folder / "go").touch()
    with pytest.raises(InputError, match="too long"):
        list(chunks)


def test_an_answer_that_nobody_waited_for_is_kept(folder, settings, monkeypatch):
    # Threads stand in for the processes, which have a data folder of their own in a test.
    monkeypatch.setattr(pool._small, "_executor", ThreadPoolExecutor(1))
    answers = AnswerCache(10**6, "test")

    def ask(stamp, patience):
        return answers.computed(work.held, folder, "a", stamp=stamp, size=1, patience=patience)

    with pytest.raises(pool.Busy):
        ask(stamp=1, patience=0)
    (folder / "go").touch()
    wait_for(lambda: all(call.done() for call in pool._asked.values()), "the answer")
    pool.ask(os.getpid, project=1, size=1, patience=60)
    assert (ask(stamp=1, patience=0), calls(folder)) == ("answer a", 1)
    assert (ask(stamp=2, patience=60), calls(folder)) == ("answer a", 2)
    forget_answers(10**6)
    assert (ask(stamp=2, patience=60), calls(folder)) == ("answer a", 3)


def test_a_killed_processes_scratch_folder_is_removed_and_a_living_ones_is_not(tmp_path):
    code = (
        "import os, pathlib, sys; from evalsite.common.scratch import scratch_folder\n"
        "with scratch_folder(pathlib.Path(sys.argv[1])) as folder:\n"
        "    (folder / 'half').touch(); os._exit(1)"
    )
    with scratch_folder(tmp_path) as living:
        subprocess.run([sys.executable, "-c", code, tmp_path])
        assert list(tmp_path.glob("*/half"))
        remove_abandoned(tmp_path)
        assert {entry.with_suffix("") for entry in tmp_path.iterdir()} == {living}
    assert not list(tmp_path.iterdir())
