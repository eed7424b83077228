"""TER's greedy search for shifts, with the limits and tie-breaks that give sacreBLEU's counts.

sacreBLEU runs a banded edit distance for every candidate shift. The true edit distance is never
larger, and takes one machine word per token (Myers 1999). So it is computed first, and the banded
one only for a candidate that could still beat the best so far, and whose path may leave the band.
"""

import numpy as np

from mtcore.metrics.kernels.packed import Packed
from mtcore.metrics.kernels.threads import kernel, over_segments, step

_BEAM = 25
_MOST_CANDIDATES = 1000
_LONGEST_PHRASE = 10
_FARTHEST = 50
_WORD = 64
_UNREACHED = 1 << 30


def edits(outputs: Packed, reference: Packed) -> np.ndarray:
    """(outputs, segments): shifts, insertions, deletions and substitutions."""
    found = np.zeros(outputs.lengths.shape, np.int64)
    n, m = outputs.lengths, reference.lengths
    widened = np.ceil(m / np.maximum(n, 1) / 2 + _BEAM)
    beams = np.where(m > 2 * _BEAM * n, widened, _BEAM).astype("i8")

    def work(first: int, last: int) -> None:
        rows = max(n[:, first:last].max(), m[:, first:last].max()) + 1
        band = np.empty((n[:, first:last].max() + 1, 2 * beams[:, first:last].max() + 2), np.int32)
        scratch = np.empty((2, rows, 2), np.int64), band, np.zeros((3, rows), np.int64)
        _count_all(first, last, *outputs[:2], *reference[:2], beams, *scratch, found)

    over_segments(work, outputs.segments)
    return found


@kernel
def _count_all(
    first: int,
    last: int,
    output_ids: np.ndarray,
    output_starts: np.ndarray,
    reference_ids: np.ndarray,
    reference_starts: np.ndarray,
    beams: np.ndarray,
    buffers: np.ndarray,
    band: np.ndarray,
    alignment: np.ndarray,
    found: np.ndarray,
) -> None:
    outputs, segments = found.shape
    for segment in range(first, last):
        reference = reference_ids[reference_starts[segment] : reference_starts[segment + 1]]
        for output in range(outputs):
            start = output_starts[output * segments + segment]
            n, m = output_starts[output * segments + segment + 1] - start, len(reference)
            # A row for each output word: the word, and as bits the reference's places that hold it.
            words, shifted = buffers[0][:n], buffers[1][:n]
            for i in range(n):
                words[i, 0], words[i, 1] = output_ids[start + i], 0
                for j in range(m if m <= _WORD else 0):
                    words[i, 1] |= (words[i, 0] == reference[j]) << j
            beam = beams[output, segment]
            found[output, segment] = (
                _count(words, shifted, reference, beam, band, alignment) if n and m else n + m
            )


@step
def _count(
    words: np.ndarray,
    shifted: np.ndarray,
    reference: np.ndarray,
    beam: int,
    band: np.ndarray,
    alignment: np.ndarray,
) -> int:
    shifts = candidates = np.int64(0)  # A plain 0 would compile each step for a constant too.
    while True:
        distance = _banded_distance(words, reference, _narrowed(words, reference, beam), band)
        _align(words, reference, band, alignment)
        start, length, target, tried = _best_shift(
            words, shifted, reference, beam, band, alignment, distance, candidates
        )
        candidates += tried
        if length == 0 or candidates >= _MOST_CANDIDATES:
            return shifts + distance
        _shift(words, shifted, start, length, target)
        words, shifted = shifted, words
        shifts += 1


