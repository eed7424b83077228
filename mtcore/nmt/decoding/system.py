"""A trained network with its vocabulary: text in, and text or probabilities out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from evalsite.common.errors import InputError
from mtcore.nmt.data.encoded import by_length, padded
from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, MOST_TOKENS, PAD, Vocabulary
from mtcore.nmt.decoding.search import Fusion, search
from mtcore.nmt.device import best_device, explain, send
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.networks.architectures import build, load_tensors
from mtcore.nmt.networks.network import Network, Shape
from mtcore.nmt.results import AttentionMap, Score, Translation, check_lengths
from mtcore.nmt.settings import Decoding

_MOST_SHOWN = 80  # Tokens on each side of an attention map.
_NO_ATTENTION = "This model has no attention: its decoder sees the source only as one vector."


class TrainedTranslator:
    """It runs in float32 on any device: in bf16, padding would change the output."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, language: str, tags_source: bool = False
    ) -> None:
        self.network, self.vocabulary = network.frozen(), vocabulary
        self.provenance: dict[str, str] = {}
        self._tag = vocabulary.language_tag(language)
        self._source_tags = [self._tag] if tags_source else []
        self._fusion: Fusion | None = None
        self._device = network.embedding.weight.device
        self.batch_tokens = 2048 if network.embedding.weight.is_cpu else 8192
        self.device = ""  # In words, once it is loaded from a folder.

    @classmethod
    def load(cls, path: Path, language: str | None = None) -> "TrainedTranslator":
        """The model in a folder, writing `language`: by default the one that it was trained to."""
        folder = ModelFolder(path)
        description = folder.read()
        if not folder.weights.exists():
            raise InputError(f"{path} has no weights yet: its training never got to a validation.")
        weights, about = load_tensors(folder.weights)
        try:
            network = build(Shape(**description["shape"]))
            network.load_state_dict(weights)
        except (KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"The files in {path} do not belong to one model.") from error
        vocabulary = Vocabulary(folder.vocabulary, description["languages"])
        language = language or description["settings"]["target_lang"]
        device = best_device()
        system = cls(network.to(device), vocabulary, language, description["tags_source"])
        system.provenance, system.device = about, explain(device)
        return system

    def fuse(self, language_model: "TrainedTranslator") -> None:
        """From now on its log-probabilities count in translations, but not in scores."""
        self._fusion = Fusion(language_model.network, language_model._tag)
        self.provenance["language_model"] = language_model.provenance["weights"]

    def encode_sources(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._source_tags + tokens for tokens in self._encode(texts)]

    def translate(self, texts: Sequence[str], decoding: Decoding) -> list[Translation]:
        sources, empty = self.encode_sources(texts), [*self._source_tags, END]
        results = [Translation("")] * len(texts)
        numbers = np.array([n for n, source in enumerate(sources) if source != empty], int)
        lengths = np.array([len(sources[n]) for n in numbers], int)[:, None]
        beam = 1 if decoding.temperature else decoding.beam
        for group in by_length(lengths, 3 * self.batch_tokens // (beam + 1)):
            batch = [sources[n] for n in numbers[group]]
            found = search(self.network, batch, self._tag, decoding, fusion=self._fusion)
            for n, best in zip(numbers[group], found, strict=True):
                results[n] = self._translation(best.tokens)
        return results

    def trace(self, text: str, decoding: Decoding) -> tuple[Translation, AttentionMap]:
        """One text's translation, with the attention that wrote it."""
        (source,) = self.encode_sources([text])
        (best,) = search(self.network, [source], self._tag, decoding, fusion=self._fusion)
        return self._translation(best.tokens), self._attention(source, best.tokens)

    @torch.inference_mode()
    def _attention(self, source: list[int], output: list[int]) -> AttentionMap:
        if max(len(source), len(output)) > _MOST_SHOWN:
            return AttentionMap(note=f"Attention is shown for texts of up to {_MOST_SHOWN} tokens.")
        given = torch.tensor([[self._tag, *output[:-1]]], device=self._device)
        weights = self.network.alignment(torch.tensor([source], device=self._device), given)
        if weights is None:
            return AttentionMap(note=_NO_ATTENTION)
        columns, lefts = _labels(source, self.vocabulary)
        rows, tops = _labels(output, self.vocabulary)
        joined = np.add.reduceat(np.add.reduceat(weights[0].cpu().numpy(), lefts, 1), tops, 0)
        shares = (joined / joined.sum(1, keepdims=True)).astype(float).round(3).tolist()
        averaged = self.network.shape.architecture == "transformer"
        note = "It is the mean of all layers and heads." if averaged else ""
        return AttentionMap(columns, rows, shares, note)

    def _translation(self, tokens: list[int]) -> Translation:
        return Translation(self.vocabulary.decode(tokens), cut=tokens[-1] != END)

    @torch.inference_mode()
    def score(self, sources: Sequence[str] | None, targets: Sequence[str]) -> list[Score]:
        """How likely each target is, given its source. A language model takes no sources."""
        sides = [] if sources is None else [self.encode_sources(sources)]
        sides.append(self._encode(targets))
        lengths = np.array([[len(text) for text in side] for side in sides], int).T
        totals = torch.zeros(len(targets), device=self._device)
        for group in by_length(lengths, self.batch_tokens // 2):
            *source, target = (padded([side[n] for n in group]) for side in sides)
            batch = TokenBatch.teaching(source[0] if source else None, target, self._tag)
            totals[send(group, self._device)] = self._log_probabilities(batch)
        return list(map(Score, totals.tolist(), lengths[:, -1].tolist()))

    def _log_probabilities(self, batch: TokenBatch) -> torch.Tensor:
        source = None if batch.source is None else send(batch.source, self._device)
        states = self.network(source, send(batch.given, self._device))
        gold = send(batch.gold, self._device)
        scores = self.network.logits(states).log_softmax(-1).gather(2, gold[..., None])[..., 0]
        return scores.masked_fill(gold == PAD, 0).sum(1)

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        check_lengths(tokens := self.vocabulary.encode(texts), MOST_TOKENS)
        return tokens


def _labels(tokens: list[int], vocabulary: Vocabulary) -> tuple[list[str], list[int]]:
    """Each label, and the place of its first token. The bytes of one character share a label."""
    starts_word = vocabulary.starts_word()
    labels: list[str] = []
    firsts: list[int] = []
    for place, token in enumerate(tokens):
        is_text = token >= FIRST_TEXT
        if is_text and labels and labels[-1].endswith("\ufffd") and not starts_word[token]:
            labels.pop()  # The character is not whole yet.
        else:
            firsts.append(place)
        if is_text:
            text = vocabulary.decode(tokens[firsts[-1] : place + 1]) or "␣"
            labels.append(text if starts_word[tokens[firsts[-1]]] else f"·{text}")
        else:
            labels.append("‹end›" if token == END else "‹tag›")
    return labels, firsts
