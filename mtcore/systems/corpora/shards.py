"""Sharing a corpus's work among workers, a shard at a time.

A shard is done when its result's file exists, so nothing finished is lost to a kill. The rows of
`Shard` only say who works on which of the others. The corpus's own job takes shards too, so it
needs no help; a job that helps is always waiting for the next idle worker.
"""

import gzip
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.db.models import F, QuerySet
from django.utils import timezone

from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt, Superseded
from mtcore.models import Corpus, Job, Shard
from mtcore.nmt.folder import replacing

Work = Callable[[list[Any]], list[Any]]  # A result for each item, all of them fit for JSON.

_CHUNK = 1000  # Items between two signs of life.
_WAIT_SECONDS = 0.5


def work_folder(corpus: Corpus) -> Path:
    return corpus.path / "work"


class Shards:
    def __init__(self, attempt: Attempt, corpus: Corpus, work: Work, leader: int) -> None:
        """`leader` is the job that will put the results together."""
        self._attempt, self._corpus, self._work, self._leader = attempt, corpus, work, leader

    def lead(self, items: Iterable[Any], total: int, doing: str) -> Iterator[Any]:
        """Sees every shard done, and then gives the items' results in their order."""
        size = self._corpus.derivation["shard_lines"]
        count = math.ceil(total / size)
        self._split(iter(items), size, count)
        reported = None
        while (done := count - self._corpus.shards.count()) < count:
            if done != reported:
                step = f"{doing}: {done:,} of {count:,} shards done"
                self._attempt.report(0.95 * done / count, step)
                reported = done
            if not self._take_one():
                time.sleep(_WAIT_SECONDS)
        with self._attempt.saving():
            self._helpers().filter(state=Job.State.QUEUED).delete()
        return (result for number in range(count) for result in _read(self._file(number, "out")))

    def help(self) -> None:
        """Takes shards until none is free, or another job waits for this worker."""
        waiting = Job.objects.filter(queue=self._attempt.job.queue, state=Job.State.QUEUED)
        while self._take_one():
            self._attempt.report(0, "Finished a shard")
            if waiting.exclude(kind="shards").exists():
                return

    def _split(self, items: Iterator[Any], size: int, count: int) -> None:
        """One pass gives each shard a file of its own, so that none has to read the corpus."""
        work_folder(self._corpus).mkdir(parents=True, exist_ok=True)
        undone = [n for n in range(count) if not self._file(n, "out").exists()]
        missing = {n for n in undone if not self._file(n, "in").exists()}
        if missing:
            self._attempt.report(0, "Splitting the text into shards")
        for number in range(max(missing, default=-1) + 1):
            self._check_wanted()
            shard = list(islice(items, size))
            if number in missing:
                _write(self._file(number, "in"), shard)
        with self._attempt.saving():
            rows = [Shard(corpus=self._corpus, number=number) for number in undone]
            Shard.objects.bulk_create(rows, ignore_conflicts=True)

    def _take_one(self) -> bool:
        self._check_wanted()
        if not (shard := self._claim()):
            return False
        if not self._file(shard.number, "out").exists():
            items = _read(self._file(shard.number, "in"))
            results = []
            for start in range(0, len(items), _CHUNK):
                self._check_wanted()
                results += self._work(items[start : start + _CHUNK])
            _write(self._file(shard.number, "out"), results)
        shard.delete()
        return True

    def _claim(self) -> Shard | None:
        held = self._corpus.shards.filter(
            job__state=Job.State.RUNNING,
            job__attempt=F("attempt"),
            job__heartbeat__gte=timezone.now() - queue.SILENCE,
        )
        free = self._corpus.shards.exclude(pk__in=held.values("pk")).order_by("number")
        job = self._attempt.job
        with self._attempt.saving():
            # PostgreSQL would let two workers see the same shard as free.
            list(Corpus.objects.select_for_update().filter(pk=self._corpus.pk).values("pk"))
            if shard := free.first():
                Shard.objects.filter(pk=shard.pk).update(job=job, attempt=job.attempt)
                if free.exists():
                    self._invite()
        return shard

    def _invite(self) -> None:
        helpers = self._helpers()
        # A worker on which helping fails, say for lack of memory, would fail again and again.
        failures = helpers.filter(state=Job.State.FAILED).count()
        if failures < queue.MOST_CRASHES and not helpers.filter(state=Job.State.QUEUED).exists():
            corpus = self._corpus
            given = {"corpus": corpus.pk, "leader": self._leader}
            url = corpus.get_absolute_url()
            queue.submit(corpus.project, f"Shards of {corpus}", "shards", given, result_url=url)

    def _helpers(self) -> QuerySet[Job]:
        return self._corpus.project.jobs.filter(kind="shards", parameters__corpus=self._corpus.pk)

    def _check_wanted(self) -> None:
        self._attempt.proceed()
        if not Job.objects.filter(pk=self._leader, state__in=Job.ACTIVE).exists():
            queue.cancel(self._attempt.job)
            raise Superseded

    def _file(self, number: int, kind: str) -> Path:
        return work_folder(self._corpus) / f"{number}.{kind}.json.gz"


def _read(path: Path) -> list[Any]:
    return json.loads(gzip.decompress(path.read_bytes()))


def _write(path: Path, items: list[Any]) -> None:
    # Under a name of its own: a worker that was given up for dead may be writing the same shard.
    with replacing(own := path.with_name(uuid4().hex)) as draft:
        draft.write_bytes(gzip.compress(json.dumps(items).encode(), 1))
    own.replace(path)
