"""Are COMET's scores here those of comet-score? `python -m benchmarks.comet_agreement`

It needs `evalsite install comet`. It builds a checkpoint of each kind with random weights, scores
WMT18's texts with both programs, and fails if a segment's scores differ by more than rounding.
"""

import json
import resource
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from benchmarks.finished_campaigns import DATA
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.learned.comet_process import environment
from mtcore.metrics.measuring import Translations, measure

_FILES = {
    "source": "source.en",
    "reference": "reference.de",
    "UCAM": "systems/UCAM.de",
    "JHU": "systems/JHU.de",
}
_SYSTEMS = ("UCAM", "JHU")
_ROUNDING = 0.002  # Half precision has steps of 0.001 between 1 and 2.
# Each checkpoint, the metric, and whether there is a reference.
_CASES = [
    ("regression", "comet", True),
    ("referenceless", "comet", False),
    ("kiwi", "comet-qe", True),
    ("unified", "comet", True),
]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=40)
    parser.add_argument("--encoder", default="", help="such as FacebookAI/xlm-roberta-base")
    options = parser.parse_args()
    if missing := environment.missing_environment():
        sys.exit(missing)
    python = environment.python_in(environment.environment_folder())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        texts = _texts(folder, options.segments, has_long=not options.encoder)
        builder = Path(__file__).with_name("comet_checkpoints.py")
        _run(python, "-I", builder, folder, folder / "reference", options.encoder)
        differences = "Largest difference in a segment | In a system"
        print(f"| Checkpoint | Scores from | {differences} | CPU time, theirs to ours | Warnings |")
        cases = _CASES[:1] if options.encoder else _CASES
        largest = max(_compare(python, folder, texts, *case) for case in cases)
    sys.exit(f"The scores differ by {largest}." if largest > _ROUNDING else 0)


def _texts(folder: Path, count: int, has_long: bool) -> dict[str, list[str]]:
    """Real texts, but for an empty translation and one that is too long for the model."""
    texts = {
        name: (DATA / "wmt18-ende" / file).read_text("utf-8").split("\n")[:count]
        for name, file in _FILES.items()
    }
    texts["JHU"][0] = ""
    if has_long:
        texts["JHU"][1] = " ".join(texts["UCAM"])
    for name, lines in texts.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return texts


def _compare(
    python: Path, folder: Path, texts: dict[str, list[str]], kind: str, key: str, has_ref: bool
) -> float:
    checkpoint, saved = folder / kind / "checkpoints" / "model.ckpt", folder / "scores.json"
    command = [python.with_name("comet-score"), "--model", checkpoint, "--to_json", saved]
    command += ["--gpus", "0", "-s", folder / "source", "-t", *(folder / n for n in _SYSTEMS)]
    start = _seconds_of_children()
    _run(*command, *(["-r", folder / "reference"] if has_ref else []))
    between = _seconds_of_children()
    given = Translations(
        {name: texts[name] for name in _SYSTEMS},
        {"reference": texts["reference"]} if has_ref else {},
        "de",
        texts["source"],
        setup=Setup({key: str(checkpoint)}),
    )
    measured = measure(metrics()[key], given)
    ratio = (between - start) / (_seconds_of_children() - between)
    ours = np.array([each.segment_scores() for each in measured.values()])
    files = json.loads(saved.read_text("utf-8")).values()
    theirs = np.array([[segment["COMET"] for segment in file] for file in files])
    difference = float(np.abs(ours - theirs).max())
    cells = [kind, f"{theirs.min():.3f} to {theirs.max():.3f}"]
    of_a_system = np.abs((ours - theirs).mean(axis=1)).max()
    cells += [f"{difference:.4f}", f"{of_a_system:.5f}", f"{ratio:.1f}"]
    cells.append("; ".join(measured["JHU"].warnings))
    print(f"| {' | '.join(cells)} |", flush=True)
    return difference


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
