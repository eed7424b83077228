"""Starting a network from weights that were learned before, and keeping some of them fixed."""

from dataclasses import replace

from evalsite.common.errors import InputError
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.networks.architectures import load_tensors, save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.settings import NETWORK_PARTS, PRESETS, TrainingSettings

_FINE_TUNING_PACE = 1 / 3


def part_of(weight: str) -> str:
    if weight.startswith("embedding"):
        return "embeddings"
    return "encoder" if weight.startswith("encoder") else "decoder"


def child_settings(asked: TrainingSettings, parent: ModelFolder) -> TrainingSettings:
    earlier = TrainingSettings(**parent.read()["settings"])
    child = replace(asked, preset=earlier.preset, pieces=earlier.pieces)
    if asked.architecture == earlier.architecture:
        child = replace(child, attention=asked.attention or earlier.attention)
    whole = set(asked.inherited) == set(NETWORK_PARTS) and asked.translates == earlier.translates
    if whole and not asked.learning_rate:  # At the full rate, it would first unlearn what it knows.
        rate = PRESETS[earlier.preset or ""].learning_rate * _FINE_TUNING_PACE
        child = replace(child, learning_rate=rate)
    return child


def inherit(parent: ModelFolder, settings: TrainingSettings, folder: ModelFolder) -> None:
    """Copies the weights now, so that the parent may be deleted while its child trains."""
    weights, _ = load_tensors(parent.weights)
    aligned = load_tensors(folder.start)[0] if "aligned" in (settings.start or "") else {}
    taken = {name: value for name, value in weights.items() if part_of(name) in settings.inherited}
    save_tensors(folder.start, aligned | taken, {})


def load_start(network: Network, settings: TrainingSettings, folder: ModelFolder) -> None:
    """What the parent lacks, such as a language model's attention to a source, is never frozen."""
    if not folder.start.exists():
        return
    weights, _ = load_tensors(folder.start)
    for name, own in network.named_parameters():
        if name not in weights:
            continue
        if own.shape[1:] != weights[name].shape[1:] or len(own) < len(weights[name]):
            raise InputError(f"The parent's {part_of(name)} has another width.", "parent")
        own.data[: len(weights[name])] = weights[name]
        own.requires_grad_(part_of(name) not in settings.frozen)
