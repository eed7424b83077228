"""Fetching a model, and converting it into one of Evalsite's folders.

No code of the model's is run. transformers only ever gets a folder: given a name, it would look
for weights in unmerged pull requests, or ask an outside service to convert them.
"""

import hashlib
import os
import pickle
import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ctranslate2
import transformers
from huggingface_hub import snapshot_download

from evalsite.common.errors import InputError
from mtcore.nmt.folder import Description, ModelFolder
from mtcore.nmt.pretrained.directions import t5_prompts

QUANTIZATION = "int8"
_FAMILIES = ("marian", "m2m_100", "t5")  # NLLB is an m2m_100.
_SMALL_FILES = ["*.json", "*.model", "*.spm"]
_SAFETENSORS, _PICKLES = "model*.safetensors", "pytorch_model*.bin"
_ONLY_PICKLES = (
    "it has no safetensors weights, and only an administrator or the command line may open "
    "pytorch_model.bin."
)


class _SafeConverter(ctranslate2.converters.TransformersConverter):
    def __init__(self, folder: Path, may_unpickle: bool) -> None:
        super().__init__(str(folder))
        self._may_unpickle = may_unpickle

    def load_model(self, model_class: Any, name: str, **options: Any) -> Any:
        # A model's index or configuration can still point at a pickle, so the door itself is shut.
        shut = patch("torch.load", side_effect=OSError(_ONLY_PICKLES))
        options |= {"weights_only": True, "attn_implementation": "eager"}
        with nullcontext() if self._may_unpickle else shut:
            return model_class.from_pretrained(name, local_files_only=True, **options)

    def load_tokenizer(self, tokenizer_class: Any, name: str, **options: Any) -> Any:
        self.tokenizer = tokenizer_class.from_pretrained(name, trust_remote_code=False)
        # M2M-100's tokenizer keeps its language tags apart, where the converter does not look.
        if tags := list(getattr(self.tokenizer, "lang_token_to_id", ())):
            self.tokenizer.add_tokens(tags, special_tokens=True)
        return self.tokenizer


def convert(name: str, out: Path, *, may_unpickle: bool) -> None:
    """Make a model's folder from a Hugging Face name or folder.

    With `may_unpickle`, weights may come through torch's `weights_only` reader.
    """
    draft = ModelFolder(out.with_name(f"{out.name}.{os.getpid()}.part"))
    try:
        is_local = Path(name).exists()
        folder = Path(name) if is_local else _fetch(name, ["config.json"])
        revision = None if is_local else folder.name  # The hub's cache names it by the commit.
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type not in _FAMILIES:
            raise InputError(
                f"{name} is a {config.model_type} model. Marian, M2M-100, NLLB and T5 can be used."
            )
        if revision:
            _fetch_weights(name, revision, may_unpickle)
        converter = _SafeConverter(folder, may_unpickle)
        out.parent.mkdir(parents=True, exist_ok=True)
        converter.convert(str(draft.path), quantization=QUANTIZATION, force=True)
        converter.tokenizer.save_pretrained(draft.path / "tokenizer")
        with (draft.path / "model.bin").open("rb") as weights:
            checksum = hashlib.file_digest(weights, "blake2b").hexdigest()[:16]
        about = Description(kind="pretrained", origin=name, revision=revision)
        about |= {"weights": checksum, "family": config.model_type, "prompts": t5_prompts(config)}
        draft.describe(about | {"most_pieces": getattr(config, "max_position_embeddings", 1024)})
        shutil.rmtree(out, ignore_errors=True)
        draft.path.rename(out)
    except pickle.UnpicklingError as error:
        cause = "its pytorch_model.bin is damaged, or holds more than weights."
        raise InputError(f"{name} cannot be loaded as a model: {cause}") from error
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().split("\n")[0]
        raise InputError(f"{name} cannot be loaded as a model: {cause}") from error
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def _fetch_weights(name: str, revision: str, may_unpickle: bool) -> None:
    folder = _fetch(name, [*_SMALL_FILES, _SAFETENSORS], revision)
    if any(folder.glob(_SAFETENSORS)):
        return
    if not may_unpickle:
        raise OSError(_ONLY_PICKLES)
    _fetch(name, [_PICKLES], revision)


def _fetch(name: str, files: list[str], revision: str | None = None) -> Path:
    only = {"allow_patterns": files, "ignore_patterns": ["*/*"]}
    return Path(snapshot_download(name, revision=revision, **only))  # type: ignore[call-overload]
