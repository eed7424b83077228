"""Several translations, each scored on several criteria (Koehn and Monz 2006)."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from django.utils.translation import gettext

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import (
    Answer,
    Candidate,
    Options,
    Protocol,
    checked_score,
    one_for_each,
)
from campaigns.protocols.criteria import (
    ADEQUACY_AND_FLUENCY,
    Criterion,
    read_criteria,
    write_criteria,
)
from campaigns.protocols.declaring import setting
from campaigns.protocols.settings import Scale, ScreenSettings
from evalsite.common.errors import InputError


@dataclass(frozen=True)
class _Options(Options):
    criteria: list[Criterion] = setting(
        ADEQUACY_AND_FLUENCY,
        "Criteria",
        "One per line, up to four: a name, then if you like a question and labels from worst to "
        "best, with | between them.",
        rows=5,
        parse=read_criteria,
        write=write_criteria,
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
    stylesheets = ("rater/screens/beside.css", "rater/screens/rows.css")
    phrases = "campaigns/rating/screens/criteria.html"
    side_by_side = True
    gives_one_score = False
    rates_adequacy = True
    seconds_per_word = 0.6
    options = _Options

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        keys = _keys(options)
        first = "fluency" if "fluency" in keys else keys[0]
        return {
            "criteria": [_for_rater(criterion) for criterion in options["criteria"]],
            "first": first if options["fluency_first"] else None,
        }

    def check_systems(self, count: int, options: Mapping[str, Any]) -> None:
        super().check_systems(count, options)
        if options["fluency_first"] and count > options["per_screen"]:
            raise InputError(
                "To ask fluency first, all systems must fit on one screen. Otherwise the first "
                "screen gives the source away.",
                "fluency_first",
            )

    def screens(
        self, candidates: list[Candidate], settings: ScreenSettings, random: Random
    ) -> list[list[Candidate]]:
        shuffled = random.sample(candidates, len(candidates))
        count = math.ceil(len(shuffled) / settings.options["per_screen"])
        return [shuffled[index::count] for index in range(count)]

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
        scores = [named[key] for key in keys] if named.keys() == set(keys) else []
    if len(scores) != len(keys):
        example = ", ".join(f'"{key}": {settings.scale.high}' for key in keys)
        raise InputError(f"Give each text a score on each criterion: {{{example}}}.", "scores")
    return {k: checked_score(s, settings.scale) for k, s in zip(keys, scores, strict=True)}


PROTOCOL = AdequacyAndFluency()
