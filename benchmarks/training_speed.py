"""Training throughput on Multi30k against the eole toolkit, at the same size and batch.

python -m benchmarks.training_speed --eole PYTHON

PYTHON is the interpreter of an environment with `eole` and `aiohttp` and the same torch.
"""

import json
import re
import subprocess
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import harmonic_mean

import sentencepiece

from benchmarks.multi30k import DATA, lines
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import PRESETS, TrainingSettings
from mtcore.nmt.training.run import train

PRESET, BATCH_TOKENS, DROPOUT = PRESETS["small"], 2048, 0.1
EOLE_PRECISIONS = {
    "float32 (its default)": {"compute_dtype": "fp32"},
    "bf16, mixed": {"compute_dtype": "bf16"},
    "bf16, pure": {"compute_dtype": "bf16", "use_amp": False},
}


def ours(folder: Path, steps: int) -> tuple[float, str]:
    def corpus(name: str) -> CorpusFiles:
        return CorpusFiles(
            tuple(TextFile(DATA / f"{name}.{x}") for x in ("en", "de")), ("en", "de")
        )

    size = {"preset": "small", "batch_tokens": BATCH_TOKENS, "dropout": DROPOUT}
    settings = TrainingSettings("en", "de", steps=steps, validations=1, **size)
    marks = []

    def watch(progress: RunProgress) -> None:
        marks.append((progress.step, progress.tokens, progress.seconds))

    result = train(TrainingRequest(settings, [Part(corpus("train"))], corpus("val")), folder, watch)
    first = next(mark for mark in marks if mark[0] >= steps // 5)
    return (marks[-1][1] - first[1]) / (marks[-1][2] - first[2]), result.device


def write_pieces(model: Path, folder: Path) -> None:
    """eole gets the same pieces, split beforehand, so that it spends no time on them."""
    pieces = sentencepiece.SentencePieceProcessor(str(ModelFolder(model).vocabulary))
    for language in ("en", "de"):
        split = pieces.encode(lines(f"train.{language}"), out_type=str)
        (folder / language).write_text("".join(" ".join(line) + "\n" for line in split), "utf-8")
    entries = (f"{pieces.id_to_piece(n)}\t1\n" for n in range(4, len(pieces)))
    (folder / "vocabulary").write_text("".join(entries), "utf-8")


def theirs(python: str, folder: Path, steps: int, precision: dict) -> float:
    model = {
        "architecture": "transformer",
        "layers": PRESET.layers,
        "hidden_size": PRESET.width,
        "heads": PRESET.heads,
        "transformer_ff": PRESET.feed_forward,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "embeddings": {"word_vec_size": PRESET.width},
    }
    training = precision | {
        "model_path": "eole-model",
        "train_steps": steps,
        "batch_type": "tokens",
        "batch_size": BATCH_TOKENS,
        "normalization": "tokens",
        "bucket_size": 29_000,
        "num_workers": 0,
        "optim": "adamw",
        "learning_rate": 5e-4,
        "param_init_method": "xavier_uniform",
        "label_smoothing": 0.1,
        "dropout": [DROPOUT],
        "attention_dropout": [0.0],
    }
    config = {
        "data": {"train": {"path_src": "en", "path_tgt": "de"}},
        "src_vocab": "vocabulary",
        "share_vocab": True,
        "report_every": steps // 5,
        "seed": 1,
        "model": model,
        "training": training,
    }
    (folder / "eole.yaml").write_text(json.dumps(config))
    command = [python, "-m", "eole.bin.main", "train", "-config", "eole.yaml"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    speeds = [float(speed) for speed in re.findall(r"/ *(\d+) tok/s", run.stderr + run.stdout)]
    if len(speeds) < 5:
        raise SystemExit(f"eole did not train:\n{run.stderr[-2000:]}")
    return harmonic_mean(speeds[1:])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--eole", required=True, metavar="PYTHON")
    parser.add_argument("--steps", type=int, default=30, help="The first fifth is not timed.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        speed, device = ours(folder / "model", options.steps)
        print(f"Evalsite ({device}): {speed:,.0f} target tokens/s", flush=True)
        write_pieces(folder / "model", folder)
        for name, precision in EOLE_PRECISIONS.items():
            other = theirs(options.eole, folder, options.steps, precision)
            print(f"eole, {name}: {other:,.0f}; ratio {speed / other:.2f}", flush=True)


if __name__ == "__main__":
    main()
