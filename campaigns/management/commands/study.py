import json
import os
import re
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import fill
from typing import Any

from django.utils import timezone

from campaigns.models import Study, StudyStep
from campaigns.results.figures import Results
from campaigns.studies import report, running
from campaigns.studies.comparison_checks import budget_in_words
from campaigns.studies.local import run_here, sole_runner
from campaigns.studies.recipes.keys import Mistakes
from campaigns.studies.recipes.kinds import BUDGET
from campaigns.studies.recipes.recipe import Recipe, read_recipe
from campaigns.web.studies.api import StudySerializer
from evalsite.accounts.models import Project
from evalsite.accounts.projects import command_line_project
from evalsite.common.commands import DatabaseCommand
from evalsite.common.errors import InputError
from evalsite.common.filters import duration
from mtcore.display.sections import parts_of
from mtcore.display.tables import Column, Table
from mtcore.files.input_file import InputFile

_WIDTH = 100


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("recipe", type=Path, metavar="RECIPE.toml")
        add("--check", action="store_true", help="check it and list its steps, but run nothing")
        add("--out", type=Path, metavar="DIR", help="for the report; by default RECIPE-report")
        add("--project", type=int, metavar="ID", help="by default the project “Command line”")
        add("--use", action="append", metavar="STEP=FOLDER", help="a model to use for this step")
        add("--set", action="append", metavar="KEY=VALUE", help="like train.sup.minutes=5")
        add("--only", action="append", metavar="STEP", help="run just this step and what it needs")
        add("--scale", type=float, metavar="FACTOR", help="multiply every training budget")
        add("--steps", type=int, metavar="N", help="train every model for this many updates")
        add("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        self._said: dict[str, str] = {}  # The state last printed, by step.
        path = options["recipe"]
        out = options["out"] or Path(f"{path.stem}-report")
        try:
            study = _draft(path, options)
            if options["check"]:
                self._print_plan(running.checked_recipe(study, True), options["json"])
                return
            with sole_runner(study):
                self._run(study, out)
        except Mistakes as error:
            raise InputError("\n".join(f"{path}: {line}" for line in error.lines)) from error
        self._report(study, out, options["json"])

    def _run(self, study: Study, out: Path) -> None:
        nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):  # Better now than in an hour.
            raise InputError(f"The report cannot be written to {out}. Choose another --out.")
        running.start(study, True)
        try:
            run_here(study, self._tell)
        except KeyboardInterrupt:
            running.stop(study)
            raise InputError("Stopped. Run the same command to resume.") from None

    def _tell(self, steps: list[StudyStep]) -> None:
        for number, step in enumerate(steps, 1):
            state = "started" if step.state in ("queued", "running") else step.state
            if self._said.get(step.name, "waiting") != state:
                self._said[step.name] = state
                place = f"{timezone.localtime():%H:%M:%S} [{number}/{len(steps)}]"
                self.stderr.write(f"{place} {step.key}: {state}", str)

    def _print_plan(self, recipe: Recipe, as_json: bool) -> None:
        steps = recipe.steps.values()
        if as_json:
            plan = [{"kind": s.kind, "name": s.name, "values": s.values} for s in steps]
            self.stdout.write(json.dumps({"name": recipe.name, "steps": plan}, indent=2))
            return
        rows = [[s.key, budget_in_words(s.values), ", ".join(s.inputs)] for s in steps]
        columns = [Column("Step"), Column("Budget"), Column("Needs")]
        self.stdout.write(Table("plan", recipe.name, columns, rows, most_shown=len(rows)).text())
        totals = [{unit: sum(step.values.get(unit, 0) for step in steps)} for unit in BUDGET]
        total = " and ".join(filter(None, map(budget_in_words, totals)))
        training = f" It trains for {total} in all." if total else ""
        self.stdout.write(f"\nNo errors found.{training}")

    def _report(self, study: Study, out: Path, as_json: bool) -> None:
        study.refresh_from_db()
        results = report.results_of(study.pk)
        steps = study.listed_steps()
        answer = {**StudySerializer(study).data, **report.as_json(results)}
        text = json.dumps(answer, indent=2, allow_nan=False)
        tables = [part for part in parts_of(results.sections) if isinstance(part, Table)]
        files = {f"{t.key}.{format}": t.render(format) for t in tables for format in t.formats}
        whole = {"report.html": report.as_html(study, results), "report.json": text}
        _write(out, files | {name: content.encode() for name, content in whole.items()})
        self.stdout.write(text if as_json else "\n\n".join(_paragraphs(steps, results)))
        self.stdout.flush()
        self.stderr.write(f"The report is {out / 'report.html'}.", str)
        address = study.get_absolute_url()
        self.stderr.write(f"Under `evalsite serve`, the study is at {address}", str)
        if stuck := next((step for step in steps if not step.is_finished), None):
            raise InputError(f"{stuck.key}: {stuck.error or 'It was stopped from the site.'}")


def _draft(path: Path, options: dict[str, Any]) -> Study:
    """The study of the recipe's name, which is not saved yet if it is new."""
    text = InputFile.open(path).text
    folder = path.resolve().parent
    changes = _changes(options)
    name = read_recipe(text, changes, folder).name
    pk = options["project"]
    project = Project.objects.filter(hidden=None, pk=pk).first() if pk else command_line_project()
    if not project:
        raise InputError(f"There is no project {pk}. A project's address shows its id.")
    study = project.studies.filter(name=name).first() or Study(project=project, name=name)
    study.recipe, study.changes, study.folder = text, changes, str(folder)
    return study


def _changes(options: dict[str, Any]) -> str:
    lines = [f"{key} = {options[key]}" for key in ("scale", "steps") if options[key] is not None]
    if options["only"]:
        lines.append(f"only = {json.dumps([name.rpartition('.')[2] for name in options['only']])}")
    for flag, form in (("use", "STEP=FOLDER"), ("set", "KEY=VALUE")):
        for given in options[flag] or ():
            if not (found := re.fullmatch(r"([\w.-]+)\s*=\s*(.*)", given)):
                raise InputError(f"--{flag} takes {form}, not {given}.")
            key, value = found.groups()
            if flag == "use":
                key = f"use.{key.removeprefix('train.')}"
                value = str(Path(value).expanduser().resolve())
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join(lines)


def _toml(value: str) -> str:
    """Puts quotes around a bare text, since the shell has taken the user's away."""
    try:
        tomllib.loads(f"key = {value}")
    except tomllib.TOMLDecodeError:
        return json.dumps(value, ensure_ascii=False)
    return value


def _write(folder: Path, files: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_earlier_tables(folder)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Choose another --out.") from error


def _remove_earlier_tables(folder: Path) -> None:
    """Otherwise a trial's table could pass for one of this run."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        keys = {each["key"] for each in json.loads((folder / "report.json").read_bytes())["tables"]}
        for file in list(folder.iterdir()):
            if file.stem in keys and file.suffix in (".csv", ".tex", ".md"):
                file.unlink()


def _paragraphs(steps: list[StudyStep], results: Results) -> Iterator[str]:
    rows = [[step.key, step.state, duration(step.seconds)] for step in steps]
    columns = [Column("Step"), Column("State"), Column("Took", "number")]
    yield Table("steps", "Steps", columns, rows, most_shown=len(rows)).text()
    for section in results.sections:
        yield f"{section.title}\n{'=' * len(section.title)}\n{fill(section.text, _WIDTH)}".strip()
        for table in section.parts:
            if isinstance(table, Table) and not table.folded:
                yield table.text()
    yield from (fill(f"Note: {caveat}", _WIDTH) for caveat in results.caveats)
