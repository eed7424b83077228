"""Finding test sets' segments in corpora, whichever of the two came first."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from evalsite.common.languages import base_language
from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.models import Corpus, Job, TestSet
from mtcore.nmt.data.corpus import overlap_warning, overlaps


def request_overlaps(testset: TestSet, **signal: object) -> None:
    """Queue a search, if a ready corpus lacks one. Any other makes its own when it is ready."""
    project = testset.project
    corpora = project.corpora.filter(is_ready=True)
    if not any(_is_unchecked(corpus, testset) for corpus in corpora):
        return
    given = {"testset": testset.pk}
    if not project.jobs.filter(kind="find-overlaps", parameters=given, state=Job.State.QUEUED):
        title, url = f"Look for {testset} in the corpora", testset.get_absolute_url()
        queue.submit(project, title, "find-overlaps", given, result_url=url)


def find_overlaps(attempt: Attempt, testset: int) -> None:
    corpora = list(attempt.job.project.corpora.filter(is_ready=True))
    for done, corpus in enumerate(corpora):
        attempt.report(done / len(corpora), f"Reading {corpus}")
        if Corpus.objects.filter(pk=corpus.pk).exists():
            check_overlaps(corpus, TestSet.objects.filter(pk=testset))


def check_overlaps(corpus: Corpus, testsets: Iterable[TestSet]) -> None:
    """Look for the test sets that were not looked for yet. It reads the whole corpus."""
    tests = {str(t.pk): _texts(corpus, t) for t in testsets if _is_unchecked(corpus, t)}
    if not tests:
        return
    corpus.overlaps |= overlaps(corpus.files, tests)
    with transaction.atomic():  # Another job may have looked for other test sets meanwhile.
        row = Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk)
        stored = row.values_list("overlaps", flat=True).first() or {}
        row.update(overlaps=stored | corpus.overlaps)


def _is_unchecked(corpus: Corpus, testset: TestSet) -> bool:
    if str(testset.pk) in corpus.overlaps:
        return False
    if _is_in(corpus, testset.source_lang):
        return True
    references = testset.outputs.filter(is_reference=True)
    return _is_in(corpus, testset.target_lang) and references.exists()


def _texts(corpus: Corpus, testset: TestSet) -> list[str]:
    if _is_in(corpus, testset.source_lang):
        return list(testset.segments.values_list("source", flat=True))
    reference = testset.outputs.filter(is_reference=True).first()
    return [text or "" for text in reference.texts] if reference else []


def _is_in(corpus: Corpus, language: str) -> bool:
    return base_language(language) in map(base_language, corpus.languages)


def warnings_of(corpus: Corpus) -> list[str]:
    testsets = list(corpus.project.testsets.all())
    return corpus.cleaning.get("warnings", []) + overlap_warnings([corpus], testsets)


def overlap_warnings(corpora: Iterable[Corpus], testsets: Sequence[TestSet]) -> list[str]:
    return [
        overlap_warning(count, testset.name, corpus.name)
        for corpus in corpora
        for testset in testsets
        if (count := corpus.overlaps.get(str(testset.pk)))
    ]
