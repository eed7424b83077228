"""The metrics beside sacreBLEU, on WMT18 English-German. Each part runs alone.

python -m benchmarks.metrics command --systems 16   both command lines, start-up included
python -m benchmarks.metrics start                  one system's BLEU, and --help
python -m benchmarks.metrics tags                   TER over parts of speech, tagging aside
python -m benchmarks.metrics edits                  equal edit counts on every segment
python -m benchmarks.metrics growth                 time and memory at ten times the size
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from sacrebleu.metrics import TER

from mtcore.files.input_file import InputFile
from mtcore.metrics.base import AlignedTexts
from mtcore.metrics.edit_rates import ter_statistics
from mtcore.metrics.lexical.ter import edit_counts
from mtcore.metrics.style.tagging import tag_sequences
from mtcore.testsets.assemble import read_source

_SHARED = Path(os.environ.get("EVALSITE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
_DATA = _SHARED / "data" / "wmt18-ende"
_REFERENCE = _DATA / "reference.de"
_METRICS = ("bleu", "chrf", "ter")
_ROUNDS = 7


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def _run(*arguments: object, **environment: str) -> Run:
    began = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    )
    output = child.stdout.read() if child.stdout else ""
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed.")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - began, cpu, usage.ru_maxrss / 1024, output)


def _score(outputs: list[Path], reference: Path, **environment: str) -> Run:
    options = ["--ref", reference, "--target-lang", "de", "--json"]
    return _run("evalsite", "score", *outputs, *options, **environment)


def _lines(path: Path) -> list[str]:
    return InputFile.open(path).lines


def command(outputs: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        compiling, *runs = (_score(outputs, _REFERENCE, NUMBA_CACHE_DIR=cache) for _ in range(6))
    ours = sorted(runs)[len(runs) // 2]
    theirs = _run("sacrebleu", _REFERENCE, "-i", *outputs, "-m", *_METRICS, "-w", "6", "-q")
    found = json.loads(ours.output)["systems"].values()
    for own, other in zip(found, json.loads(theirs.output), strict=True):
        if [f"{own[key]['score']:.6f}" for key in _METRICS] != list(other.values())[1:]:
            raise SystemExit(f"The scores differ: {own} and {other}")
    print(f"{len(outputs)} systems, with equal scores. sacreBLEU: {theirs}")
    for name, run in (("Evalsite", ours), ("Evalsite, compiling its kernels", compiling)):
        print(f"{name}: {run}, {theirs.seconds / run.seconds:.1f} times as fast")


def start(outputs: list[Path]) -> None:
    """The three commands take turns, so that a change in the machine's speed meets all alike."""
    bleu = ["--ref", _REFERENCE, "--target-lang", "de", "--metrics", "bleu", "--json"]
    commands = {
        "sacreBLEU": ["sacrebleu", _REFERENCE, "-i", outputs[0], "-b", "-w", "6"],
        "Evalsite": ["evalsite", "score", outputs[0], *bleu],
        "evalsite --help": ["evalsite", "--help"],
    }
    rounds = [{name: _run(*words) for name, words in commands.items()} for _ in range(_ROUNDS)]
    (found,) = json.loads(rounds[0]["Evalsite"].output)["systems"].values()
    if f"{found['bleu']['score']:.6f}" != rounds[0]["sacreBLEU"].output.strip():
        raise SystemExit("The scores differ.")
    seconds = {name: median(runs[name].seconds for runs in rounds) for name in commands}
    for name, own in seconds.items():
        print(f"{name}: {own:.2f} s, {own / seconds['sacreBLEU']:.2f} of sacreBLEU's time")


def tags(outputs: list[Path]) -> None:
    texts = read_source(InputFile.open(_DATA / "source.en.sgm"))
    kept = [index for index, place in enumerate(texts.places) if place.origlang == "en"]
    sides = {"en": texts.source or [], "de": _lines(_REFERENCE)}
    corpus = AlignedTexts([], [], [], "en", "de")
    source, target = (
        tag_sequences(corpus, [[lines[index] for index in kept]], language, "universal")
        for language, lines in sides.items()
    )
    ter_statistics([["X"]], [["X"]])  # Loads the kernel.
    began, cpu = time.perf_counter(), time.process_time()
    found = ter_statistics(target, source)[0]
    ours, our_cpu = time.perf_counter() - began, time.process_time() - cpu
    began, cpu = time.perf_counter(), time.process_time()
    expected = TER()._extract_corpus_statistics(target[0], source)
    theirs, their_cpu = time.perf_counter() - began, time.process_time() - cpu
    if found.tolist() != expected:
        raise SystemExit("The edit counts differ.")
    print(f"{len(kept):,} segments, with equal edit counts. sacreBLEU: {theirs:.1f} s.")
    print(f"Evalsite: {ours:.3f} s, {theirs / ours:.0f} times as fast")
    print(f"By CPU time: {their_cpu:.1f} s and {our_cpu:.3f} s, {their_cpu / our_cpu:.0f} times")


def _differing_segments(path: Path) -> list[int]:
    output, reference = _lines(path), _lines(_REFERENCE)
    ours = edit_counts(output, reference, "de", case_sensitive=False).tolist()
    theirs = TER()._extract_corpus_statistics(output, [reference])
    return [n for n, (a, b) in enumerate(zip(ours, theirs, strict=True), 1) if a != b]


def edits(outputs: list[Path]) -> None:
    with ProcessPoolExecutor(2) as pool:
        found = dict(zip(outputs, pool.map(_differing_segments, outputs), strict=True))
    if differing := {path.stem: numbers for path, numbers in found.items() if numbers}:
        raise SystemExit(f"The edit counts differ: {differing}")
    print(f"Equal edit counts on all {len(outputs) * len(_lines(_REFERENCE)):,} segments.")


def growth(outputs: list[Path]) -> None:
    _score(outputs[:1], _REFERENCE)  # Compiles the kernels if need be.
    runs = []
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, path.name) for path in (_REFERENCE, *outputs)]
            for original, path in zip((_REFERENCE, *outputs), paths, strict=True):
                path.write_bytes(original.read_bytes() * copies)
            runs.append(_score(paths[1:], paths[0]))
        segments = json.loads(runs[-1].output)["segments"]
        print(f"{len(outputs)} systems, {segments:,} segments: {runs[-1]}")
    small, large = runs
    print(f"Time grew {large.seconds / small.seconds:.1f} times", end=", ")
    print(f"and memory {large.megabytes / small.megabytes:.1f} times.")


def main() -> None:
    parts = {part.__name__: part for part in (command, start, tags, edits, growth)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--systems", type=int, default=16, choices=range(2, 17), metavar="2-16")
    options = parser.parse_args()
    parts[options.part](sorted(_DATA.glob("systems/*.de"))[: options.systems])


if __name__ == "__main__":
    main()
