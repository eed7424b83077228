"""Translating a test set through an endpoint."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.llm.chat import Estimate
from mtcore.llm.prompts import DEFAULT_PROMPT, SourceSegment, Wording, term_lines
from mtcore.llm.translating import estimate_translation, provenance, translate
from mtcore.models import Job, TestSet
from mtcore.systems.endpoints.asking import (
    Asking,
    begin,
    check_allowance,
    open_chat,
    permitted_endpoint,
    watch,
)
from mtcore.systems.translating import free_name
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.glossaries.stored import glossary_of
from mtcore.testsets.saving import add_outputs, check_new_names


@dataclass(frozen=True)
class Translating:
    testset: TestSet
    asking: Asking
    name: str = ""
    prompt: str = DEFAULT_PROMPT
    with_document: bool = False

    def estimate(self) -> Estimate:
        """It sends nothing."""
        check_new_names([self._system_name], self.testset, "name")
        return pool.run(_estimate, self, size=self.testset.size)

    def warnings(self) -> list[str]:
        return []

    def start(self, max_requests: int) -> Job:
        check_allowance(self.estimate(), max_requests)
        testset = self.testset
        parameters = {
            "testset": testset.pk,
            "asking": asdict(self.asking),
            "name": self._system_name,
            "prompt": self.prompt,
            "with_document": self.with_document,
        }
        title = f"Translate {testset} with {self.asking.sampling.model}"
        url = testset.get_absolute_url()
        return queue.submit(testset.project, title, "llm-translate", parameters, result_url=url)

    @property
    def _system_name(self) -> str:
        return self.name or self.asking.sampling.model.rpartition("/")[2][:120]


def translate_testset(
    attempt: Attempt,
    testset: int,
    asking: dict[str, Any],
    name: str,
    prompt: str,
    with_document: bool,
) -> None:
    how = Asking.from_json(asking)
    found, chat = begin(attempt, testset, how, "Translating")
    endpoint = permitted_endpoint(found, how)
    wording = Wording(found.source_lang, found.target_lang, prompt, with_document)
    segments = _segments(found)
    result = translate(chat, wording, segments, partial(watch, attempt, found, how))
    if (lost := result.flags.get("unanswered")) and attempt.job.attempt == 1:
        raise InputError(
            f"{len(lost):,} of {found.size:,} segments got no answer. "
            f"{result.causes['unanswered']} Retry asks only for these, and saves the translation "
            "with a gap for each that fails again."
        )
    print(chat.usage.in_words(), *result.warnings("segment"), sep="\n")
    record = provenance(chat, wording, segments, result) | {"endpoint": endpoint.name}
    texts = Texts([], outputs={free_name(name, found): result.texts})
    add_outputs(found, texts, record, confirm=attempt.proceed)


def _estimate(work: Translating) -> Estimate:
    testset = work.testset
    wording = Wording(testset.source_lang, testset.target_lang, work.prompt, work.with_document)
    return estimate_translation(open_chat(testset, work.asking), wording, _segments(testset))


def _segments(testset: TestSet) -> list[SourceSegment]:
    """Notes that are kept from raters are kept from the model too."""
    glossary, shows_notes = glossary_of(testset), bool(testset.notes_shown_since)
    return [
        SourceSegment(source, document, note if shows_notes else "", term_lines(glossary, source))
        for source, document, note in testset.segments.values_list("source", "document", "note")
    ]
