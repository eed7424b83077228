"""Fetching a model, and converting it into one of Evalsite's folders.

Only safetensors weights are read and no code of the model's is run, since a pickle is a program.
"""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ctranslate2
import transformers
from huggingface_hub import try_to_load_from_cache

from evalsite.common.errors import InputError
from mtcore.nmt.folder import Description, ModelFolder

QUANTIZATION = "int8"
_FAMILIES = ("marian", "m2m_100", "t5")  # NLLB is an m2m_100.


class _SafeConverter(ctranslate2.converters.TransformersConverter):
    def load_model(self, model_class: Any, name: str, **options: Any) -> Any:
        # A model's index or configuration can still point at a pickle, so the door itself is shut.
        with patch("torch.load", side_effect=OSError("not safetensors")):
            options |= {"use_safetensors": True, "attn_implementation": "eager"}
            return model_class.from_pretrained(name, **options)

    def load_tokenizer(self, tokenizer_class: Any, name: str, **options: Any) -> Any:
        self.tokenizer = tokenizer_class.from_pretrained(name, trust_remote_code=False)
        # M2M-100's tokenizer keeps its language tags apart, where the converter does not look.
        if tags := list(getattr(self.tokenizer, "lang_token_to_id", ())):
            self.tokenizer.add_tokens(tags, special_tokens=True)
        return self.tokenizer


def convert(name: str, out: Path) -> None:
    """Make a model's folder from a Hugging Face name or folder."""
    draft = ModelFolder(out.with_name(f"{out.name}.{os.getpid()}.part"))
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in _FAMILIES:
            raise InputError(
                f"{name} is a {config.model_type} model. Marian, M2M-100, NLLB and T5 can be used."
            )
        converter = _SafeConverter(name)
        out.parent.mkdir(parents=True, exist_ok=True)
        converter.convert(str(draft.path), quantization=QUANTIZATION, force=True)
        converter.tokenizer.save_pretrained(draft.path / "tokenizer")
        with (draft.path / "model.bin").open("rb") as weights:
            checksum = hashlib.file_digest(weights, "blake2b").hexdigest()[:16]
        about = Description(kind="pretrained", origin=name, revision=_revision(name))
        about |= {"weights": checksum, "family": config.model_type}
        draft.describe(about | {"most_pieces": getattr(config, "max_position_embeddings", 1024)})
        shutil.rmtree(out, ignore_errors=True)
        draft.path.rename(out)
    except (OSError, ValueError) as error:
        cause = str(error).strip().split("\n")[0]
        if "safetensors" in cause:
            cause = "it has no safetensors weights, and pickled ones are never opened."
        raise InputError(f"{name} cannot be loaded as a model: {cause}") from error
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def _revision(name: str) -> str | None:
    """The commit that was fetched, which names its folder in Hugging Face's cache."""
    cached = None if Path(name).exists() else try_to_load_from_cache(name, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None
