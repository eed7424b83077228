"""Post-editing: how fast translators work from scratch, from a memory, or from each MT system."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NotRequired

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import Answer, Candidate, Options, Protocol
from campaigns.protocols.declaring import setting
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from evalsite.common.errors import InputError
from evalsite.common.scripts import words

SCRATCH = "scratch"
MEMORY = "memory"
LONGEST_TEXT = 20_000
MOST_CONDITIONS, MOST_TRANSLATORS = 30, 1000  # What the model of their times can take.
_MOST_KEYSTROKES = 10**6


@dataclass(frozen=True)
class _Options(Options):
    scratch: bool = setting(
        True, "Also translate from scratch", "The baseline that gains are measured against."
    )
    lowest_match: int = setting(
        50, "Minimum fuzzy match (%)", "For a translation memory, added to the draft.", 0, 100
    )


class Offer(Candidate):
    """What a translator starts from. It has a `condition` where no MT system made it."""

    condition: NotRequired[str]
    match: NotRequired[dict[str, Any]]  # The memory's `source`, and how alike it is in `percent`.


class PostEditing(Protocol):
    key = "postedit"
    name = "Post-editing"
    summary = "Translators work from scratch, a translation memory or MT. Measures their speed."
    order = 80
    question = _("Write a translation that is ready to publish.")
    instructions = _(
        "Translate the original. Sometimes the box is empty, and sometimes it holds a "
        "suggestion. Keep as much of a suggestion as you can, and correct it until it is "
        "accurate and reads well.\n\n"
        "Work at your usual pace. Take breaks away from this tab, which stops the clock."
    )
    scale = Scale(0, 100)
    answer_keys = ("edited", "keystrokes")
    has_scale = False
    edits_text = True
    gives_one_score = False
    own_sections = ("effort",)
    against = ("source",)
    screen = "postedit"
    stylesheets = ("rater/screens/postedit.css",)
    phrases = "campaigns/rating/screens/postedit.html"
    keys = "campaigns/rating/screens/postedit_keys.html"
    seconds_per_word = 3  # Over source and offer together, so about 600 source words an hour.
    longest_text = LONGEST_TEXT
    options = _Options

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {"longest": LONGEST_TEXT}

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        edited = _laid_out(_checked_text(data.get("edited")), texts[0] if texts else "", source)
        keystrokes = data.get("keystrokes")
        is_count = type(keystrokes) is int and 0 <= keystrokes <= _MOST_KEYSTROKES
        if keystrokes is not None and not is_count:
            raise InputError(f"Keystrokes count from 0 to {_MOST_KEYSTROKES:,}.", "keystrokes")
        size = {"source_words": len(words(source)), "source_characters": len(source)}
        return [{"edited": edited, "keystrokes": keystrokes, **size}]

    def write_answers(self, answers: list[Answer]) -> dict[str, Any]:
        return {name: answers[0][name] for name in ("edited", "keystrokes")}


def _checked_text(text: Any) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError("Give the finished translation.", "edited")
    if len(_with_newlines(text)) > LONGEST_TEXT:
        raise InputError(f"A translation has at most {LONGEST_TEXT:,} characters.", "edited")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise InputError("The translation holds a broken character.", "edited")
    return text


def _with_newlines(text: str) -> str:
    """As a browser's text box gives it back."""
    return re.sub(r"\r\n?", "\n", text)


def _laid_out(text: str, offer: str, source: str) -> str:
    """Line breaks, and spaces at the ends, belong to a string whose source or offer has them.

    Elsewhere they are slips of the hand, which would cost a segment its one line in a text file.
    """
    text = _with_newlines(text)
    if text == _with_newlines(offer):
        return offer
    if not (offer[:1].isspace() or source[:1].isspace()):
        text = text.lstrip()
    if not (offer[-1:].isspace() or source[-1:].isspace()):
        text = text.rstrip()
    if line_break := re.search(r"\r\n?|\n", f"{offer} {source}"):
        return text.replace("\n", line_break[0])
    return re.sub(r"(?<!\s)\s*\n\s*", " ", text)


PROTOCOL = PostEditing()
