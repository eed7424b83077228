"""Both directions on Multi30k from monolingual text, with the defaults of `evalsite train`.

python -m benchmarks.unsupervised [--minutes 30] [--out DIR] [--dev] [--split val]
"""

import json
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from sacrebleu.metrics import BLEU

from benchmarks.multi30k import DATA, LANGUAGES, evalsite, lines
from mtcore.nmt.unsupervised.dictionary import Language, induce

DIRECTIONS = (("en", "de"), ("de", "en"))


def report(name: str, split: str, source: str, target: str, output: list[str]) -> None:
    score = (bleu := BLEU()).corpus_score(output, [lines(f"{split}.{target}")]).score
    print(f"{split}, {source} to {target}, {name}: {score:.2f} ({bleu.get_signature()})")


def word_by_word(split: str) -> None:
    dictionaries = induce(*(Language(tag, lines(f"mono.{tag}")) for tag in DIRECTIONS[0]))
    for (source, target), dictionary in zip(DIRECTIONS, dictionaries, strict=True):
        output = [dictionary.translate(line) for line in lines(f"{split}.{source}")]
        report("word by word", split, source, target, output)


def train(minutes: float, out: Path, dev: bool, options: list[str]) -> None:
    data = ["--mono", DATA / "mono.en", DATA / "mono.de"]
    data += ["--dev", DATA / "val.en", DATA / "val.de"] if dev else []
    flags, start = ["--minutes", minutes, "--out", out, "--json", *options], time.monotonic()
    run = json.loads(evalsite("train", "--method", "unsupervised", *LANGUAGES, *data, *flags))
    print(f"{run['device']}: {run['step']:,} steps, {run['epochs']:.1f} epochs, ", end="")
    print(f"{(time.monotonic() - start) / 60:.1f} minutes with preparation")
    kind = "round-trip" if run["round_trip"] else "validation"
    print(f"{run['checkpoint']}: {kind} BLEU {run['bleu']:.2f}\n{run['settings']}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="0 for the dictionary alone.")
    parser.add_argument("--out", type=Path, help="Keep the model here.")
    parser.add_argument("--dev", action="store_true", help="Validate on parallel pairs.")
    parser.add_argument("--split", default="test2016", help="Use val when trying settings.")
    options, passed_on = parser.parse_known_args()
    if not options.minutes:
        return word_by_word(options.split)
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        train(options.minutes, out, options.dev, passed_on)
        for source, target in DIRECTIONS:
            text = (DATA / f"{options.split}.{source}").read_bytes()
            languages = ["--source-lang", source, "--target-lang", target]
            output = evalsite("translate", out, *languages, "--beam", 4, text=text).split("\n")[:-1]
            report("beam 4", options.split, source, target, output)


if __name__ == "__main__":
    main()
