"""From a recipe's text to its steps, in the order in which they will run."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from campaigns.models.studies import NamedStep
from campaigns.planning.settings import GOAL, default_values
from campaigns.protocols import protocols
from campaigns.studies.recipes.keys import (
    Mistakes,
    Values,
    joined,
    mapped,
    mistake,
    noting,
    read_table,
    shown,
)
from campaigns.studies.recipes.kinds import BUDGET, HEAD, KINDS, PATHS, PRODUCTS
from evalsite.common.misspelling import hint

FORMAT = 1
LONGEST = 200_000  # Characters.
MOST_STEPS = 500
_MOST_HINTS = 50  # Each compares an unknown name with that of every step.
_READ_BY_REPORT = {"score": ("baseline", "adequacy", "exempt")}
# The digests that version 1 stored count these keys of a campaign even at their defaults.
_ALWAYS_COUNTED = {
    "raters_per_item",
    "double_share",
    "only_original",
    "controls",
    "by_document",
    "seed",
    "instructions",
}


@dataclass(frozen=True)
class Step(NamedStep):
    kind: str
    name: str
    values: Values

    @property
    def makes(self) -> str:
        return KINDS[self.kind].makes

    def mapped(self, change: Callable[[str, Any, str], Any]) -> Values:
        return mapped(KINDS[self.kind].keys, self.values, change, self.key)

    def having(self, *roles: str) -> list[tuple[str, Any, str]]:
        """The role, the value and the key of each value in these roles."""
        found: list[tuple[str, Any, str]] = []
        self.mapped(lambda *leaf: found.append(leaf))
        return [leaf for leaf in found if leaf[0] in roles]

    @property
    def essence(self) -> "Step":
        """Without the keys that change nothing in what it makes, so that those redo nothing."""
        idle = ("title", *_READ_BY_REPORT.get(self.kind, ()))
        values = {key: value for key, value in self.values.items() if key not in idle}
        if self.kind == "campaign":
            usual = default_values(protocols()[values["protocol"]])
            if "goal" in values:
                values["goal"] = _unusual(values["goal"], {"stops": GOAL["stops"].default})
            values["options"] = _unusual(values.get("options", {}), usual["options"])
            usual = {key: usual[key] for key in usual.keys() - _ALWAYS_COUNTED}
            values = _unusual(values, usual | {"options": {}})
        return replace(self, values=values)

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(name for _, name, _ in self.having(*PRODUCTS)))


@dataclass(frozen=True)
class Recipe:
    name: str
    about: str
    steps: dict[str, Step]  # Each comes after its inputs.


def read_recipe(text: str, changes: str = "", folder: Path | None = None) -> Recipe:
    """`changes` is TOML that overrides the recipe. Paths start at `folder`, or its `data`."""
    written = _parsed(text, "The recipe")
    given = _merged(written, _parsed(changes, "The overrides"))
    if unknown := [name for name in given if name not in (*HEAD, *KINDS, "defaults")]:
        known = hint(unknown[0], [*KINDS, *HEAD, "defaults"])
        raise mistake(joined("", unknown[0]), f"There is no such key or kind of step. {known}")
    if type(given.get("format")) is int and given["format"] > FORMAT:
        raise mistake("format", "This recipe is for a newer Evalsite. Upgrade to run it.")
    head = read_table(HEAD, {name: given[name] for name in given if name in HEAD}, "")
    defaults = {kind: _defaults(kind, table) for kind, table in _tables(given, "defaults").items()}
    steps = _used(_steps(given, defaults), head.get("use", {}))
    if "data" in head:
        folder = (folder or Path()) / head["data"]
    steps = {name: _budgeted(_located(step, folder), head) for name, step in steps.items()}
    _check_references(steps)
    steps = {name: _with_languages(step, head) for name, step in steps.items()}
    steps = _with_translations(steps, defaults.get("translate", {}))
    _check_additions(steps, written)
    return Recipe(head["name"], head.get("about", ""), _ordered(steps, head.get("only", [])))


def _unusual(values: Values, usual: Values) -> Values:
    return {key: value for key, value in values.items() if value != usual.get(key)}


def _check_additions(steps: dict[str, Step], written: Values) -> None:
    """Refuse a misspelt step in the overrides, which the defaults would make a whole new model."""
    known = list(_tables(written, "train"))
    needed = {name for step in steps.values() for name in step.inputs}
    for step in steps.values():
        if step.kind == "train" and step.name not in known and step.name not in needed:
            raise mistake(step.key, f"The recipe has no such step. {hint(step.name, known)}")


def _parsed(text: str, what: str) -> Values:
    if len(text) > LONGEST:
        raise Mistakes(f"{what} may have {LONGEST:,} characters at most.")
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].strip() if found else ""
        sentences = [f"{what} cannot be read as TOML: {error}."]
        if re.search("[“”‘’]", line):
            sentences.append("Use straight quotes.")
        if "\\" in line:
            sentences.append("Write a path with / or in single quotes.")
        if line:
            sentences.append(f"The line is: {line[:80]}")
        raise Mistakes(" ".join(sentences)) from None


def _merged(base: Values, changes: Values, depth: int = 3) -> Values:
    merged = dict(base)
    for name, value in changes.items():
        are_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value, depth - 1) if are_tables and depth else value
    return merged


def _tables(given: Values, name: str) -> Values:
    if not isinstance(tables := given.get(name, {}), dict):
        raise mistake(name, f"Write each of these as a table of its own, like [{name}.NAME].")
    return tables


def _defaults(kind: str, table: Any) -> Values:
    at = joined("defaults", kind)
    if kind not in KINDS:
        raise mistake(at, f"There is no such kind of step. {hint(kind, KINDS)}")
    return read_table(KINDS[kind].keys, table, at, whole=False)


def _steps(given: Values, defaults: dict[str, Values]) -> dict[str, Step]:
    steps: dict[str, Step] = {}
    lines: list[str] = []
    named = [(kind, *each) for kind in KINDS for each in _tables(given, kind).items()]
    if not 0 < len(named) <= MOST_STEPS:
        raise Mistakes(f"A recipe has 1 to {MOST_STEPS} steps, each a table like [train.NAME].")
    for kind, name, table in named:
        with noting(lines):
            steps[name] = _step(kind, name, table, defaults.get(kind, {}), steps)
    if lines:
        raise Mistakes(*lines)
    return steps


def _step(kind: str, name: str, table: Any, defaults: Values, others: dict[str, Step]) -> Step:
    at = joined(kind, name)
    if not isinstance(table, dict):
        raise mistake(at, f"A step needs a name. Put this key under [{kind}.NAME].")
    if not re.fullmatch(r"[\w-]{1,48}", name):
        raise mistake(at, "A step's name has up to 48 letters, digits, hyphens and underscores.")
    if name in others:
        raise mistake(at, f"{others[name].key} has this name already.")
    if any(unit in table for unit in BUDGET):  # A step's own budget replaces the whole default.
        defaults = {key: value for key, value in defaults.items() if key not in BUDGET}
    # TOML has no null, so an empty text takes a default back.
    values = {key: value for key, value in (defaults | table).items() if value != ""}
    values = read_table(KINDS[kind].keys, KINDS[kind].defaults | values, at)
    if kind == "output" and "existing" in values:
        values.setdefault("title", values["existing"])
    return Step(kind, name, values)


def _used(steps: dict[str, Step], folders: dict[str, str]) -> dict[str, Step]:
    """Puts models that were trained elsewhere in the place of steps."""
    models = [name for name, step in steps.items() if step.makes == "model"]
    for name, folder in folders.items():
        if name not in models:
            cause = f"No step of this name makes a model. {hint(name, models)}"
            raise mistake(joined("use", name), cause)
        kept = {k: v for k, v in steps[name].values.items() if k == "title" or k.endswith("_lang")}
        steps = steps | {name: Step("model", name, kept | {"folder": folder})}
    return steps


def _located(step: Step, folder: Path | None) -> Step:
    def locate(role: str, value: Any, at: str) -> Any:
        return str(folder / value) if folder and role in PATHS else value

    return replace(step, values=step.mapped(locate))


def _budgeted(step: Step, head: Values) -> Step:
    if step.kind != "train":
        return step
    values = dict(step.values)
    scale = head.get("scale", 1)
    if "steps" in head:
        values.pop("minutes", None)
        values["steps"] = head["steps"]
    if scale != 1 and "minutes" in values:
        values["minutes"] = max(round(values["minutes"] * scale, 4), 0.01)
    if scale != 1 and "steps" in values:
        values["steps"] = max(round(values["steps"] * scale), 1)
    return replace(step, values=values)


def _with_languages(step: Step, head: Values) -> Step:
    own = step.values
    usual = {key: head[key] for key in ("source_lang", "target_lang")}
    if step.kind == "prepare" and len(own.get("files", ())) == 2:
        return replace(step, values={"languages": list(usual.values())} | own)
    if own.get("method") == "language-model":
        return replace(step, values=usual | own | {"source_lang": ""})
    if step.kind in ("train", "testset", "model") and "existing" not in own:
        return replace(step, values=usual | own)
    return step


def _check_references(steps: dict[str, Step]) -> None:
    lines: list[str] = []
    for step in steps.values():
        for role, name, at in step.having(*PRODUCTS):
            wanted = ("model", "system") if role == "system" else (role,)
            is_made = name in steps and steps[name].makes in wanted
            if not is_made and len(lines) < _MOST_HINTS:
                fitting = [other.name for other in steps.values() if other.makes in wanted]
                kinds = " or a ".join(PRODUCTS[each] for each in wanted)
                cause = f"No step named {shown(name)} makes a {kinds}."
                lines.append(f"{at}: {cause} {hint(name, fitting)}".strip())
    if lines:
        raise Mistakes(*lines)


def _with_translations(steps: dict[str, Step], decoding: Values) -> dict[str, Step]:
    """A model that is named as a system gets a step that translates the test set with it."""
    found = dict(steps)
    for step in steps.values():

        def translated(role: str, name: Any, at: str, step: Step = step) -> Any:
            if role != "system" or steps[name].makes != "model":
                return name
            testset = step.values["testset"]
            values = decoding | {"model": name, "testset": testset, "title": steps[name].title}
            found[f"{name}@{testset}"] = Step("translate", f"{name}@{testset}", values)
            return f"{name}@{testset}"

        found[step.name] = replace(step, values=step.mapped(translated))
    _check_references(found)  # The defaults may name a language model.
    return found


def _ordered(steps: dict[str, Step], only: list[str]) -> dict[str, Step]:
    """First all that needs no training, so that a bad file costs no time. Then each comparison
    in turn, so that the first one's tables can be read while the next is trained."""
    inputs = {name: step.inputs for name, step in steps.items()}
    try:
        feasible = list(TopologicalSorter(inputs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise mistake(steps[circle[0]].key, f"It needs itself: {' → '.join(circle)}.") from None
    late: set[str] = set()
    for name in feasible:
        if steps[name].kind == "train" or late.intersection(inputs[name]):
            late.add(name)
    seen: set[str] = set()

    def needed(name: str) -> Iterator[str]:
        if name not in seen:
            seen.add(name)
            for other in inputs[name]:
                yield from needed(other)
            yield name

    if unknown := [name for name in only if name not in steps]:
        raise mistake("only", f"No step is named {shown(unknown[0])}. {hint(unknown[0], steps)}")
    order = {"score": 1, "campaign": 2}
    goals = sorted(only or steps, key=lambda n: order.get(steps[n].kind, 3) if n in late else 0)
    return {name: steps[name] for goal in goals for name in needed(goal)}
