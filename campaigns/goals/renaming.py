"""A goal's standing and log name its systems, in figures and in sentences."""

import re
from typing import Any

from django.utils import timezone

from campaigns.models import Campaign, Goal

_NAMES = ("name", "a", "b", "ahead", "winner")  # Keys of `standing_figures.describe` and the log.
# What can stand around a name in those sentences. A system may be called “best”, “A” or “2”.
_BEFORE = r"(^|[:,.] | (?:than|against|and|but|for|is) )"
_AFTER = r"(?=[,.](?: |$)| (?:is|leads|and|cannot|could|against)\b| [\d,]+[,.](?: |$))"


def rename_in_goal(goal: Goal, old: str, new: str) -> None:
    """Call it with the goal locked, while the system still has its old name."""
    if goal.campaign.state == Campaign.State.DRAFT:
        return
    names = sorted(map(str, goal.campaign.outputs()), key=len, reverse=True)
    mention = re.compile(f"{_BEFORE}({'|'.join(map(re.escape, names))}){_AFTER}")

    def in_sentence(text: str) -> str:
        return mention.sub(lambda found: found[1] + new if found[2] == old else found[0], text)

    def in_figures(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: in_figures(part, name) for name, part in value.items()}
        if isinstance(value, list):
            return [in_figures(part) for part in value]
        if key == "conclusion":
            return in_sentence(value)
        return new if key in _NAMES and value == old else value

    for decision in goal.decisions.all():
        summary, evidence = in_sentence(decision.summary), in_figures(decision.evidence)
        if (summary, evidence) != (decision.summary, decision.evidence):
            goal.decisions.filter(pk=decision.pk).update(summary=summary, evidence=evidence)
    goal.standing = in_figures(goal.standing)
    goal.looked = timezone.now()  # A planner that is at work under the old name then starts again.
    goal.save(update_fields=["standing", "looked"])
