"""The job that derives a corpus from others. Each kind is a stream of sentences with origins."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import compress, islice

import numpy as np

from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.models import Corpus
from mtcore.nmt.data import selection
from mtcore.nmt.data.origins import Origin, Sentence, tagged, write_sentences
from mtcore.nmt.folder import replacing
from mtcore.nmt.settings import Decoding
from mtcore.systems.corpora.overlaps import check_overlaps
from mtcore.systems.corpora.shard_work import ShardWork
from mtcore.systems.corpora.shards import Shards, work_folder

Made = tuple[list[Origin], Iterator[Sentence]]

_TELL_EVERY = 50_000


def derive_corpus(attempt: Attempt, corpus: int) -> None:
    found = Corpus.objects.get(pk=corpus)
    if not found.is_ready:
        work_folder(found).mkdir(parents=True, exist_ok=True)
        inputs = [Corpus.objects.get(pk=pk) for pk in found.derivation["inputs"]]
        _store(attempt, found, _KINDS[found.derivation["kind"]](attempt, found, *inputs))
    shutil.rmtree(work_folder(found), ignore_errors=True)
    attempt.report(0.99, "Looking for the test sets’ segments")
    check_overlaps(found, found.project.testsets.all())


def help_with_shards(attempt: Attempt, corpus: int, leader: int) -> None:
    if found := Corpus.objects.filter(pk=corpus, is_ready=False).first():
        Shards(attempt, found, ShardWork(attempt, found), leader).help()


def _store(attempt: Attempt, corpus: Corpus, made: Made) -> None:
    origins, sentences = made

    def watched() -> Iterator[Sentence]:
        for number, sentence in enumerate(sentences, 1):
            if number % _TELL_EVERY == 0:
                attempt.proceed(step=f"Wrote {number:,} lines")
            yield sentence

    draft = work_folder(corpus) / f"draft-{attempt.job.pk}-{attempt.job.attempt}"
    draft.mkdir(exist_ok=True)
    counts = write_sentences(watched(), draft, corpus.languages)
    if not counts:
        raise InputError("Every translation is empty, or every line is too long for the model.")
    corpus.origin_records = [asdict(replace(x, lines=counts[n])) for n, x in enumerate(origins)]
    corpus.lines = counts.total()
    corpus.is_ready = True
    with attempt.saving():
        for file in list(draft.iterdir()):
            file.replace(corpus.path / file.name)
        corpus.save(update_fields=["origin_records", "outcome", "lines", "is_ready"])


def _translation(attempt: Attempt, corpus: Corpus, text: Corpus) -> Made:
    work = ShardWork(attempt, corpus)
    side = text.files.sides(corpus.derivation["language"])
    texts = (row[0] for row in side)
    results = Shards(attempt, corpus, work, attempt.job.pk).lead(texts, text.lines, "Translating")
    decoding = Decoding(**corpus.derivation["decoding"]).record()
    provenance = work.system.provenance | {"model_key": str(work.model.key), "decoding": decoding}
    corpus.outcome = {"long": 0, "empty": 0, "cut": 0, "copied": 0}

    def sentences() -> Iterator[Sentence]:
        for line, ((real,), result) in enumerate(zip(side, results, strict=True), 1):
            translation, is_cut = result or ("", False)
            if not translation:
                corpus.outcome["empty" if result else "long"] += 1
                continue
            if is_cut:
                corpus.outcome["cut"] += 1
            if translation == real:
                corpus.outcome["copied"] += 1
            yield Sentence((translation, real) if corpus.source_lang else (translation,), 0, line)

    origin = Origin(text.name, text.pk, work.model.name, corpus.languages[0], provenance)
    return [origin], sentences()


def _split(attempt: Attempt, corpus: Corpus, first: Corpus, second: Corpus) -> Made:
    count = round(corpus.derivation["share"] * first.lines)
    choices = selection.random_choices(count, first.lines, corpus.derivation["seed"])
    rows = zip(choices, selection.paired(first.sentences(), second.sentences()), strict=True)
    return first.origins + second.origins, (_chosen(taken, *pair) for taken, pair in rows)


def _selection(attempt: Attempt, corpus: Corpus, first: Corpus, second: Corpus) -> Made:
    _score(attempt, corpus, first, second)
    values = partial(selection.stored_values, corpus.delta_p_path)
    if (share := corpus.derivation["share"]) is None:
        threshold = corpus.derivation["threshold"]
        cut = selection.Cut.at(threshold)
    else:
        cut = selection.Cut.top(round(share * first.lines), values)
        threshold = None if math.isinf(cut.threshold) else cut.threshold

    def sentences() -> Iterator[Sentence]:
        examples = selection.Examples()
        identical = 0
        pairs = selection.paired(first.sentences(), second.sentences())
        rows = zip(selection.each_of(values()), cut.choices(values()), pairs, strict=True)
        for value, is_taken, (one, other) in rows:
            examples.offer(value, is_taken, one, other)
            if other and other.texts == one.texts:
                identical += 1
            yield _chosen(is_taken, one, other)
        corpus.outcome = {
            "threshold": threshold,
            "identical": identical,
            "histogram": selection.histogram(values()),
            "above": examples.side(True),
            "below": examples.side(False),
        }

    return first.origins + second.origins, sentences()


def _chosen(is_taken: bool, first: Sentence, second: Sentence | None) -> Sentence:
    return second._replace(origin=1) if is_taken and second else first


def _score(attempt: Attempt, corpus: Corpus, first: Corpus, second: Corpus) -> None:
    """Writes each line's ΔP, from an earlier selection if there is one."""
    if corpus.delta_p_path.exists():
        return
    same = {f"derivation__{key}": corpus.derivation[key] for key in ("kind", "inputs", "model")}
    with replacing(corpus.delta_p_path) as draft:
        if earlier := corpus.project.corpora.filter(is_ready=True, **same).first():
            attempt.report(0.5, f"Reusing the scores of {earlier}")
            shutil.copyfile(earlier.delta_p_path, draft)
            return
        pairs = selection.paired(first.sentences(), second.sentences())
        rows = ([*one.texts[::-1], other.texts[0] if other else ""] for one, other in pairs)
        shards = Shards(attempt, corpus, ShardWork(attempt, corpus), attempt.job.pk)
        values = shards.lead(rows, first.lines, "Scoring")
        with draft.open("wb") as file:
            while chunk := list(islice(values, _TELL_EVERY)):
                file.write(np.array(chunk, "<f4").tobytes())


