"""Error span annotation (Kocmi et al. 2024): mark the errors, then give a score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import Answer, one_for_each
from campaigns.protocols.marking import Marking, MarkingOptions
from campaigns.protocols.own_marks import marks_in
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from campaigns.protocols.spans import as_column, checked_spans
from evalsite.common.errors import InputError

_SEVERITIES = ("minor", "major")


@dataclass(frozen=True)
class _Options(MarkingOptions):
    def __post_init__(self) -> None:
        if any(mark.casefold() == "missing" for mark in self.marks):
            raise InputError("“Missing” is always offered. List only the other marks.", "marks")


class ErrorSpanAnnotation(Marking):
    key = "esa"
    name = "Error span annotation"
    summary = "ESA: mark minor and major errors, then give a score. Quick, and needs no training."
    order = 60
    question = _("Mark the errors, then score the translation.")
    instructions = _(
        "Mark each error in the translation. It is major if it changes the meaning or makes the "
        "text hard to understand. It is minor if grammar, style or wording could be better. If "
        "something was left out, mark “Missing”. The rough place of an error is enough.\n\n"
        "Then score the whole translation, with the errors that you found in mind."
    )
    scale = Scale(
        0,
        100,
        {0: _("No meaning kept"), 33: _("Some meaning"), 66: _("Most meaning"), 100: _("Perfect")},
    )
    screen = "esa"
    keys = "campaigns/rating/screens/esa_keys.html"
    answer_keys = ("scores", "spans")
    rates_adequacy = True
    own_sections = ("marked_errors",)
    seconds_per_word = 0.6
    options = _Options

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return super().options_for_rater(options) | {"severities": _SEVERITIES}

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        answers = super().read_answers(data, texts, settings)
        if data.get("spans") is None:  # Not the same as finding no errors.
            return [answer | {"spans": None} for answer in answers]
        marked = one_for_each(texts, data, "spans", "list of errors")
        marks = marks_in(settings.options)
        return [
            answer | {"spans": checked_spans(spans, {"target": text}, _SEVERITIES, (), marks)}
            for answer, spans, text in zip(answers, marked, texts, strict=True)
        ]

    def write_answers(self, answers: list[Answer]) -> dict[str, Any]:
        spans = [answer["spans"] for answer in answers]
        return super().write_answers(answers) | ({} if None in spans else {"spans": spans})

    def observe(self, answer: Answer, settings: ScreenSettings) -> Iterator[dict[str, Any]]:
        spans = answer["spans"]
        yield {"score": answer["score"], "spans": "" if spans is None else as_column(spans)}


PROTOCOL = ErrorSpanAnnotation()
