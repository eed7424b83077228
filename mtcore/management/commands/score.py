import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from itertools import chain, groupby
from typing import Any

from evalsite.common.commands import FileCommand
from evalsite.common.errors import InputError
from mtcore.display.tables import Column, Table
from mtcore.files.input_file import InputFile
from mtcore.management.endpoint_options import add_endpoint_options, chat_from
from mtcore.management.layout_options import add_layout_options, layout_from
from mtcore.management.progress_line import ProgressLine
from mtcore.metrics import DEFAULT_METRICS, metrics, metrics_named
from mtcore.metrics.base import Metric, Setup
from mtcore.metrics.pairs import paired_test_name
from mtcore.metrics.significance import TESTS
from mtcore.metrics.tokens import TOKENISERS
from mtcore.scoring.file_checks import FailedSegment, failed_segments, metrics_for
from mtcore.scoring.file_scores import (
    FileSet,
    Measured,
    ReadFiles,
    Result,
    ScoreReport,
    measure_files,
    read_files,
    score_report,
    setup_for,
    with_glossary_file,
)
from mtcore.scoring.gate import FAILED, run_gate, summary
from mtcore.scoring.verdict_table import verdict_table

_MOST_FAILURES = 10  # That are printed for one system and check.


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("outputs", nargs="+", metavar="OUTPUT")
        add("--ref", action="append", default=[], metavar="FILE", help="repeat it for several")
        gate = "test the outputs against it, write Markdown, and exit with 3 if one is worse"
        add("--baseline", metavar="FILE", help=gate)
        add("--source", metavar="FILE", help="for the metrics that read the source")
        add("--source-lang", default="", metavar="L")
        add("--target-lang", required=True, metavar="L", help="chooses the tokeniser")
        add("--tokenize", choices=TOKENISERS, help="in place of the target language's tokeniser")
        usual = f"by default {', '.join(DEFAULT_METRICS)}, and placeholders if the source has any"
        add("--metrics", help=f"of: {', '.join(metrics())}; {usual}")
        add("--glossary", metavar="FILE", help="a table or TBX; it adds the metric terminology")
        model = "the model of a learned metric; repeat it for each"
        add("--model", action="append", default=[], metavar="METRIC=MODEL", help=model)
        add("--significance", action="store_true", help="add intervals, and test every pair")
        add("--test", choices=TESTS, help="implies --significance; by default randomisation")
        add("--origlang", default="", metavar="L", help="only segments originally written in L")
        pharaoh = "for reordering, in Pharaoh format; repeat it for each output"
        add("--alignments", action="append", default=[], metavar="FILE", help=pharaoh)
        add_layout_options(parser)
        add("--encoding", default="", help="of all the files, if they are not Unicode")
        add("--json", action="store_true")
        add_endpoint_options(parser, has_sampling=False)

    def handle(self, *args: Any, **options: Any) -> None:
        keys = None if options["metrics"] is None else options["metrics"].replace(",", " ").split()
        aligned = ["reordering"] if options["alignments"] else []
        chosen = metrics_named([*(DEFAULT_METRICS if keys is None else keys), *aligned])
        encoding = options["encoding"]

        def opened(paths: Sequence[str]) -> list[InputFile]:
            return [InputFile.open(path, encoding) for path in paths]

        files = FileSet(
            opened([*options["outputs"], *filter(None, [options["baseline"]])]),
            opened(options["ref"]),
            InputFile.open(options["source"], encoding) if options["source"] else None,
            options["source_lang"],
            options["target_lang"],
            opened(options["alignments"]),
            options["origlang"],
            tokenize=options["tokenize"] or "",
            layout=layout_from(options),
            setup=_setup(options, chosen),
        )
        test = options["test"] or ("randomisation" if options["significance"] else None)
        read = read_files(files)
        if options["glossary"]:
            if not files.source:
                raise InputError("--glossary needs --source, in which it finds its terms.")
            read = with_glossary_file(read, InputFile.open(options["glossary"], encoding))
        if keys is None:
            keys = [metric.key for metric in metrics_for(None, read.texts)]
        chosen = metrics_for([*keys, *aligned], read.texts)
        if options["baseline"]:
            return self._gate(files, read, chosen, test, options["json"])
        measured = _measured(files, read, chosen)
        report = score_report(measured, read, test)
        failed = list(failed_segments(measured, read.texts))
        paragraphs = chain(_paragraphs(report, chosen, test), _failures(failed))
        as_json = {**report, "pairs": [vars(pair) for pair in report["pairs"]]}
        if any(metric.is_check for metric in chosen):
            as_json["failed_segments"] = [vars(each) for each in failed]
        self.print_report(as_json, paragraphs, report["warnings"], options["json"])

    def _gate(
        self, files: FileSet, read: ReadFiles, chosen: list[Metric], test: str | None, as_json: bool
    ) -> None:
        """The baseline is the last of the files."""
        if all(metric.is_style for metric in chosen):
            raise InputError("Style is neither better nor worse. Add a metric such as chrf.")
        if len(read.texts.outputs) > len(files.outputs):
            raise InputError("With --baseline, each file must hold one system’s translation.")
        measured = _measured(files, read, chosen)
        report = score_report(measured, read, test)
        found = run_gate(measured, read, list(read.texts.outputs)[-1], test or "randomisation")
        tested = [pair for pair in found.pairs if not metrics()[pair.metric].is_check]
        if tested and all(pair.p is None for pair in tested):
            report["warnings"].append("There are too few segments for a test, so none can fail.")
        figures = {**report, "pairs": [vars(pair) for pair in report["pairs"] or found.pairs]}
        paragraphs = summary(found, measured, report["segments"])
        self.print_report(
            figures | {"gate": asdict(found)}, paragraphs, report["warnings"], as_json
        )
        if not found.passed:
            raise SystemExit(FAILED)


