"""Clipped n-gram matches, for BLEU and chrF.

A segment's references go into a trie once, and every output then walks it. The trie is a hash
table keyed by a parent's slot and a token, so no two n-grams are ever confused.
"""

import numpy as np

from mtcore.metrics.kernels.packed import Packed
from mtcore.metrics.kernels.threads import kernel, over_segments

_KEY, _ALLOWED, _SEEN, _SEEN_BY = range(4)


def matches(outputs: Packed, references: Packed, order: int) -> np.ndarray:
    """(outputs, segments, order). An n-gram counts as often as any one reference has it."""
    found = np.zeros((*outputs.lengths.shape, order), np.int32)
    # A power of two, which the references' n-grams fill to a half at most.
    sizes = 2 ** np.ceil(np.log2(2 * order * references.lengths.sum(axis=0) + 2)).astype(np.int64)

    def work(first: int, last: int) -> None:
        trie = np.empty((sizes[first:last].max(), 4), np.int64)
        _match(first, last, *outputs[:2], *references[:2], sizes, trie, found)

    over_segments(work, outputs.segments)
    return found


def totals(packed: Packed, order: int) -> np.ndarray:
    """(columns, segments, order): how many n-grams each text has."""
    return np.maximum(packed.lengths[..., None] - np.arange(order), 0)


@kernel
def _match(
    first: int,
    last: int,
    output_ids: np.ndarray,
    output_starts: np.ndarray,
    reference_ids: np.ndarray,
    reference_starts: np.ndarray,
    sizes: np.ndarray,
    trie: np.ndarray,
    found: np.ndarray,
) -> None:
    outputs, segments, order = found.shape
    references = (len(reference_starts) - 1) // segments
    for segment in range(first, last):
        slots = sizes[segment]
        for slot in range(slots):
            trie[slot, _KEY] = trie[slot, _ALLOWED] = trie[slot, _SEEN_BY] = 0
        # References, which build the trie, have the columns below 0.
        for column in range(-references, outputs):
            building = column < 0
            ids = reference_ids if building else output_ids
            starts = reference_starts if building else output_starts
            sequence = (column + references if building else column) * segments + segment
            end = starts[sequence + 1]
            for start in range(starts[sequence], end):
                slot = slots  # The root.
                for n in range(min(order, end - start)):
                    key = ((slot + 1) << 31) | ids[start + n]
                    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & (slots - 1)
                    while trie[slot, _KEY] != key and trie[slot, _KEY] != 0:
                        slot = (slot + 1) & (slots - 1)
                    if building:
                        trie[slot, _KEY] = key
                    elif trie[slot, _KEY] == 0:
                        break
                    seen = trie[slot, _SEEN] + 1 if trie[slot, _SEEN_BY] == column else 1
                    trie[slot, _SEEN], trie[slot, _SEEN_BY] = seen, column
                    if building:
                        trie[slot, _ALLOWED] = max(trie[slot, _ALLOWED], seen)
                    elif seen <= trie[slot, _ALLOWED]:
                        found[column, segment, n] += 1