def _mix(attempt: Attempt, corpus: Corpus, *inputs: Corpus) -> Made:
    every = [origin for each in inputs for origin in each.origins]
    origins = tagged(every, corpus.derivation["tags"])

    def sentences() -> Iterator[Sentence]:
        for each in inputs:
            places = [origins.index(origin) for origin in each.origins]
            for texts, origin, line in each.sentences(*corpus.languages):
                yield Sentence(texts, places[origin], line)

    return origins, sentences()


def _subset(attempt: Attempt, corpus: Corpus, text: Corpus) -> Made:
    how = corpus.derivation
    choices = selection.random_choices(how["lines"], text.lines, how["seed"])
    origins = [_within(origin, corpus.languages) for origin in text.origins]
    return origins, compress(text.sentences(*corpus.languages), choices)


def _within(origin: Origin, languages: tuple[str, ...]) -> Origin:
    """One side alone has no tag, and the real side of a back-translation is real text."""
    if origin.language not in languages:
        return Origin(origin.corpus, origin.corpus_id)
    return origin if len(languages) == 2 else replace(origin, tag=None)


_KINDS: dict[str, Callable[..., Made]] = {
    "translation": _translation,
    "split": _split,
    "selection": _selection,
    "mix": _mix,
    "subset": _subset,
}
