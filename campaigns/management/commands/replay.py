from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

from campaigns.goals.finished_campaign import finished_campaign, with_metrics, with_sources
from campaigns.goals.replay import replay
from campaigns.goals.replay_design import Design
from campaigns.management.ratings_files import add_file_arguments, column_tables, read_files
from campaigns.models.campaigns import LONGEST_STRETCH
from campaigns.protocols import protocols
from campaigns.protocols.declaring import declared
from campaigns.protocols.marking import MarkingOptions
from campaigns.ratings.readers.base import Reading
from campaigns.ratings.readers.placing import place_ratings
from campaigns.results.score_files import scores_beside
from evalsite.common.commands import FileCommand
from evalsite.common.errors import InputError
from mtcore.display.tables import Column, Table
from mtcore.files.input_file import InputFile
from mtcore.testsets.assemble import read_source

_MOST_RUNS = 100_000
_ALLOCATIONS = {"planned": "With the goal", "uniform": "Uniform", "wmt26": "WMT26’s rule"}
_MEASURES = {"best": "Found the best", "ranking": "Pairs in the right order"}


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add_file_arguments(parser)
        scoring = [key for key, protocol in protocols().items() if protocol.gives_one_score]
        add("--protocol", required=True, choices=scoring)
        add("--goal", choices=_MEASURES, default="best")
        add("--budget", default="0.3", help="the share of the ratings to use, as 0.3 or 30%%")
        add("--budget-in", choices=("ratings", "words"), default="ratings", help="what it counts")
        add("--source", metavar="FILE", help="the source text, for a budget in words")
        add("--by-document", action="store_true", help="deal whole documents")
        add("--stretch", type=int, metavar="N", help="the most segments on a document's page")
        add("--per-screen", type=int, default=1, metavar="N", help="translations on a screen")
        scores = "metric scores that the planner may use; can be repeated"
        add("--scores", action="append", default=[], metavar="FILE", help=scores)
        add("--runs", type=int, default=200)
        add("--seed", type=int, default=1)
        add("--exclude", action="append", default=[], metavar="SYSTEM", help="can be repeated")
        add("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        share = _share(options["budget"])
        if not 0 < options["runs"] <= _MOST_RUNS or options["seed"] < 0:
            raise InputError(f"--runs is 1 to {_MOST_RUNS:,}, and --seed is not negative.")
        design = _design(options)
        found = read_files(options)
        report = _report(found, options, share, design)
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


def _design(options: dict[str, Any]) -> Design:
    stretch = options["stretch"]
    if stretch is not None and not options["by_document"]:
        raise InputError("--stretch cuts whole documents, so it needs --by-document.")
    if stretch is not None and not 1 <= stretch <= LONGEST_STRETCH:
        raise InputError(f"--stretch is 1 to {LONGEST_STRETCH}.")
    fewest, most = declared(MarkingOptions)["per_screen"].limits
    if not fewest <= options["per_screen"] <= most:
        raise InputError(f"--per-screen is {fewest} to {most}.")
    if options["by_document"]:
        stretch = stretch or LONGEST_STRETCH
    return Design(stretch, options["per_screen"], options["budget_in"] == "words")


def _sources(found: Reading, path: str, encoding: str) -> dict[int | str, str]:
    file = InputFile.open(path, encoding)
    texts = read_source(file)
    indices = place_ratings(found, texts, file.name)
    return {segment: (texts.source or [])[index] for segment, index in indices.items()}


def _report(
    found: Reading, options: dict[str, Any], share: float, design: Design
) -> dict[str, Any]:
    sign, span, encoding = found.protocol.sign, found.scale.span, options["encoding"]
    sources = _sources(found, options["source"], encoding) if options["source"] else {}
    scored = scores_beside(found, options["scores"], options["documents"], encoding)
    try:
        finished, warnings = finished_campaign(found.ratings, sign, span, options["exclude"])
    except InputError as error:
        raise InputError(f"{', '.join(options['ratings'])}: {error}") from None
    finished = with_sources(finished, sources)
    if scored:
        finished = with_metrics(finished, scored, warnings)
    outcome = replay(finished, options["goal"], share, options["runs"], options["seed"], design)
    order = (-finished.scores.mean(axis=0)).argsort(kind="stable")
    repeated = ("goal", "runs", "seed", "budget_in", "by_document", "per_screen")
    return asdict(outcome) | {
        **{name: options[name] for name in repeated},
        "budget": share,
        "segments": len(finished.scores),
        "documents": len(set(finished.documents) - {""}),
        "systems": [finished.systems[index] for index in order],
        "metrics": scored.metrics if scored else [],
        "columns": found.outline.listed_columns(),
        "warnings": found.warnings + warnings,
    }


def _paragraphs(report: dict[str, Any]) -> Iterator[str]:
    title = f"{len(report['systems'])} systems, {report['segments']:,} segments"
    if report["by_document"]:
        title += f" in {report['documents']:,} documents"
    if report["per_screen"] > 1:
        title += f", {report['per_screen']} on a screen"
    title += f", {report['budget'] * 100:g}% of the {report['budget_in']}, {report['runs']:,} runs"
    figures = (_MEASURES[report["goal"]], "Standard error")
    columns = [Column("Allocation"), *(Column(name, "number", 3) for name in figures)]
    rows = [
        (label, report[key], report[f"{key}_error"])
        for key, label in _ALLOCATIONS.items()
        if report[key] is not None
    ]
    yield Table("replay", title, columns, rows).text()
    yield (
        f"By all ratings, {report['systems'][0]} is best. The planner used {report['spent']:.1%} "
        f"of the {report['budget_in']} on average, and stopped with a decision in "
        f"{report['decided']:.0%} of the runs. "
        f"Its answer held on this test set in {report['on_this_test_set']:.0%}, and was confirmed "
        f"for new documents like these in {report['confirmed']:.0%}."
    )
    if report["squared_error"] is not None:
        yield _squared_errors(report)


def _squared_errors(report: dict[str, Any]) -> str:
    columns = [Column("Of"), *(Column(n, "number", 4) for n in ("Ratings alone", "With scores"))]
    keys = {"Systems’ means": "squared_error", "Differences": "squared_error_of_differences"}
    rows = [(label, report[key], report[f"{key}_with_scores"]) for label, key in keys.items()]
    return Table("errors", "Mean squared error under uniform allocation", columns, rows).text()
