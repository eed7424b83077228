"""One vector for each text, from a model in the layout of sentence-transformers."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from evalsite.common.errors import InputError
from mtcore.metrics.learned.encoders.comparing import Comparer
from mtcore.metrics.learned.encoders.encoder import Encoded, Encoder
from mtcore.metrics.learned.encoders.files import read_settings
from mtcore.metrics.learned.model_files import ModelFiles

Step = Callable[[torch.Tensor], torch.Tensor]

_POOLINGS: dict[str, Step] = {
    "cls": lambda vectors: vectors[0].clone(),  # A view would keep its whole batch in memory.
    "mean": lambda vectors: vectors.mean(dim=0),
    "max": lambda vectors: vectors.amax(dim=0),
}
_OLDER_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
_ACTIVATIONS: dict[str, Step] = {"Tanh": torch.tanh, "Identity": lambda vector: vector}


class SentenceComparer(Comparer[torch.Tensor]):
    def __init__(self, files: ModelFiles) -> None:
        if not (files.folder / "modules.json").exists():
            cause = "has no modules.json, so it is not a model of sentence-transformers"
            raise InputError(f"{files.name} {cause}.")
        first, *modules = read_settings(files.folder / "modules.json")
        kinds = [module["type"].rpartition(".")[2] for module in (first, *modules)]
        if first["path"] or kinds[:2] != ["Transformer", "Pooling"]:
            raise _unsupported(files, "does not begin with a Transformer and a Pooling")
        own = files.folder / "sentence_bert_config.json"
        settings = read_settings(own) if own.exists() else {}
        if settings.get("do_lower_case"):
            raise _unsupported(files, "sets do_lower_case")
        self.encoder = Encoder(files, longest=settings.get("max_seq_length") or 0)
        self._steps = [
            self._step(files, kind, files.folder / module["path"])
            for kind, module in zip(kinds[1:], modules, strict=True)
        ]

    def prepare(self, text: str) -> str:
        return text.strip()

    def summarise(self, encoded: Encoded) -> torch.Tensor:
        vector = encoded.vectors
        for step in self._steps:
            vector = step(vector)
        return _unit(vector)

    def similarity(self, output: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
        return output @ other

    def _step(self, files: ModelFiles, kind: str, folder: Path) -> Step:
        if kind == "Pooling":
            return _pooling(files, folder)
        if kind == "Dense":
            return _dense(files, folder, self.encoder.device)
        if kind == "Normalize":
            return _unit
        raise _unsupported(files, f"has a module of the kind {kind}")


def _unit(vector: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize(vector, dim=0)


def _pooling(files: ModelFiles, folder: Path) -> Step:
    """Older versions of sentence-transformers saved a flag for each way of pooling."""
    settings = read_settings(folder / "config.json")
    flags = [key.removeprefix("pooling_mode_") for key, on in settings.items() if on is True]
    older = "+".join(_OLDER_POOLINGS.get(f, f) for f in flags if f != "include_prompt")
    mode = str(settings.get("pooling_mode", older))
    if mode not in _POOLINGS:
        raise _unsupported(files, f"pools by {mode}")
    return _POOLINGS[mode]


def _dense(files: ModelFiles, folder: Path, device: torch.device) -> Step:
    settings = read_settings(folder / "config.json")
    activation = settings["activation_function"].rpartition(".")[2]
    if activation not in _ACTIVATIONS or settings.get("use_residual"):
        raise _unsupported(files, "has a Dense module that is not a plain one with Tanh")
    try:
        saved = load_file(folder / "model.safetensors")
    except (OSError, SafetensorError) as error:
        raise InputError(f"{files.name} has no whole {folder.name}/model.safetensors.") from error
    tensors = {name: tensor.to(device, torch.float32) for name, tensor in saved.items()}
    weight, bias = tensors["linear.weight"], tensors.get("linear.bias")
    return lambda vector: _ACTIVATIONS[activation](torch.nn.functional.linear(vector, weight, bias))


def _unsupported(files: ModelFiles, cause: str) -> InputError:
    return InputError(f"{files.name} cannot take LaBSE’s place, because it {cause}.")
