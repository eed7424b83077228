"""Peak memory of cleaning, encoding and streaming one epoch, by the size of the corpus.

python -m benchmarks.corpus_memory [LINES ...]

The lines are random words. The vocabulary is learned beforehand, as training learns it from a
sample of a fixed size.
"""

import multiprocessing
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from mtcore.nmt.data.cleaning import clean
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.encoded import Stream, encode
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.vocabulary import Vocabulary, learn_vocabulary
from mtcore.nmt.settings import CleaningRules

WORDS = [f"w{n:x}" for n in range(2000)]
LANGUAGES = ("en", "de")


def measure(lines: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "text").open("w") as file:
            file.writelines(" ".join(random.choices(WORDS, k=8)) + "\n" for _ in range(lines))
        learn_vocabulary(WORDS, folder / "vocabulary", "bpe", 4000)
        start = time.perf_counter()
        clean(CorpusFiles((TextFile(folder / "text"),) * 2, LANGUAGES), folder, CleaningRules())
        vocabulary = Vocabulary(folder / "vocabulary", LANGUAGES)
        encode(CorpusFiles.in_folder(folder, LANGUAGES), vocabulary, folder, lambda text: None)
        stream, seen = Stream(folder, 2, 8192, seed=1), 0
        while seen < stream.lines:
            seen += len(stream.take()[0])
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter() - start


def main() -> None:
    first = None
    for lines in map(int, sys.argv[1:] or (500_000, 2_500_000)):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            kilobytes, seconds = pool.apply(measure, [lines])
        ratio = kilobytes / (first := first or kilobytes)
        print(f"{lines:,} pairs: {kilobytes / 1024:.0f} MB, ratio {ratio:.2f}, {seconds:.0f} s")


if __name__ == "__main__":
    main()
