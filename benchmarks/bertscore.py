"""BERTScore against the bert-score package. `python -m benchmarks.bertscore [--segments N]`

Both score WMT18's 16 English-German systems on the same random segments, and are timed in CPU
seconds with the loading of the model. The package loads it once and keeps its default batches.
It is used in the usual way, with a call for each system, and in its fastest, with all systems in
one call, where it too encodes each distinct text once.
"""

import random
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable

import numpy as np
from bert_score import BERTScorer

from benchmarks.finished_campaigns import DATA
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.measuring import Translations, measure

_MODEL, _LAYER = "google-bert/bert-base-multilingual-cased", 9
_ROUNDING = 0.001  # On the scale to 100.
Texts = dict[str, list[str]]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=64, help="best a multiple of 64")
    outputs, reference = _texts(parser.parse_args().segments)
    distinct = len({text for column in (*outputs.values(), reference) for text in column})
    print(f"{len(outputs)} systems, {len(reference)} segments, {distinct} distinct texts")
    _ours({"any": reference[:1]}, reference[:1])  # The download and the imports are not timed.
    ours, seconds = _timed(_ours, outputs, reference)
    print("| Program | CPU seconds | Ratio | Largest difference |")
    print(f"| Evalsite | {seconds:.1f} | 1 | |", flush=True)
    for name, way in [("a call for each system", _each_system), ("one call", _one_call)]:
        theirs, own = _timed(way, outputs, reference)
        difference = np.abs(ours - theirs).max()
        print(f"| bert-score, {name} | {own:.1f} | {own / seconds:.2f} | {difference:.5f} |")
        if difference > _ROUNDING:
            sys.exit("The scores differ.")


def _texts(count: int) -> tuple[Texts, list[str]]:
    folder = DATA / "wmt18-ende"
    files = [folder / "reference.de", *sorted((folder / "systems").iterdir())]
    columns = [file.read_text("utf-8").removesuffix("\n").split("\n") for file in files]
    chosen = random.Random(0).sample(range(len(columns[0])), count)
    reference, *outputs = ([column[i] for i in chosen] for column in columns)
    return dict(zip((file.stem for file in files[1:]), outputs, strict=True)), reference


def _timed(
    way: Callable[[Texts, list[str]], np.ndarray], outputs: Texts, reference: list[str]
) -> tuple[np.ndarray, float]:
    start = time.process_time()
    return way(outputs, reference), time.process_time() - start


def _ours(outputs: Texts, reference: list[str]) -> np.ndarray:
    setup = Setup({"bertscore": _MODEL})
    texts = Translations(outputs, {"reference": reference}, "de", setup=setup)
    return np.array(
        [own.segment_scores() for own in measure(metrics()["bertscore"], texts).values()]
    )


def _each_system(outputs: Texts, reference: list[str]) -> np.ndarray:
    scorer = BERTScorer(_MODEL, _LAYER)
    return 100 * np.array([scorer.score(own, reference)[2].numpy() for own in outputs.values()])


def _one_call(outputs: Texts, reference: list[str]) -> np.ndarray:
    together = [text for column in outputs.values() for text in column]
    _, _, found = BERTScorer(_MODEL, _LAYER).score(together, reference * len(outputs))
    return 100 * found.numpy().reshape(len(outputs), -1)


if __name__ == "__main__":
    main()
