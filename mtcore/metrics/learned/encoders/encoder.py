"""A pretrained encoder: from texts to a vector for each token. No code of the model's is run."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from evalsite.common.errors import InputError
from mtcore.metrics.learned.model_files import ModelFiles
from mtcore.nmt.data.encoded import by_length
from mtcore.nmt.device import best_device, explain, send

_USUAL_LENGTH = 512  # Tokens, for a model that states no limit.
_NO_LIMIT = 1_000_000  # transformers writes a huge number for that.


class Encoded(NamedTuple):
    tokens: torch.Tensor  # (length,)
    vectors: torch.Tensor  # (length, width)
    is_cut: bool


class Encoder:
    """It runs in float32 on any device, so that a score does not depend on the batch."""

    def __init__(self, files: ModelFiles, layers: int | None = None, longest: int = 0) -> None:
        """Only the first `layers` are loaded. `longest` replaces the tokeniser's own limit."""
        config = read_config(files)
        if layers is not None:
            config.num_hidden_layers = layers
        with _loading(files):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                files.folder, trust_remote_code=False
            )
            network, report = transformers.AutoModel.from_pretrained(
                files.folder,
                config=config,
                dtype=torch.float32,
                weights_only=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        # transformers makes up what a folder lacks, which would give scores that mean nothing.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"{files.name} has no tokeniser’s files, such as tokenizer.json.")
        unused = ("pooler.", "decoder.")
        if lacking := sorted(k for k in report["missing_keys"] if not k.startswith(unused)):
            raise InputError(f"{files.name} lacks some of its weights, such as {lacking[0]}.")
        self.longest = _length_limit(network, longest or self.tokenizer.model_max_length)
        self.device = best_device()
        self.device_in_words = explain(self.device)
        if config.is_encoder_decoder:
            network = network.get_encoder()
        self._network = network.to(self.device).eval()
        # A processor gains nothing from larger batches, and they need more padding.
        self._batch_tokens = 512 if self.device.type == "cpu" else 16_384

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        """Each text's index and its vectors, shortest first."""
        tokens = self.tokenizer(list(texts), verbose=False)["input_ids"] if texts else []
        cut = {index for index, own in enumerate(tokens) if len(own) > self.longest}
        for index in cut:
            limit = {"truncation": True, "max_length": self.longest}
            tokens[index] = self.tokenizer(texts[index], **limit)["input_ids"]
        lengths = np.array(list(map(len, tokens)), int)
        for group in by_length(lengths[:, None], self._batch_tokens):
            mask = np.arange(max(1, lengths[group].max())) < lengths[group, None]
            padded = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
            padded[mask] = [token for index in group for token in tokens[index]]
            batch = send(padded, self.device)
            states = self._network(batch, attention_mask=send(mask.astype(int), self.device))[0]
            for row, index in enumerate(group.tolist()):
                length = len(tokens[index])
                yield index, Encoded(batch[row, :length], states[row, :length], index in cut)


def read_config(files: ModelFiles) -> Any:
    with _loading(files):
        config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
    if not hasattr(config, "vocab_size") or not hasattr(config, "num_hidden_layers"):
        raise InputError(f"{files.name} is a {config.model_type} model, and no encoder of text.")
    return config


def _length_limit(network: Any, stated: int) -> int:
    positions = getattr(network.config, "max_position_embeddings", -1)
    if positions <= 0:
        return stated if stated < _NO_LIMIT else _USUAL_LENGTH
    # RoBERTa and its kin number their positions from after the padding's.
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return min(stated, positions if padding is None else positions - padding - 1)


@contextmanager
def _loading(files: ModelFiles) -> Iterator[None]:
    """Silent, as the layers that are left out would be reported as a fault."""
    logging = transformers.logging
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except pickle.UnpicklingError as error:
        cause = "its pytorch_model.bin is damaged, or holds more than weights."
        raise InputError(f"{files.name} cannot be loaded as a model: {cause}") from error
    except Exception as error:  # Each format's reader has its own, and some raise a bare one.
        cause = str(error).strip().split("\n")[0]
        raise InputError(f"{files.name} cannot be loaded as a model: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()
