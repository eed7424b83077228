"""BERTScore's comparison: each token is matched with the most similar one in the other text."""

from typing import NamedTuple

import torch

from mtcore.metrics.learned.encoders.comparing import Comparer
from mtcore.metrics.learned.encoders.encoder import Encoded, Encoder
from mtcore.metrics.learned.model_files import ModelFiles


class Tokens(NamedTuple):
    directions: torch.Tensor  # (length, width), each of length 1.
    weights: torch.Tensor  # (length,). They sum to 1, or are NaN for an empty text.


class TokenMatcher(Comparer[Tokens]):
    def __init__(self, files: ModelFiles, layer: int, adds_space: bool) -> None:
        self.encoder = Encoder(files, layer)
        self._prefix = " " if adds_space else ""
        tokenizer = self.encoder.tokenizer
        ends = [n for n in (tokenizer.cls_token_id, tokenizer.sep_token_id) if n is not None]
        self._ends = torch.tensor(ends, dtype=torch.long, device=self.encoder.device)

    def prepare(self, text: str) -> str:
        return self._prefix + text.strip() if text.strip() else ""

    def summarise(self, encoded: Encoded) -> Tokens:
        """The tokens that begin and end a text can be matched, but need no match themselves."""
        counts = (~torch.isin(encoded.tokens, self._ends)).float()
        directions = torch.nn.functional.normalize(encoded.vectors, dim=1)
        return Tokens(directions, counts / counts.sum())

    def similarity(self, output: Tokens, other: Tokens) -> torch.Tensor:
        """F1, which is 0 if either text is empty."""
        cosines = (output.directions @ other.directions.T).clamp(min=0)
        if not cosines.numel():
            return cosines.sum()
        precision = cosines.amax(dim=1) @ output.weights
        recall = cosines.amax(dim=0) @ other.weights
        return (2 * precision * recall / (precision + recall)).nan_to_num(0)
