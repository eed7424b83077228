"""Multidimensional Quality Metrics as WMT uses them (Freitag et al. 2021)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext

from campaigns.locale import gettext_noop as _
from campaigns.protocols import typology
from campaigns.protocols.base import Answer, one_for_each
from campaigns.protocols.declaring import listed, setting
from campaigns.protocols.marking import Marking, MarkingOptions
from campaigns.protocols.own_marks import marks_in
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from campaigns.protocols.spans import as_column, checked_spans
from campaigns.protocols.typology import TYPOLOGY, WEIGHTS, levels
from evalsite.common.errors import InputError

_MOST_CATEGORIES = 100
_LONGEST_NAME = 120


def _read_categories(given: Any) -> list[str]:
    lines = listed(given, "typology") or TYPOLOGY
    if len(lines) > _MOST_CATEGORIES:
        raise InputError(f"A typology has at most {_MOST_CATEGORIES} categories.", "typology")
    names: dict[tuple[str, ...], str] = {}
    for line in lines:
        if not isinstance(line, str) or not levels(line) or len(line) > _LONGEST_NAME:
            raise InputError(f"A category is a name of 1 to {_LONGEST_NAME} letters.", "typology")
        name = "/".join(" ".join(part.split()) for part in line.split("/") if part.strip())
        if levels(name) in names:
            raise InputError(f"“{name}” is listed twice.", "typology")
        names[levels(name)] = name
    return list(names.values())


def _read_weights(given: Any) -> dict[str, float]:
    if given and not isinstance(given, str | Mapping):
        raise InputError('Give weights like {"Major": 5, "Minor": 1}.', "weights")
    return typology.parse_weights(given or "") or dict(WEIGHTS)


def _write_weights(weights: typology.Weights) -> str:
    """The usual rules first. PostgreSQL does not keep the order in which they were stored."""
    rules = [rule for rule in WEIGHTS if rule in weights] + sorted(weights.keys() - WEIGHTS.keys())
    return "\n".join(f"{rule} {weights[rule]:g}" for rule in rules)


@dataclass(frozen=True)
class _Options(MarkingOptions):
    typology: list[str] = setting(
        list(TYPOLOGY),
        "Error categories",
        "One per line. A slash puts a category in a group.",
        rows=8,
        parse=_read_categories,
        write="\n".join,
    )
    weights: dict[str, float] = setting(
        dict(WEIGHTS),
        "Weights",
        "One per line: a severity, a category or both, then its penalty. The most specific rule "
        "counts. Add Neutral or Critical to offer that severity. Your own marks count as "
        "categories.",
        rows=6,
        parse=_read_weights,
        write=_write_weights,
    )

    def __post_init__(self) -> None:
        if not _severities(self.weights):
            raise InputError("Give at least one severity a weight, like “Major 5”.", "weights")
        paths = [levels(category) for category in self.typology]
        for mark in self.marks:
            # A rule for the one would weigh the other too.
            if any(levels(mark)[0] in path for path in paths):
                raise InputError(f"“{mark}” is an error category already.", "marks")
        paths += [levels(mark) for mark in self.marks]
        # Default rules may stay when their categories go. Any other such rule is a typing error.
        usual = {levels(rule) for rule in WEIGHTS}
        for rule in self.weights:
            wanted = typology.split_rule(rule)[1]
            fits = any(typology.depth_in(path, wanted) is not None for path in paths)
            if not fits and levels(rule) not in usual:
                severities = ", ".join(typology.SEVERITIES)
                cause = f"“{rule}” is neither one of the categories nor a severity ({severities})."
                raise InputError(cause, "weights")


class Mqm(Marking):
    key = "mqm"
    name = "MQM"
    summary = "Experts mark each error with its category and severity. Shows what goes wrong."
    order = 70
    question = _("Mark each error, with its category and severity.")
    instructions = _(
        "Mark each error in the translation as narrowly as you can, and classify it. Mark an "
        "omission, or a fault of the original itself, in the original.\n\n"
        "An error is major if it changes the meaning or would mislead a reader. It is minor if a "
        "reader would notice it but still understand. If the text is too garbled to tell errors "
        "apart, mark all of it once, as a non-translation."
    )
    scale = Scale(0, 25)  # Penalties have no upper end; 25 is that of a non-translation.
    against = ("source",)
    screen = "mqm"
    keys = "campaigns/rating/screens/mqm_keys.html"
    answer_keys = ("spans",)
    has_scale = False
    score_name = "penalty"
    higher_is_better = False
    weighs_errors = True
    own_sections = ("marked_errors", "error_categories")
    seconds_per_word = 1.0
    usual_spread = 0.16
    options = _Options
    scoring_options = ("weights", "marks")

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return super().options_for_rater(options) | {
            "categories": [[category, _label(category)] for category in options["typology"]],
            "severities": _severities(options["weights"]),
        }

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        if "spans" not in data:
            raise InputError(
                "MQM takes errors, and works out the penalty itself. Send `spans`: a list of "
                "errors for each text shown, such as [[]] for one flawless text.",
                "spans",
            )
        marked = one_for_each(texts, data, "spans", "list of errors")
        severities = _severities(settings.options["weights"])
        categories, marks = settings.options["typology"], marks_in(settings.options)
        return [
            {
                "spans": checked_spans(
                    spans, {"target": text, "source": source}, severities, categories, marks
                )
            }
            for spans, text in zip(marked, texts, strict=True)
        ]

    def write_answers(self, answers: list[Answer]) -> dict[str, Any]:
        return {"spans": [answer["spans"] for answer in answers]}

    def observe(self, answer: Answer, settings: ScreenSettings) -> Iterator[dict[str, Any]]:
        penalty = typology.penalty(answer["spans"], settings.options["weights"])
        yield {"score": penalty, "spans": as_column(answer["spans"])}


def _severities(weights: typology.Weights) -> list[str]:
    rules = {levels(rule) for rule in weights}
    return [severity for severity in typology.SEVERITIES if (severity,) in rules]


def _label(category: str) -> str:
    """The usual categories come in the rater's language, and a researcher's own as typed."""
    usual = category in TYPOLOGY
    return "/".join(map(gettext, category.split("/"))) if usual else category


PROTOCOL = Mqm()
