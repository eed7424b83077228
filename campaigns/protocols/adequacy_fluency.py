"""Several translations, each scored on several criteria (Koehn and Monz 2006)."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypedDict

from django.utils.translation import gettext

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import (
    Answer,
    Candidate,
    Dealer,
    Options,
    Protocol,
    checked_score,
    one_for_each,
)
from campaigns.protocols.declaring import listed, setting
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from evalsite.common.errors import InputError
from evalsite.common.misspelling import refuse_unknown

_MOST_CRITERIA = 4
_LONGEST_NAME = 40
_LONGEST_LINE = 1000


class Criterion(TypedDict):
    name: str
    question: str
    labels: list[str]  # From the lowest score to the highest.


ADEQUACY_AND_FLUENCY: list[Criterion] = [
    {
        "name": _("Adequacy"),
        "question": _("How much of the meaning is kept?"),
        "labels": [_("None"), _("Little"), _("Much"), _("Most"), _("All")],
    },
    {
        "name": _("Fluency"),
        "question": _("How good is the language?"),
        "labels": [_("Gibberish"), _("Disfluent"), _("Non-native"), _("Good"), _("Flawless")],
    },
]


def _read_criteria(given: Any) -> list[Criterion]:
    entries = listed(given, "criteria") or ADEQUACY_AND_FLUENCY
    if len(entries) > _MOST_CRITERIA:
        raise InputError(f"A screen has room for {_MOST_CRITERIA} criteria.", "criteria")
    criteria = [_criterion(entry) for entry in entries]
    if len({criterion["name"].lower() for criterion in criteria}) < len(criteria):
        raise InputError("Two criteria have the same name.", "criteria")
    return criteria


def _write_criteria(criteria: list[Criterion]) -> str:
    lines = (" | ".join([each["name"], each["question"], *each["labels"]]) for each in criteria)
    return "\n".join(line.rstrip(" |") for line in lines)


def _criterion(entry: Any) -> Criterion:
    parts: list[Any] = []
    if isinstance(entry, str):
        parts = entry.rstrip(" |").split("|")
    elif isinstance(entry, dict) and isinstance(labels := entry.get("labels", []), list):
        refuse_unknown(entry, Criterion.__annotations__, "options.criteria")
        parts = [entry.get("name"), entry.get("question", ""), *labels]
    if not parts or not all(isinstance(part, str) and "|" not in part for part in parts):
        raise InputError("A criterion is a name, or has a name, a question and labels.", "criteria")
    name, *rest = [" ".join(part.split()) for part in parts]
    question, *labels = rest or [""]
    if not 0 < len(name) <= _LONGEST_NAME or sum(map(len, parts)) > _LONGEST_LINE:
        raise InputError(
            f"A criterion has a name of 1 to {_LONGEST_NAME} letters, and {_LONGEST_LINE:,} "
            "letters in all. Write it like “Style | Does the tone fit? | Not at all | Fully”.",
            "criteria",
        )
    if len(labels) == 1:
        raise InputError(f"“{name}” needs labels for both ends of the scale, or none.", "criteria")
    return {"name": name, "question": question, "labels": labels}


@dataclass(frozen=True)
class _Options(Options):
    criteria: list[Criterion] = setting(
        ADEQUACY_AND_FLUENCY,
        "Criteria",
        "One per line, up to four: a name, then if you like a question and labels from worst to "
        "best, with | between them.",
        rows=5,
        parse=_read_criteria,
        write=_write_criteria,
    )
    fluency_first: bool = setting(
        False,
        "Ask fluency first, before the source is shown",
        "If no criterion is named Fluency, the first one is asked this way.",
    )
    per_screen: int = setting(5, "Maximum translations per screen", "", 1, 5)

    def __post_init__(self) -> None:
        if self.fluency_first and len(self.criteria) < 2:
            raise InputError("Asking one criterion first needs a second one.", "fluency_first")


class AdequacyAndFluency(Protocol):
    key = "adequacy-fluency"
    name = "Adequacy and fluency"
    summary = "Several translations, each scored from 1 to 5 on both, or on criteria of your own."
    order = 40
    question = _("Score each translation on each criterion.")
    instructions = _(
        "Judge each criterion apart from the others: a translation can read well and still say "
        "the wrong thing, or be clumsy and complete.\n\n"
        "They stand in random order. Identical translations are shown once."
    )
    scale = Scale(1, 5)
    screen = "criteria"
    stylesheets = ("rater/screens/rows.css",)
    phrases = "campaigns/rating/screens/criteria.html"
    side_by_side = True
    answer_keys = ("scores", "revealed")
    gives_one_score = False
    rates_adequacy = True
    seconds_per_word = 0.6
    options = _Options
    scoring_options = ("criteria",)

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        keys = _keys(options)
        first = "fluency" if "fluency" in keys else keys[0]
        return {
            "criteria": [_for_rater(criterion) for criterion in options["criteria"]],
            "first": first if options["fluency_first"] else None,
        }

    def hides_original(self, options: Mapping[str, Any]) -> bool:
        return options["fluency_first"]

    def check_systems(self, count: int, options: Mapping[str, Any]) -> None:
        super().check_systems(count, options)
        if options["fluency_first"] and count > options["per_screen"]:
            raise InputError(
                "To ask fluency first, all systems must fit on one screen. Otherwise the first "
                "screen gives the source away.",
                "fluency_first",
            )

    def dealer(self, settings: ScreenSettings, random: Random) -> Dealer:
        def deal(candidates: list[Candidate]) -> list[list[Candidate]]:
            shuffled = random.sample(candidates, len(candidates))
            count = math.ceil(len(shuffled) / settings.options["per_screen"])
            return [shuffled[index::count] for index in range(count)]

        return deal

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        given = one_for_each(texts, data, "scores", "set of scores")
        return [{"scores": _checked(scores, settings)} for scores in given]

    def write_answers(self, answers: list[Answer]) -> dict[str, Any]:
        return {"scores": [answer["scores"] for answer in answers]}

    def observe(self, answer: Answer, settings: ScreenSettings) -> Iterator[dict[str, Any]]:
        for key in _keys(settings.options):
            yield {"criterion": key, "score": answer["scores"][key]}


def _keys(options: Mapping[str, Any]) -> list[str]:
    """What the API and the ratings table call the criteria."""
    return [criterion["name"].lower() for criterion in options["criteria"]]


def _for_rater(criterion: Criterion) -> dict[str, Any]:
    """The usual criteria come in the rater's language, and a researcher's own as typed."""
    say = gettext if criterion in ADEQUACY_AND_FLUENCY else str
    return {
        "key": criterion["name"].lower(),
        "name": say(criterion["name"]),
        "question": say(criterion["question"]),
        "labels": [say(label) for label in criterion["labels"]],
    }


def _checked(given: Any, settings: ScreenSettings) -> dict[str, int]:
    """One text's scores: by the criteria's names, in their order, or bare if there is just one."""
    keys = _keys(settings.options)
    scores = given if isinstance(given, list) else [given]
    if isinstance(given, dict):
        named = {name.lower(): score for name, score in given.items()}
        refuse_unknown(named, keys, "scores")
        scores = [named[key] for key in keys] if named.keys() == set(keys) else []
    if len(scores) != len(keys):
        example = ", ".join(f'"{key}": {settings.scale.high}' for key in keys)
        raise InputError(f"Give each text a score on each criterion: {{{example}}}.", "scores")
    return {k: checked_score(s, settings.scale) for k, s in zip(keys, scores, strict=True)}


PROTOCOL = AdequacyAndFluency()
