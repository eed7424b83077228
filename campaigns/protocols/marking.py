"""What the protocols that mark errors share."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from campaigns.protocols.base import Dealer, Options, Protocol
from campaigns.protocols.declaring import setting
from campaigns.protocols.meetings import EvenScreens
from campaigns.protocols.own_marks import MOST_MARKS, marks_in, read_marks
from campaigns.protocols.screen_settings import ScreenSettings

MOST_PER_SCREEN = 4


@dataclass(frozen=True)
class MarkingOptions(Options):
    per_screen: int = setting(
        1,
        "Translations per screen",
        "Up to four stand side by side, so the source is read once for all of them. Systems meet "
        "each other and take each column evenly.",
        1,
        MOST_PER_SCREEN,
    )
    marks: list[str] = setting(
        [],
        "Your own marks",
        f"Up to {MOST_MARKS}, one per line, such as “Ignores the instructions”. Raters give one to "
        "a whole translation, with a severity.",
        rows=2,
        parse=read_marks,
        write="\n".join,
    )


class Marking(Protocol):
    options: type[Options] = MarkingOptions
    stylesheets = ("rater/screens/spans.css",)
    phrases = "campaigns/rating/screens/spans.html"
    marks_errors = True
    scoring_options: tuple[str, ...] = ("marks",)

    @property
    def can_show_several(self) -> bool:
        return True

    def most_texts(self, settings: ScreenSettings) -> int:
        return _per_screen(settings.options)

    def shows_several(self, settings: ScreenSettings) -> bool:
        return self.most_texts(settings) > 1

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {"per_screen": _per_screen(options), "marks": marks_in(options)}

    def dealer(self, settings: ScreenSettings, random: Random) -> Dealer:
        if not self.shows_several(settings):
            return super().dealer(settings, random)
        return EvenScreens(self.most_texts(settings), random).deal


def _per_screen(options: Mapping[str, Any]) -> int:
    """The stored settings of an earlier release lack it."""
    return options.get("per_screen", 1)
