"""An environment in which our runner finds stand-ins for COMET and torch, which start at once.

`python -m benchmarks.comet_agreement` compares the real ones with comet-score.
"""

import venv

_TORCH = """
from unittest.mock import Mock
nn, set_float32_matmul_precision, cuda = Mock(), Mock(), Mock(is_available=lambda: False)
"""
# A score tells the lengths of its texts. The checkpoint's text says how to misbehave.
_COMET = """
import os, pathlib, time, types

class Model:
    hparams = {}
    encoder = types.SimpleNamespace(
        max_positions=32, tokenizer=lambda texts, verbose: {"input_ids": texts}
    )
    eval = half = set_embedding_cache = lambda self: self
    prepare_for_inference = lambda self, batch: batch

    def predict(self, samples, batch_size, **options):
        print("Libraries print all sorts of things.")
        with (self.path.parent / "calls").open("a") as calls:
            print(os.getpid(), len(samples), file=calls)
        self.prepare_for_inference(samples)
        match self.path.read_text():
            case "raises": raise RuntimeError("size mismatch\\nand many details")
            case "dies": os._exit(9)
            case "hangs": time.sleep(600)
            case "overflows": return types.SimpleNamespace(scores=[float("nan")] * len(samples))
        return types.SimpleNamespace(
            scores=[len(s["mt"]) + len(s["src"]) / 100 - len(s.get("ref", "")) for s in samples]
        )

def load_from_checkpoint(path):
    Model.path = pathlib.Path(path)
    return Model()
"""


def install(folder):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "torch.py").write_text(_TORCH)
    (packages / "comet.py").write_text(_COMET)
    (folder / "evalsite-requirements.txt").touch()
    return folder


def save_checkpoint(folder, content="weights", settings="class_identifier: regression_metric"):
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "checkpoints" / "model.ckpt").write_text(content)
    (folder / "hparams.yaml").write_text(settings)
    return folder


def calls(checkpoint):
    """The process and the number of samples, for each list that was scored."""
    path = checkpoint / "checkpoints" / "calls"
    lines = path.read_text().splitlines() if path.exists() else []
    return [tuple(map(int, line.split())) for line in lines]
