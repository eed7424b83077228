"""English to German on Multi30k, from scratch, with the defaults of `evalsite train`.

python -m benchmarks.multi30k [--minutes 20] [--out DIR]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from sacrebleu.metrics import BLEU

from mtcore.nmt.data.lines import TextFile

SHARED = Path(os.environ.get("EVALSITE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
DATA = SHARED / "data" / "multi30k"
LANGUAGES = ["--source-lang", "en", "--target-lang", "de"]


def lines(name: str) -> list[str]:
    return list(TextFile(DATA / name))


def evalsite(*arguments: Any, text: bytes = b"") -> str:
    command = [sys.executable, "-m", "evalsite", *map(str, arguments)]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout.decode()


def train(minutes: float, out: Path, *options: str) -> dict[str, Any]:
    data = ["--parallel", DATA / "train.en", DATA / "train.de"]
    data += ["--dev", DATA / "val.en", DATA / "val.de"]
    budget = ["--minutes", minutes, "--out", out, "--json"]
    return json.loads(evalsite("train", *LANGUAGES, *data, *budget, *options))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--out", type=Path, help="Keep the model here.")
    options, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        out, start = options.out or Path(scratch), time.monotonic()
        run = train(options.minutes, out, *passed_on)
        print(f"{run['device']}: {run['step']:,} steps, {run['epochs']:.1f} epochs, ", end="")
        print(f"{(time.monotonic() - start) / 60:.1f} minutes with preparation")
        print(f"{run['checkpoint']}: validation BLEU {run['bleu']:.2f}\n{run['settings']}")
        source, bleu = (DATA / "test2016.en").read_bytes(), BLEU()
        for name, decoding in (("default beam", []), ("greedy", ["--beam", "1"])):
            output = evalsite("translate", out, *LANGUAGES, *decoding, text=source).split("\n")[:-1]
            score = bleu.corpus_score(output, [lines("test2016.de")]).score
            print(f"test2016, {name}: {score:.2f} ({bleu.get_signature()})")


if __name__ == "__main__":
    main()
