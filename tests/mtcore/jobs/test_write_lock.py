"""Jobs prepare their rows before they open a transaction, so that raters need not wait."""

import numpy as np
import pytest
from django.db import connection

from mtcore.jobs import queue
from mtcore.metrics.style import tagging
from mtcore.models import Job
from mtcore.nmt.settings import Decoding
from mtcore.scoring import job as scoring_job
from mtcore.scoring.scores import request_metrics
from mtcore.systems import translating_jobs
from mtcore.systems.translating import request_translation
from mtcore.testsets import saving
from tests.builders import make_testset, run_jobs
from tests.mtcore.systems.stand_in import StandIn, make_model


@pytest.fixture
def in_transaction(monkeypatch, db):
    """Watches a function. For each call, the list says whether a transaction was open."""

    def watch(module, name):
        function, calls, own = getattr(module, name), [], len(connection.atomic_blocks)

        def watched(*arguments, **options):
            calls.append(len(connection.atomic_blocks) > own)
            return function(*arguments, **options)

        monkeypatch.setattr(module, name, watched)
        return calls

    return watch


@pytest.fixture
def testset(project):
    testset = make_testset(project, references={})
    assert not Job.objects.exists()
    return testset


def test_statistics_are_packed_outside_a_transaction(testset, in_transaction):
    calls = in_transaction(np, "savez_compressed")
    request_metrics(testset, ["mtld"])
    run_jobs()
    assert calls == [False, False] and Job.objects.get().state == "done"


def test_tags_are_gathered_outside_a_transaction(testset, in_transaction, monkeypatch):
    monkeypatch.setattr(tagging, "_tag", lambda _, texts: [(text, "X", "x") for text in texts])
    calls = in_transaction(scoring_job, "pipeline_version")
    request_metrics(testset, ["pos-ter-source", "ttr"])
    run_jobs()
    assert calls and not any(calls)
    assert testset.taggings.count() == 3
    assert testset.taggings.get(output=None).rows[5] == ["source sentence 6", "X", "x"]


@pytest.fixture
def translation(testset, monkeypatch):
    monkeypatch.setattr(translating_jobs, "open_translator", StandIn.open)
    model = make_model(testset.project, "Mine")
    testset.source_lang, testset.target_lang = model.languages
    testset.save()
    return request_translation(model, testset, Decoding())


def test_a_translation_is_encoded_outside_a_transaction(testset, translation, in_transaction):
    calls = in_transaction(saving, "encoded")
    run_jobs()
    assert calls == [False] and testset.outputs.get(system__name="Mine").coverage == 6


def test_a_translation_that_is_cancelled_while_written_is_not_shown(
    testset, translation, monkeypatch
):
    def cancelling(*arguments):
        write(*arguments)
        queue.cancel(translation)

    write = saving._write_outputs
    monkeypatch.setattr(saving, "_write_outputs", cancelling)
    run_jobs()
    assert Job.objects.get().state == "cancelled"
    assert [str(output) for output in testset.outputs.all()] == ["alpha", "beta"]
