"""Translate standard input to standard output, line by line."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.nmt.cards import nvidia_cards
from mtcore.nmt.cli.options import add_settings, add_shared
from mtcore.nmt.data.lines import TextFile, read_lines
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.results import Translation, Translator, translate_in_chunks
from mtcore.nmt.settings import Decoding, settings_from

_CHUNK = 5000  # Lines that are sorted by length together.


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        help="A folder from `train`, a Hugging Face name or folder, or an endpoint’s model.",
    )
    add_shared(parser)
    add("--prompt", default="", help="Text that a pretrained model gets before each sentence.")
    fused = "A language model with the same vocabulary, for shallow fusion."
    add("--language-model", type=Path, metavar="MODEL", help=fused)
    scoring = "Translate nothing: print the log-probability and the tokens of these translations."
    add("--score", type=Path, metavar="FILE", help=scoring)
    add_settings(parser, "decoding", Decoding)


def run(options: dict[str, Any]) -> None:
    decoding = settings_from(Decoding, options)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evalsite"
    path = find_model(options["model"], cache)
    source_lang, target_lang = options["source_lang"], options["target_lang"]
    fused = options["language_model"]
    system = open_translator(path, source_lang, target_lang, options["prompt"], fused)
    report: dict[str, object] = {"model": options["model"], **system.provenance}
    report["device"] = system.device
    if system.device.startswith("CPU") and nvidia_cards():
        print(f"Warning: this runs on the {system.device}", file=sys.stderr)
    lines = read_lines(sys.stdin.buffer, "Standard input", options["encoding"])
    as_json = options["json"]
    if options["score"]:
        sources, targets = list(lines), list(TextFile(options["score"], options["encoding"]))
        if len(targets) != len(sources):
            counts = f"{len(targets):,} lines, but standard input has {len(sources):,}"
            raise InputError(f"{options['score']} has {counts}.")
        scores = system.score(sources, targets)
        rows = [{"log_probability": s.log_probability, "pieces": s.tokens} for s in scores]
        report |= {"scores": rows, "warnings": []}
        if not as_json:
            write("".join(f"{s.log_probability:.4f}\t{s.tokens}\n" for s in scores))
    else:
        translations, warnings = _translate(system, lines, decoding, collect=as_json)
        report["decoding"] = decoding.record(fused=bool(fused))
        report |= {"translations": [asdict(each) for each in translations], "warnings": warnings}
    if as_json:
        write(json.dumps(report, ensure_ascii=False, indent=1) + "\n")


def _translate(
    system: Translator, lines: Iterator[str], decoding: Decoding, collect: bool
) -> tuple[list[Translation], list[str]]:
    """Prints as it goes, or else collects the translations. It returns those and the warnings."""
    collected: list[Translation] = []
    truncated: list[int] = []
    unknown: list[int] = []
    done = 0
    size = 1 if sys.stdin.isatty() else _CHUNK
    for results in translate_in_chunks(system, lines, decoding, size, "Standard input, line"):
        truncated += [number for number, result in enumerate(results, done + 1) if result.cut]
        unknown += [number for number, result in enumerate(results, done + 1) if result.unknown]
        done += len(results)
        if collect:
            collected += results
        else:
            write("".join(f"{result.text}\n" for result in results))
    faults = {
        "were truncated at the length limit": truncated,
        "may lack characters that the model cannot read or write": unknown,
    }
    warnings = [
        f"{len(numbers):,} of {done:,} outputs {fault}, first in line {numbers[0]:,}."
        for fault, numbers in faults.items()
        if numbers
    ]
    if not collect:
        sys.stderr.writelines(f"Warning: {warning}\n" for warning in warnings)
    return collected, warnings


def write(text: str) -> None:
    """In UTF-8, whatever the terminal's locale."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