@step
def _best_shift(
    words: np.ndarray,
    shifted: np.ndarray,
    reference: np.ndarray,
    beam: int,
    band: np.ndarray,
    alignment: np.ndarray,
    distance: int,
    candidates: int,
) -> tuple[int, int, int, int]:
    """Start, length (0 if no shift helps) and target, and the number of candidates tried."""
    n, m = len(words), len(reference)
    best_distance, best_start, best_length, best_target, tried = distance, 0, 0, 0, 0
    for start in range(n):
        for place in range(max(0, start - _FARTHEST), min(m, start + _FARTHEST + 1)):
            wrong_here = wrong_there = 0
            for length in range(1, min(_LONGEST_PHRASE, n - start, m - place) + 1):
                if words[start + length - 1, 0] != reference[place + length - 1]:
                    break
                wrong_here |= alignment[1, start + length - 1]
                wrong_there |= alignment[2, place + length - 1]
                inside = start < alignment[0, place + 1] <= start + length
                if inside or not (wrong_here and wrong_there):
                    continue
                for j in range(place, place + length + 1):
                    target = alignment[0, j]
                    if j > place and target == alignment[0, j - 1]:
                        continue
                    tried += 1
                    # Of equal gains the longest phrase wins, then the first, then the first target.
                    same = length == best_length and start == best_start
                    wins_tie = length > best_length > 0 or (same and target < best_target)
                    to_beat = best_distance + wins_tie
                    _shift(words, shifted, start, length, target)
                    reached = _true_distance(shifted, m) if m <= _WORD else 0
                    if reached < to_beat and (m > _WORD or _reach(reached, n, m) > beam):
                        reached = _banded_distance(shifted, reference, beam, band)
                    if reached < to_beat:
                        best_distance, best_start = reached, start
                        best_length, best_target = length, target
                if candidates + tried >= _MOST_CANDIDATES:
                    return best_start, best_length, best_target, tried
    return best_start, best_length, best_target, tried


@step
def _shift(words: np.ndarray, shifted: np.ndarray, start: int, length: int, target: int) -> None:
    # Where the phrase will begin. A target within the phrase counts places after its removal.
    new = target - length if target > start + length else min(target, len(words) - length)
    for i in range(len(words)):
        if new <= i < new + length:
            old = start + i - new
        else:
            old = i if i < new else i - length
            old = old if old < start else old + length
        shifted[i, 0], shifted[i, 1] = words[old, 0], words[old, 1]


@step
def _true_distance(words: np.ndarray, m: int) -> int:
    """Levenshtein distance. The bits say where a column of its table rises and falls."""
    rises, falls, distance = -1, 0, m
    for i in range(len(words)):
        equal = words[i, 1]
        free = (((equal & rises) + rises) ^ rises) | equal | falls
        grows, shrinks = falls | ~(free | rises), rises & free
        distance += ((grows >> (m - 1)) & 1) - ((shrinks >> (m - 1)) & 1)
        grows = (grows << 1) | 1
        rises, falls = (shrinks << 1) | ~(free | grows), grows & free
    return distance


@step
def _reach(distance: int, n: int, m: int) -> int:
    """A beam that holds every path of this many edits, so that a wider one changes nothing."""
    return (distance + abs(m - n)) // 2 + 2


@step
def _narrowed(words: np.ndarray, reference: np.ndarray, beam: int) -> int:
    n, m = len(words), len(reference)
    return min(beam, _reach(_true_distance(words, m), n, m)) if m <= _WORD else beam


@step
def _banded_distance(words: np.ndarray, reference: np.ndarray, beam: int, band: np.ndarray) -> int:
    """Fills a row of `band` for each word: its first column, its end, then the distances."""
    n, m = len(words), len(reference)
    left = m
    for i in range(1, n + 1):
        middle = int(i * (m / n))
        low, high = max(0, middle - beam), m + 1 if i == n else min(m + 1, middle + beam)
        band[i, 0], band[i, 1] = low, high
        left, diagonal = _UNREACHED, _cell(band, i - 1, low - 1)
        for j in range(low, high):
            above = _cell(band, i - 1, j)
            left = min(min(above, left) + 1, diagonal + (words[i - 1, 0] != reference[j - 1]))
            band[i, 2 + j - low], diagonal = left, above
    return left


@step
def _cell(band: np.ndarray, i: int, j: int) -> int:
    if i == 0:
        return j if j >= 0 else _UNREACHED
    return band[i, 2 + j - band[i, 0]] if band[i, 0] <= j < band[i, 1] else _UNREACHED


@step
def _align(words: np.ndarray, reference: np.ndarray, band: np.ndarray, rows: np.ndarray) -> None:
    """Row 0: the output words used by the first j reference words. Rows 1 and 2: errors."""
    i, j = len(words), len(reference)
    while i > 0 or j > 0:
        here = _cell(band, i, j)
        differ = words[i - 1, 0] != reference[j - 1]
        if i > 0 and j > 0 and here == _cell(band, i - 1, j - 1) + differ:
            rows[0, j], rows[1, i - 1], rows[2, j - 1] = i, differ, differ
            i, j = i - 1, j - 1
        elif i > 0 and here == _cell(band, i - 1, j) + 1:
            rows[1, i - 1] = 1
            i -= 1
        else:
            rows[0, j], rows[2, j - 1] = i, 1
            j -= 1
