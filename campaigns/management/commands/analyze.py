from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from textwrap import fill
from typing import Any

from campaigns.management.ratings_files import add_file_arguments, column_tables, read_files
from campaigns.protocols import protocols
from campaigns.results.estimates.conventions import CONVENTIONS
from campaigns.results.figures import Results
from campaigns.results.of_files import analyze_reading
from campaigns.results.report import report
from campaigns.results.score_files import scores_beside
from evalsite.common.commands import FileCommand
from evalsite.common.errors import file_errors
from mtcore.display.tables import Table

_WIDTH = 100


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add_file_arguments(parser)
        add("--protocol", required=True, metavar="KEY", help=f"one of: {', '.join(protocols())}")
        add("--weights", default="", help="for MQM, like “Major 5; Minor 1”")
        add("--only", default="", metavar="SPLIT=GROUP", help="one group, like domain=news")
        ways = "; ".join(f"{way.key}: {way.title}" for way in CONVENTIONS)
        add("--rank-by", default="", metavar="KEY", help=f"the order and clusters. {ways}")
        add("--exclude", action="append", default=[], metavar="RATER", help="can be repeated")
        helps = "metric scores of all segments, to sharpen a rated sample; can be repeated"
        add("--scores", action="append", default=[], metavar="FILE", help=helps)
        add("--report", metavar="FILE", help="also write a self-contained HTML report")
        add("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        reading = read_files(options, keep_excluded=True)
        scores = scores_beside(
            reading, options["scores"], options["documents"], options["encoding"]
        )
        results = analyze_reading(
            reading, options["only"], options["rank_by"], options["exclude"], scores
        )
        if path := options["report"]:
            title = ", ".join(Path(name).name for name in options["ratings"])
            with file_errors(path):
                Path(path).write_text(report(title, results), encoding="utf-8")
        figures = results.to_json() | {"columns": reading.outline.listed_columns()}
        paragraphs = chain(_paragraphs(results), column_tables(reading))
        self.print_report(figures, paragraphs, results.warnings, options["json"])


def _paragraphs(results: Results) -> Iterator[str]:
    yield from (f"{name}: {value}" for name, value in results.scope.items())
    yield fill(f"{results.conclusion} {results.figures.advice}", _WIDTH)
    yield from (fill(f"Note: {caveat}", _WIDTH) for caveat in results.caveats)
    for section in results.sections:
        tables = [part for part in section.parts if isinstance(part, Table) and not part.folded]
        # Whole texts do not fit a line.
        if section.key.endswith("disagreement") or (section.parts and not tables):
            continue
        yield f"{section.title}\n{'=' * len(section.title)}\n{fill(section.text, _WIDTH)}".strip()
        yield from (table.text() for table in tables)
    if results.methods:
        yield f"Methods\n=======\n{fill(' '.join(results.methods), _WIDTH)}"
