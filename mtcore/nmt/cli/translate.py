"""Translate standard input to standard output, line by line."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.nmt.cli.options import add_settings, add_shared
from mtcore.nmt.data.lines import TextFile, read_lines
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.results import TooLong, Translator
from mtcore.nmt.settings import Decoding, settings_from

_CHUNK = 5000  # Lines that are sorted by length together.


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="A folder from `train`, or a Hugging Face name or folder.")
    add_shared(parser)
    add("--prompt", default="", help="Text that a pretrained model gets before each line.")
    fused = "A language model with the same vocabulary, for shallow fusion."
    add("--language-model", type=Path, metavar="MODEL", help=fused)
    scoring = "Translate nothing: print the log-probability and the tokens of these translations."
    add("--score", type=Path, metavar="FILE", help=scoring)
    add_settings(parser, "decoding", Decoding)


def run(options: dict[str, Any]) -> None:
    decoding = settings_from(Decoding, options)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evalsite"
    path = find_model(options["model"], cache)
    languages, fused = (options["source_lang"], options["target_lang"]), options["language_model"]
    system = open_translator(path, *languages, options["prompt"], fused)
    report = {"model": options["model"], **system.provenance}
    lines = read_lines(sys.stdin.buffer, "Standard input", options["encoding"])
    if options["score"]:
        rows = _scores(system, list(lines), TextFile(options["score"], options["encoding"]))
        report |= {"scores": rows, "warnings": []}
        if not options["json"]:
            _write("".join(f"{row['log_probability']:.4f}\t{row['pieces']}\n" for row in rows))
    else:
        report |= {"decoding": decoding.record(fused=bool(fused))}
        report |= _translate(system, lines, decoding, options["json"])
    if options["json"]:
        _write(json.dumps(report, ensure_ascii=False, indent=1) + "\n")


def _translate(
    system: Translator, lines: Iterator[str], decoding: Decoding, collect: bool
) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    cut: list[int] = []
    done, size = 0, 1 if sys.stdin.isatty() else _CHUNK
    while chunk := list(islice(lines, size)):
        try:
            results = system.translate(chunk, decoding)
        except TooLong as error:
            number = done + error.index + 1
            raise InputError(f"Standard input, line {number:,}: {error.cause}") from None
        cut += [number for number, result in enumerate(results, done + 1) if result.cut]
        done += len(chunk)
        if collect:
            rows += map(asdict, results)
        else:
            _write("".join(f"{result.text}\n" for result in results))
    warning = f"{len(cut):,} of {done:,} outputs were cut at the length limit"
    warnings = [f"{warning}, first in line {cut[0]:,}."] if cut else []
    if warnings and not collect:
        print(f"Warning: {warnings[0]}", file=sys.stderr)
    return {"translations": rows, "warnings": warnings}


def _scores(system: Translator, sources: list[str], file: TextFile) -> list[dict[str, Any]]:
    targets = list(file)
    if len(targets) != len(sources):
        counts = f"{len(targets):,} lines, but standard input has {len(sources):,}"
        raise InputError(f"{file} has {counts}.")
    return [
        {"log_probability": s.log_probability, "pieces": s.tokens}
        for s in system.score(sources, targets)
    ]


def _write(text: str) -> None:
    """In UTF-8, whatever the terminal's locale."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
