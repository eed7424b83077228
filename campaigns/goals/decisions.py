"""Writes the log of a goal: what its planner decided, when, and on what evidence."""

from typing import Any

import numpy as np
from django.utils import timezone

from campaigns.goals import replanning
from campaigns.goals.spending import ratings_given
from campaigns.models import Decision, Goal
from campaigns.results.estimates.standing_figures import VERSION
from campaigns.results.wording import listed


def log_launch(goal: Goal) -> None:
    if goal.decisions.exists():
        return
    goal.decisions.create(
        kind=Decision.Kind.PLAN,
        created=goal.campaign.launched or timezone.now(),
        spent=0,
        summary="All systems are rated alike until the first estimates are in.",
        evidence={"version": VERSION, "seed": goal.campaign.seed} | _budget(goal),
    )


def log_plan(goal: Goal, swap: replanning.Swap) -> None:
    plan, deck = swap.plan, swap.deck
    units = deck.units[swap.first : swap.first + len(plan.chosen)]
    segments = np.array([len(unit) for unit in units], dtype=int) @ plan.chosen
    counts = dict(zip(map(str, deck.outputs), segments.tolist(), strict=True))
    planned = [
        {"name": name, "weight": float(weight), "segments": counts[name]}
        for name, weight in zip(counts, plan.weights, strict=True)
    ]
    active = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    summary = "Nothing is left to assign."
    if active:
        summary = f"Further segments: {', '.join(f'{n} {counts[n]:,}' for n in active)}."
        if resting := [name for name in counts if not counts[name]]:
            summary += f" None for {listed(resting)}."
    first = units[0][0].number if units else None
    evidence = {"standing": goal.standing, "plan": planned, "first_segment": first}
    evidence["metrics"] = swap.metrics
    _log(goal, Decision.Kind.PLAN, [(summary, evidence)])


def log_verdicts(goal: Goal, figures: dict[str, Any]) -> None:
    """Compare with the last look. A revised or excluded rating can open a comparison again."""
    before, now = _verdicts(goal.standing), _verdicts(figures)
    entries = []
    for winner, loser in sorted(before.keys() - now.keys()):
        summary = f"{winner} against {loser} is open again."
        entries.append((summary, {"a": winner, "b": loser, "winner": None}))
    for (winner, loser), pair in sorted(now.items()):
        if (was := before.get((winner, loser))) and was["winner"] == pair["winner"]:
            continue
        summary = f"{winner} is better than {loser}, on {pair['segments']:,} shared segments."
        if not pair["winner"]:
            summary = f"On this test set, {summary}"
        elif figures["documents"]:
            summary += " That is confirmed for new documents."
        entries.append((summary, pair))
    if entries:
        _log(goal, Decision.Kind.VERDICT, entries)


def log_stop(goal: Goal) -> None:
    sentences = (goal.standing["conclusion"], goal.standing["advice"], "No more work is assigned.")
    summary = " ".join(filter(None, sentences))
    _log(goal, Decision.Kind.STOP, [(summary, {"standing": goal.standing})])


def log_change(goal: Goal) -> None:
    summary = (
        f"A researcher set the budget to {goal.budget_in_words}, "
        f"{'with' if goal.stops else 'without'} the automatic stop."
    )
    _log(goal, Decision.Kind.CHANGE, [(summary, _budget(goal) | {"stops": goal.stops})])


def _budget(goal: Goal) -> dict[str, Any]:
    return {"hours": goal.hours} if goal.budget is None else {"budget": goal.budget}


def _verdicts(figures: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """The pairs that differ at least on this test set, by the better and the worse system."""
    verdicts = {}
    for pair in figures.get("pairs", ()):
        if better := pair["ahead"] if pair.get("on_this_test_set") else pair["winner"]:
            verdicts[better, pair["b" if better == pair["a"] else "a"]] = pair
    return verdicts


def _log(goal: Goal, kind: str, entries: list[tuple[str, dict[str, Any]]]) -> None:
    """Each entry is a summary and its evidence."""
    common = {"goal": goal, "kind": kind, "spent": ratings_given(goal.campaign)}
    Decision.objects.bulk_create(
        Decision(**common, summary=summary, evidence={"version": VERSION} | evidence)
        for summary, evidence in entries
    )
