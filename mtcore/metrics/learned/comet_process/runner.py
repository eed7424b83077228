"""The program that runs in COMET's environment, where it can import nothing of Evalsite's.

It reads one line of JSON: `checkpoint`, and `lists` of samples, each with `src`, `mt` and perhaps
`ref`. It writes lines of JSON, each with one of `device`, `progress`, `scores` (for each sample of
one list, its score and whether it was cut) or `error`. It ends when its input is closed.
"""

import json
import logging
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from typing import Any

Sample = dict[str, str]
Say = Callable[..., None]
_BATCH = 16  # As in comet-score. In half precision, other batches round differently.


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    _exit_with_parent()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the libraries print must not be taken for an answer.

    def say(**message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    try:
        _score(request["checkpoint"], request["lists"], say)
    except Exception as error:
        traceback.print_exc()
        cause = str(error).strip().split("\n")[0]
        say(error=f"{type(error).__name__}: {cause}")


def _exit_with_parent() -> None:
    # On Windows, importing numpy looks at standard input, and hangs while that is being read.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _score(checkpoint: str, lists: list[list[Sample]], say: Say) -> None:
    """Each step is comet-score's, so that the scores are too."""
    warnings.simplefilter("ignore")
    import comet
    import torch

    logging.disable(logging.WARNING)
    torch.set_float32_matmul_precision("high")
    gpus = int(torch.cuda.is_available())
    say(device=torch.cuda.get_device_name() if gpus else "CPU. COMET’s torch finds no NVIDIA card.")
    model = comet.load_from_checkpoint(checkpoint).eval().half()
    if not gpus:
        _multiply_in_float32()
    model.set_embedding_cache()
    prepare, done, total = model.prepare_for_inference, 0, sum(map(len, lists))

    def prepare_and_report(batch: list[Sample]) -> Any:
        nonlocal done
        say(progress=done / total)
        done += len(batch)
        return prepare(batch)

    model.prepare_for_inference = prepare_and_report
    for samples in lists:
        found = model.predict(samples, _BATCH, gpus=gpus, progress_bar=False, num_workers=0)
        cut = [_is_cut(model, sample) for sample in samples]
        say(scores=list(zip(found.scores, cut, strict=True)))


def _multiply_in_float32() -> None:
    """Most processors multiply half-precision matrices several times slower than float32 ones.

    They sum in float32 either way, so rounding the product gives what they would have given.
    """
    import torch

    linear = torch.nn.functional.linear

    def widened(input: Any, weight: Any, bias: Any = None) -> Any:
        product = linear(input.float(), weight.float(), None if bias is None else bias.float())
        return product.to(input.dtype)

    torch.nn.functional.linear = widened


def _is_cut(model: Any, sample: Sample) -> bool:
    encoder = model.encoder
    joined = model.hparams.get("input_segments")  # Some models read their texts as one.
    texts = [text for side, text in sample.items() if not joined or side in joined]
    lengths = [len(tokens) for tokens in encoder.tokenizer(texts, verbose=False)["input_ids"]]
    together = sum(lengths) + (len(lengths) - 1) * (encoder.size_separator - 2) if joined else 0
    return max(lengths) > encoder.max_positions - 2 or together > encoder.max_positions


if __name__ == "__main__":
    main()
