"""The files of an encoder, as transformers and sentence-transformers save them."""

import json
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.metrics.learned.model_files import Wanted
from mtcore.nmt import missing_extra

ENCODER = Wanted(
    settings=(
        *("config.json", "*.index.json", "tokenizer*.json", "special_tokens_map.json"),
        *("added_tokens.json", "vocab.*", "merges.txt", "bpe.codes", "*.model"),
    ),
    weights=("model*.safetensors", "pytorch_model*.bin"),
)
SENTENCE_ENCODER = Wanted(
    settings=(
        *ENCODER.settings,
        *("modules.json", "sentence_bert_config.json"),
        *("[0-9]_*/config.json", "[0-9]_*/model.safetensors"),
    ),
    weights=ENCODER.weights,
)


def missing_libraries() -> str:
    return missing_extra("transformers")


def read_settings(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise InputError(f"The model has no {path.name}.") from error
    except ValueError as error:
        raise InputError(f"The model’s {path.name} is damaged: {error}") from error
