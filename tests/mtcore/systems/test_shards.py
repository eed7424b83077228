"""Each worker here is a forked process that runs one job, as a Celery worker's child does."""

import multiprocessing
import os
import signal

import pytest
from django.db import connections
from django.utils import timezone

from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.models import Job, Shard
from mtcore.nmt.data.lines import TextFile
from mtcore.systems.corpora import shard_work, shards, synthetic
from tests.builders import run_jobs
from tests.mtcore.systems.stand_in import StandIn, make_corpus, make_model
from tests.running_site import wait_for

NEWS = [f"Satz {n}" for n in range(55)]
FIRSTS = NEWS[::10]  # The first line of each shard.
FORK = multiprocessing.get_context("fork")


@pytest.fixture
def corpus(transactional_db, project, monkeypatch):
    monkeypatch.setattr(synthetic, "SMALLEST_SHARD", 10)
    monkeypatch.setattr(shard_work, "open_translator", StandIn.open)
    monkeypatch.setattr(shards, "_WAIT_SECONDS", 0.02)
    news, model = make_corpus(project, "News", NEWS), make_model(project, "sup")
    return synthetic.back_translate("Made", news, model)


@pytest.fixture
def watch(monkeypatch, tmp_path):
    """Has `hook` called with a shard's first line. Returns a reader of who finished which."""
    log, translate = tmp_path / "log", StandIn.translate

    def watch(hook=lambda first: None):
        def watched(self, texts, decoding):
            hook(texts[0])
            with log.open("a") as file:
                file.write(f"{multiprocessing.current_process().name}:{texts[0]}\n")
            return translate(self, texts, decoding)

        monkeypatch.setattr(StandIn, "translate", watched)
        return lambda: [line.split(":") for line in log.read_text().splitlines()]

    return watch


@pytest.fixture
def start():
    started = []

    def start(job, name):
        attempt = Attempt(job.pk, Attempt.claim(job.pk))
        connections.close_all()
        started.append(FORK.Process(target=attempt.execute, name=name))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()


def waiting_helper():
    return wait_for(Job.objects.filter(kind="shards", state="queued").first, "a helper")


def is_worker(name):
    return multiprocessing.current_process().name == name


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - 2 * queue.SILENCE)


def assert_whole(corpus):
    corpus.refresh_from_db()
    assert list(corpus.files) == [(f"sup {text}", text) for text in NEWS]
    assert not (Shard.objects.exists() or shards.work_folder(corpus).exists())
    assert not Job.objects.filter(state="queued").exists()


def test_a_killed_job_redoes_only_the_shard_in_hand(corpus, watch, start):
    finished = watch(lambda first: first == FIRSTS[3] and is_worker("doomed") and die())
    start(corpus.job, "doomed").join(60)
    fall_silent(corpus.job)
    queue.sweep("gpu")
    start(corpus.job, "heir").join(60)
    assert finished() == [["doomed" if n < 3 else "heir", first] for n, first in enumerate(FIRSTS)]
    assert_whole(corpus)


def test_two_workers_share_the_shards(corpus, watch, start):
    abreast = FORK.Barrier(2, timeout=60)
    finished = watch(lambda first: abreast.wait())
    for worker in (start(corpus.job, "leader"), start(waiting_helper(), "helper")):
        worker.join(60)
    workers, firsts = zip(*finished(), strict=True)
    assert sorted(firsts) == FIRSTS and workers.count("helper") == 3
    assert_whole(corpus)


def test_a_dead_helpers_shard_is_taken_over(corpus, watch, start):
    go_on = FORK.Event()
    finished = watch(lambda first: die() if is_worker("helper") else go_on.wait(60))
    leader = start(corpus.job, "leader")
    start(helper := waiting_helper(), "helper").join(60)
    go_on.set()
    wait_for(lambda: Shard.objects.count() == 1, "the other shards")
    fall_silent(helper)
    leader.join(60)
    assert [first for _, first in finished()] == [FIRSTS[0], *FIRSTS[2:], FIRSTS[1]]
    assert_whole(corpus)


def test_cancelling_stops_the_helpers_and_resuming_keeps_the_work(corpus, watch):
    finished = watch(lambda first: first == FIRSTS[1] and queue.cancel(corpus.job))
    run_jobs()
    assert len(finished()) == 2 and {job.state for job in Job.objects.all()} == {"cancelled"}
    queue.retry(corpus.job)
    run_jobs()
    assert [first for _, first in finished()] == FIRSTS
    assert_whole(corpus)


def test_a_helper_gives_way_to_other_work(corpus, project, watch):
    def let_help(first):
        if first == FIRSTS[0]:
            helper = waiting_helper()
            other = queue.submit(project, "Train", "train", {})
            Attempt(helper.pk, Attempt.claim(helper.pk)).execute()
            helped.extend(finished())
            other.delete()

    helped, finished = [], watch(let_help)
    run_jobs()
    assert [first for _, first in helped] == [FIRSTS[1]]
    assert_whole(corpus)


def test_the_corpus_is_read_twice_however_many_shards_there_are(corpus, monkeypatch):
    reads, read = [], TextFile.__iter__
    monkeypatch.setattr(TextFile, "__iter__", lambda file: reads.append(str(file)) or read(file))
    run_jobs()
    assert reads.count("News") == 2