def _measured(files: FileSet, read: ReadFiles, chosen: list[Metric]) -> Measured:
    with closing(ProgressLine(sys.stderr)) as line:
        setup = replace(read.texts.setup, progress=line.show, device=line.use)
        return measure_files(files, replace(read.texts, setup=setup), chosen)


def _setup(options: dict[str, Any], chosen: list[Metric]) -> Setup:
    models = {}
    for each in options["model"]:
        key, _, models[key] = each.partition("=")
        if not models[key].strip():
            likely = next((metric.key for metric in chosen if metric.takes_model), "bertscore")
            raise InputError(f"--model takes METRIC=MODEL, such as {likely}={key[:60]}.")
    open_chat = partial(chat_from, options) if options["endpoint"] else None
    return setup_for(chosen, models, open_chat)


def _paragraphs(report: ScoreReport, chosen: list[Metric], test: str | None) -> Iterator[str]:
    systems = report["systems"]
    columns = [Column("System"), *(Column(metric.name, "number") for metric in chosen)]
    rows = [[name, *(_cell(m, found[m.key]) for m in chosen)] for name, found in systems.items()]
    title = f"Segments: {report['segments']:,}" + (
        ". In brackets: each score's 95% interval" if test else ""
    )
    yield Table("scores", title, columns, rows, most_shown=len(rows)).text()
    if test and report["pairs"]:
        yield from _tests(report, chosen, test)
    yield "\n".join(line for metric in chosen for line in _signatures(report, metric))


def _failures(failed: Sequence[FailedSegment]) -> Iterator[str]:
    for (check, system), group in groupby(failed, lambda each: (each.check, each.system)):
        own = list(group)
        lines = [f"Segments in which {system} fails {check}: {len(own):,}"]
        for each in own[:_MOST_FAILURES]:
            notes = " ".join(finding["note"] for finding in each.findings)
            lines.append(
                f"  {each.segment}: {''.join(c if c.isprintable() else ' ' for c in notes)}"
            )
        if len(own) > _MOST_FAILURES:
            lines.append("  --json lists them all.")
        yield "\n".join(lines)


def _tests(report: ScoreReport, chosen: list[Metric], test: str) -> Iterator[str]:
    for metric in chosen:
        pairs = [pair for pair in report["pairs"] if pair.metric == metric.key]
        yield verdict_table("verdicts", metric, pairs).text()
    by_pair: dict[tuple[str, str], list[float | None]] = {}
    for pair in report["pairs"]:
        by_pair.setdefault((pair.a, pair.b), []).append(pair.p)
    columns = [Column("A"), Column("B"), *(Column(metric.name, "p") for metric in chosen)]
    rows = [(*names, *values) for names, values in by_pair.items()]
    title = f"Uncorrected p-values by {paired_test_name(test, len(report['systems']))}"
    yield Table("pairs", title, columns, rows, most_shown=len(rows)).text()


def _signatures(report: ScoreReport, metric: Metric) -> Iterator[str]:
    """One line, unless the systems were scored on different numbers of segments."""
    signed: dict[str, list[str]] = {}
    for name, found in report["systems"].items():
        signed.setdefault(found[metric.key]["signature"], []).append(name)
    for signature, names in signed.items():
        whose = f" of {', '.join(names)}" if len(signed) > 1 else ""
        yield f"{metric.name}{whose}: {signature}"


def _cell(metric: Metric, result: Result) -> str:
    show = Column("", "number", metric.digits).show
    cell = show(result["score"])
    if result.get("low") is not None:
        cell += f" [{show(result['low'])}, {show(result['high'])}]"
    if "adjusted" in result:
        cell += f", adjusted {show(result['adjusted'])}"
    return cell
