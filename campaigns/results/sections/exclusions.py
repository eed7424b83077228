"""What leaving raters out does to a result."""

from typing import Any

from campaigns.results.base import Results
from mtcore.display.tables import Column, Table

_FIGURES = {"mean": "Mean", "z": "z", "strength": "Strength", "words_per_hour": "Words an hour"}


def changes(before: Results, after: Results, names: tuple[str, str]) -> tuple[str, Table]:
    """A sentence and a table. `names` head the columns of the two results."""
    old, new = (_by_name(results) for results in (before, after))
    systems = list(new | old)
    figures = [key for key in _FIGURES if any(key in system for system in (old | new).values())]
    columns, keys = [Column("System")], ["rank", *figures]
    if any("cluster" in system for system in (old | new).values()):
        keys.insert(1, "cluster")
    for key in keys:
        kind = "number" if key in _FIGURES else "count"
        columns += [Column(f"{_FIGURES.get(key, key.title())} {name}", kind) for name in names]
    rows = [
        [system, *(side.get(system, {}).get(key) for key in keys for side in (old, new))]
        for system in systems
    ]
    return _sentence(before, after), Table("changes", "What it changes", columns, rows)


def _by_name(results: Results) -> dict[str, dict[str, Any]]:
    systems = results.figures.get("systems", [])
    return {system["name"]: system | {"rank": rank} for rank, system in enumerate(systems, 1)}


def _sentence(before: Results, after: Results) -> str:
    old, new = (_by_name(results) for results in (before, after))
    if not old or not new:
        return "Without these ratings, none are left."
    if list(old) != list(new):
        return "The order of the systems changes."
    if any(old[name].get("cluster") != new[name].get("cluster") for name in old):
        return "The order of the systems stays, but the clusters change."
    if _verdicts(before) != _verdicts(after):
        return "The order and the clusters stay, but the verdict on some pairs changes."
    return "The order of the systems and every verdict stay the same."


def _verdicts(results: Results) -> list[Any]:
    return [pair.get("confirmed", pair.get("winner")) for pair in results.figures.get("pairs", [])]
