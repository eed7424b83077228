"""The criteria of an adequacy-and-fluency campaign, as a researcher types or posts them."""

from typing import Any, TypedDict

from campaigns.locale import gettext_noop as _
from evalsite.common.errors import InputError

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


def read_criteria(given: list[Any]) -> list[Criterion]:
    if len(given) > _MOST_CRITERIA:
        raise InputError(f"A screen has room for {_MOST_CRITERIA} criteria.", "criteria")
    criteria = [_criterion(entry) for entry in given]
    if len({key(criterion) for criterion in criteria}) < len(criteria):
        raise InputError("Two criteria have the same name.", "criteria")
    return criteria


def key(criterion: Criterion) -> str:
    """What the API and the ratings table call it."""
    return criterion["name"].lower()


def as_line(criterion: Criterion) -> str:
    return " | ".join([criterion["name"], criterion["question"], *criterion["labels"]]).rstrip(" |")


def _criterion(entry: Any) -> Criterion:
    parts: list[Any] = []
    if isinstance(entry, str):
        parts = entry.rstrip(" |").split("|")
    elif isinstance(entry, dict) and isinstance(labels := entry.get("labels", []), list):
        parts = [entry.get("name"), entry.get("question", ""), *labels]
    if not parts or not all(isinstance(part, str) and "|" not in part for part in parts):
        raise InputError("A criterion is a name, or has a name, a question and labels.", "criteria")
    name, question, *labels = [" ".join(part.split()) for part in parts] + [""] * (len(parts) < 2)
    if not 0 < len(name) <= _LONGEST_NAME or sum(map(len, parts)) > _LONGEST_LINE:
        raise InputError(
            f"A criterion has a name of 1 to {_LONGEST_NAME} letters, and {_LONGEST_LINE:,} "
            "letters in all. Write it like “Style | Does the tone fit? | Not at all | Fully”.",
            "criteria",
        )
    if len(labels) == 1:
        raise InputError(f"“{name}” needs labels for both ends of the scale, or none.", "criteria")
    return {"name": name, "question": question, "labels": labels}
