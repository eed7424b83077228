from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from evalsite.common.commands import FileCommand
from mtcore.display.tables import Column, Table
from mtcore.files.column_roles import TableColumn, parse_choices
from mtcore.files.input_file import InputFile
from mtcore.management.layout_options import add_layout_options, layout_from
from mtcore.scoring.score_files import summary, table
from mtcore.scoring.score_files.base import ScoreChoices
from mtcore.scoring.score_files.reading import ScoreReading
from mtcore.testsets.assemble import add_translations, check_source, read_main_file
from mtcore.testsets.formats.base import Choices, Texts
from mtcore.testsets.formats.roles import ROLES

_SHOWN_CHARACTERS = 200
_SCORE_ROLES = ", ".join(table.ROLES)


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE")
        add("--source-lang", default="", metavar="L", help="for a file with several languages")
        add("--target-lang", default="", metavar="L")
        roles = f"a table's heading or column number, and one of: {', '.join(ROLES)}"
        add("--column", action="append", default=[], metavar="COLUMN=ROLE", help=roles)
        add("--header", choices=("yes", "no"), help="whether a table's first row names its columns")
        add_layout_options(parser)
        add("--output", action="append", default=[], metavar="FILE", help="a system's; repeatable")
        scores = f"show these instead; repeatable. --column then gives their roles: {_SCORE_ROLES}"
        add("--scores", action="append", default=[], metavar="FILE", help=scores)
        add("--system", default="", metavar="NAME", help="for scores that name none")
        add("--encoding", default="", help="for files that are not Unicode")
        add("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        def opened(paths: list[str]) -> list[InputFile]:
            return [InputFile.open(path, options["encoding"]) for path in paths]

        (file,) = opened([options["file"]])
        roles = parse_choices(options["column"])
        own_roles = {} if options["scores"] else roles
        has_header = {"yes": True, "no": False}.get(options["header"])
        choices = Choices(options["source_lang"], options["target_lang"], own_roles, has_header)
        texts = read_main_file(file, choices, layout_from(options))
        if options["output"] or options["scores"]:
            check_source(file, texts)
            add_translations(texts, outputs=opened(options["output"]))
        if options["scores"]:
            chosen = ScoreChoices(system=options["system"], roles=roles)
            reading = ScoreReading(texts, file.name, chosen)
            reading.read(opened(options["scores"]))
            self._print_scores(reading, [*texts.warnings, *reading.warnings], options["json"])
        else:
            self._print_texts(file, texts, options["json"])

    def _print_scores(self, reading: ScoreReading, warnings: list[str], as_json: bool) -> None:
        metrics = [
            summary.summarise(*found, None, None, warnings) for found in reading.metrics.items()
        ]
        paragraphs = [*_columns(reading.columns), *(metric.table.text() for metric in metrics)]
        found = summary.report(metrics, reading.columns, warnings)
        self.print_report(found, paragraphs, warnings, as_json)

    def _print_texts(self, file: InputFile, texts: Texts, as_json: bool) -> None:
        # A file without a source can still be given as an output, unless its headings were unclear.
        translations = len(texts.references | texts.outputs)
        if not translations or (texts.columns and (texts.source is not None or translations > 1)):
            check_source(file, texts)
        listed = len(texts.places) if as_json else 0  # The text shows only three.
        report = {
            "format": texts.format_name,
            "source_lang": texts.source_lang or None,
            "target_lang": texts.target_lang or None,
            "columns": [column.to_json() for column in texts.columns],
            "segments": [_segment(texts, index) for index in range(listed)],
            "warnings": texts.warnings,
        }
        self.print_report(report, _paragraphs(texts), texts.warnings, as_json)


def _segment(texts: Texts, index: int) -> dict[str, Any]:
    place = texts.places[index]
    references = [column[index] for column in texts.references.values()]
    segment: dict[str, Any] = {
        "id": place.id or None,
        "source": texts.source[index] if texts.source else None,
        "reference": references[0] if references else None,
        "document": place.document or None,
        "origlang": place.origlang or None,
        "domain": place.domain or None,
        "note": place.note or None,
        "media": place.media or None,
        "references": references,
        "outputs": {name: column[index] for name, column in texts.outputs.items()},
    }
    if texts.marks:
        segment["spans"] = [asdict(mark) for mark in texts.marks.get(index, [])]
    return segment


def _paragraphs(texts: Texts) -> Iterator[str]:
    count = len(texts.places)
    facts = {
        "Format": texts.format_name,
        "Languages": f"{texts.source_lang or '?'} to {texts.target_lang or '?'}",
        "Segments": f"{count:,}",
        "Documents": len({place.document for place in texts.places} - {""}),
        "References": ", ".join(texts.references),
        "Outputs": ", ".join(texts.outputs),
    }
    yield "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact and fact != "? to ?")
    yield from _columns(texts.columns)
    source: Sequence[str | None] = texts.source or [None] * count
    columns = {"source": source, **texts.references, **texts.outputs}
    for index in sorted({0, (count - 1) // 2, count - 1}):
        lines = (f"  {name}: {_shown(column[index])}" for name, column in columns.items())
        yield "\n".join([f"Segment {index + 1:,}", *lines])


def _columns(columns: list[TableColumn]) -> Iterator[str]:
    if rows := [[column.heading, column.role or "not used"] for column in columns]:
        headings = [Column("Heading"), Column("Read as")]
        yield Table("columns", "Columns", headings, rows, most_shown=len(rows)).text()


def _shown(text: str | None) -> str:
    """Quoted and escaped, so that spaces show and a control character cannot steer a terminal."""
    if text is None:
        return "(none)"
    return f"{text[:_SHOWN_CHARACTERS]!r}..." if len(text) > _SHOWN_CHARACTERS else repr(text)
