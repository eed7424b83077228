"""The criteria of an adequacy-and-fluency campaign, as a researcher types or posts them."""

from typing import Any, TypedDict

from campaigns.locale import gettext_noop as _
from campaigns.protocols.declaring import listed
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


def read_criteria(given: Any) -> list[Criterion]:
    entries = listed(given, "criteria") or ADEQUACY_AND_FLUENCY
    if len(entries) > _MOST_CRITERIA:
        raise InputError(f"A screen has room for {_MOST_CRITERIA} criteria.", "criteria")
    criteria = [_criterion(entry) for entry in entries]
    if len({criterion["name"].lower() for criterion in criteria}) < len(criteria):
        raise InputError("Two criteria have the same name.", "criteria")
    return criteria


def write_criteria(criteria: list[Criterion]) -> str:
    lines = (" | ".join([each["name"], each["question"], *each["labels"]]) for each in criteria)
    return "\n".join(line.rstrip(" |") for line in lines)


def _criterion(entry: Any) -> Criterion:
    parts: list[Any] = []
    if isinstance(entry, str):
        parts = entry.rstrip(" |").split("|")
    elif isinstance(entry, dict) and isinstance(labels := entry.get("labels", []), list):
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
