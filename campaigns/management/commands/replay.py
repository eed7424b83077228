from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

from campaigns.goals.finished_campaign import finished_campaign
from campaigns.goals.replay import replay
from campaigns.management.ratings_files import add_file_arguments, column_tables, read_files
from campaigns.protocols import protocols
from campaigns.ratings.readers.base import Reading
from evalsite.common.commands import FileCommand
from evalsite.common.errors import InputError
from mtcore.display.tables import Column, Table

_MOST_RUNS = 100_000
_MEASURES = {"best": "Found the best", "ranking": "Pairs in the right order"}


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add_file_arguments(parser)
        scoring = [key for key, protocol in protocols().items() if protocol.gives_one_score]
        add("--protocol", required=True, choices=scoring)
        add("--goal", choices=_MEASURES, default="best")
        add("--budget", default="0.3", help="the share of the ratings to use, as 0.3 or 30%%")
        add("--runs", type=int, default=200)
        add("--seed", type=int, default=1)
        add("--exclude", action="append", default=[], metavar="SYSTEM", help="can be repeated")
        add("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        share = _share(options["budget"])
        if not 0 < options["runs"] <= _MOST_RUNS or options["seed"] < 0:
            raise InputError(f"--runs is 1 to {_MOST_RUNS:,}, and --seed is not negative.")
        found = read_files(options)
        report = _report(found, options, share)
        paragraphs = chain(_paragraphs(report), column_tables(found))
        self.print_report(report, paragraphs, report["warnings"], options["json"])


def _share(text: str) -> float:
    number = text.strip().replace(",", ".")
    try:
        share = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share <= 1:
        raise InputError(f"--budget is a share of the ratings, such as 0.3 or 30%, not “{text}”.")
    return share


def _report(found: Reading, options: dict[str, Any], share: float) -> dict[str, Any]:
    sign = found.protocol.sign
    span = found.scale.span
    try:
        finished, warnings = finished_campaign(found.ratings, sign, span, options["exclude"])
    except InputError as error:
        raise InputError(f"{', '.join(options['ratings'])}: {error}") from None
    outcome = replay(finished, options["goal"], share, options["runs"], options["seed"])
    order = (-finished.scores.mean(axis=0)).argsort(kind="stable")
    return asdict(outcome) | {
        **{name: options[name] for name in ("goal", "runs", "seed")},
        "budget": share,
        "segments": len(finished.scores),
        "systems": [finished.systems[index] for index in order],
        "columns": found.outline.listed_columns(),
        "warnings": found.warnings + warnings,
    }


def _paragraphs(report: dict[str, Any]) -> Iterator[str]:
    title = (
        f"{len(report['systems'])} systems, {report['segments']:,} segments, "
        f"{report['budget'] * 100:g}% of the ratings, {report['runs']:,} runs"
    )
    figures = (_MEASURES[report["goal"]], "Standard error")
    columns = [Column("Allocation"), *(Column(name, "number", 3) for name in figures)]
    rows = [
        (label, report[key], report[f"{key}_error"])
        for key, label in (("planned", "With the goal"), ("uniform", "Uniform"))
    ]
    yield Table("replay", title, columns, rows).text()
    yield (
        f"By all ratings, {report['systems'][0]} is best. The planner used {report['spent']:.1%} "
        f"of them on average, and stopped with a decision in {report['decided']:.0%} of the runs. "
        f"Its answer held on this test set in {report['on_this_test_set']:.0%}, and was confirmed "
        f"for new documents like these in {report['confirmed']:.0%}."
    )
