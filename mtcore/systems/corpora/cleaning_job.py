"""The job that turns a corpus's files into cleaned text."""

import shutil
from dataclasses import asdict
from typing import Any

from mtcore.jobs.attempt import Attempt
from mtcore.models import Corpus
from mtcore.nmt.data.cleaning import clean
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora.overlaps import check_overlaps


def clean_corpus(
    attempt: Attempt, corpus: int, files: list[list[str]], encoding: str, **limits: Any
) -> None:
    """Each of `files` is a place and the user's name for it. `limits` make the `CleaningRules`."""
    found = Corpus.objects.get(pk=corpus)
    if not found.is_ready:
        rules = CleaningRules(**limits)
        attempt.report(0, "Checking the lines")
        given = tuple(TextFile(found.path / place, encoding, name) for place, name in files)
        original = CorpusFiles(given, found.languages)
        result = clean(original, found.path, rules, lambda step: attempt.report(0.1, step))
        made = {"lines": result.kept, "cleaning": asdict(rules) | asdict(result)}
        with attempt.saving():
            Corpus.objects.filter(pk=corpus).update(is_ready=True, **made)
    shutil.rmtree(found.path / "uploads", ignore_errors=True)
    attempt.report(0.8, "Looking for the test sets’ segments")
    check_overlaps(found, found.project.testsets.all())
