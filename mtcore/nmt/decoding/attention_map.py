"""Where a network looked in the source as it wrote each token, labelled for a person to read."""

import numpy as np
import torch

from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, Vocabulary
from mtcore.nmt.networks.network import Network
from mtcore.nmt.results import AttentionMap

MOST_SHOWN = 80  # Tokens a side.
_NO_ATTENTION = "This model has no attention: its decoder sees the source only as one vector."


@torch.inference_mode()
def attention_map(
    network: Network, vocabulary: Vocabulary, source: list[int], tag: int, output: list[int]
) -> AttentionMap:
    if max(len(source), len(output)) > MOST_SHOWN:
        return AttentionMap(note=f"Attention is shown for texts of up to {MOST_SHOWN} tokens.")
    device = network.embedding.weight.device
    sides = (torch.tensor([side], device=device) for side in (source, [tag, *output[:-1]]))
    if (weights := network.alignment(*sides)) is None:
        return AttentionMap(note=_NO_ATTENTION)
    (columns, lefts), (rows, tops) = (_labels(side, vocabulary) for side in (source, output))
    joined = np.add.reduceat(np.add.reduceat(weights[0].cpu().numpy(), lefts, 1), tops, 0)
    shares = (joined / joined.sum(1, keepdims=True)).astype(float).round(3).tolist()
    averaged = network.shape.architecture == "transformer"
    note = "It is the mean of all layers and heads." if averaged else ""
    return AttentionMap(columns, rows, shares, note)


def _labels(tokens: list[int], vocabulary: Vocabulary) -> tuple[list[str], list[int]]:
    """Each label, and the place of its first token. The bytes of one character share a label."""
    starts_word, labels, firsts = vocabulary.starts_word(), list[str](), list[int]()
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
