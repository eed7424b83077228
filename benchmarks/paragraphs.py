"""A model on Multi30k's test sentences, given one to a line and several to a line.

python -m benchmarks.paragraphs [MODEL] [--sentences 6] [--lines 50]
"""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

import sacrebleu

from benchmarks.multi30k import lines
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.sentences import BySentence
from mtcore.nmt.settings import Decoding


def joined(texts: list[str], size: int) -> list[str]:
    return [" ".join(texts[start : start + size]) for start in range(0, len(texts), size)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="google-t5/t5-small")
    parser.add_argument("--sentences", type=int, default=6, help="In each line.")
    parser.add_argument("--lines", type=int, default=50)
    options = parser.parse_args()
    size = options.sentences
    sources, references = (lines(f"test2016.{tag}")[: size * options.lines] for tag in ("en", "de"))
    with tempfile.TemporaryDirectory() as cache:
        system = open_translator(find_model(options.model, Path(cache)), "en", "de")
    assert isinstance(system, BySentence)
    ways = {
        "One sentence to a line": (system, sources, size),
        f"{size} to a line": (system, joined(sources, size), 1),
        f"{size} to a line, not split": (system.whole, joined(sources, size), 1),
    }
    for name, (translator, texts, together) in ways.items():
        output = joined([each.text for each in translator.translate(texts, Decoding())], together)
        bleu = sacrebleu.corpus_bleu(output, [joined(references, size)]).score
        print(f"{name}: {bleu:.1f} BLEU, {sum(len(text.split()) for text in output):,} words")


if __name__ == "__main__":
    main()
