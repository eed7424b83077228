"""Building a network from its description, and moving its weights to and from files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from evalsite.common.errors import InputError
from mtcore.nmt.folder import replacing
from mtcore.nmt.networks.network import Network, Shape
from mtcore.nmt.networks.recurrent import Recurrent
from mtcore.nmt.networks.transformer import Transformer
from mtcore.nmt.settings import PRESETS, TrainingSettings

_ARCHITECTURES: dict[str, Callable[[Shape, float], Network]] = {
    "transformer": Transformer,
    **dict.fromkeys(("lstm", "gru", "cnn"), Recurrent),
}


def shape_for(settings: TrainingSettings, vocabulary_size: int) -> Shape:
    preset = PRESETS[settings.preset or ""]
    layers = (preset.layers if settings.translates else 0, preset.layers)
    attention = None
    if settings.architecture != "transformer":
        recurrent = -(-2 * preset.layers // 3)  # Deep stacks of them learn slowly.
        layers = (2 * recurrent if settings.architecture == "cnn" else recurrent, recurrent)
        attention = settings.attention or "additive"
    sizes = (preset.width, preset.feed_forward, preset.heads)
    tagged = settings.method == "unsupervised"
    return Shape(settings.architecture, vocabulary_size, *layers, *sizes, attention, tagged)


def build(shape: Shape, dropout: float = 0.0) -> Network:
    if shape.architecture not in _ARCHITECTURES:
        raise InputError(f"This Evalsite has no {shape.architecture} networks. Upgrade it.")
    return _ARCHITECTURES[shape.architecture](shape, dropout)


def save_tensors(path: Path, tensors: dict[str, Tensor], about: dict[str, Any]) -> None:
    """`about` goes into the same file, so the two can never disagree."""
    with replacing(path) as draft:
        save_file(tensors, draft, {"about": json.dumps(about)})


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return tensors, json.loads(file.metadata()["about"])
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{path} is missing or damaged.") from error
