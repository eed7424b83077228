"""Finds a COMET checkpoint and what it reads, without opening the pickle."""

import glob
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from evalsite.common.errors import InputError, file_errors
from mtcore.metrics.learned.model_files import ModelFiles, Wanted, find_model

_SETTINGS = "hparams.yaml"
_USUAL = "checkpoints/model.ckpt"


@dataclass(frozen=True)
class Checkpoint:
    files: ModelFiles
    path: Path
    reads_reference: bool
    needs_reference: bool  # Some read one if there is one, as XCOMET does.


def find_checkpoint(given: str) -> Checkpoint:
    """`given` is a name on the hub, a folder as the hub has them, or a .ckpt file."""
    path = Path(given).expanduser().absolute()  # Not resolved: the hub's cache is made of links.
    with file_errors(given):
        is_file = path.is_file()
    if is_file:
        folder, within = path.parent.parent, f"{path.parent.name}/{path.name}"
        wanted = Wanted([_SETTINGS], [glob.escape(within)])
        files = replace(find_model(str(folder), wanted), pinned=str(path))
    else:
        files = find_model(given, Wanted([_SETTINGS], [_USUAL]))
        path = files.folder / _USUAL
    try:
        settings = yaml.load((files.folder / _SETTINGS).read_bytes(), yaml.BaseLoader)
        kind = settings["class_identifier"]
    except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
        place = f"{_SETTINGS} with a class_identifier, beside the checkpoint’s folder"
        raise InputError(f"{files.name} is no COMET model, which has {place}.") from error
    if kind in ("unified_metric", "xcomet_metric"):
        reads = settings.get("input_segments", ["mt", "src", "ref"])
        return Checkpoint(files, path, "ref" in reads, "src" not in reads)
    reads_reference = kind != "referenceless_regression_metric"
    return Checkpoint(files, path, reads_reference, reads_reference)
