"""Hides control items among the real ones.

Batches are merged into blocks, so that a control and its original always go to one rater. A block
is shuffled, or a control would stand out as the only item whose source comes back later. Controls
are stored as items like any other, so neither their ids nor what is sent tells them apart.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, pairwise
from random import Random

from campaigns.planning.batches import Batch, Page, Screen
from campaigns.planning.dealing import even_groups
from campaigns.planning.orders import ROUND, square_order
from campaigns.protocols.base import Candidate
from evalsite.common.scripts import pieces, words
from mtcore.models import Output

MOST_CONTROLS = 0.5
FEWEST_FOR_VERDICT = 9  # A rater's controls, so that five are degraded.
_BLOCK = 60  # Real screens, at most. A campaign that stops early is balanced over whole blocks.
_SMALLEST_EVEN_BLOCK = 12  # Below it, distance from the original matters more than even shares.
_FEWEST_DOCUMENTS = 6  # Pages that a block should hold, however long they are.
_DONORS = 10
_REPLACED = 0.4  # Of a degraded text's words.
_MOST_REPLACED = 30
_GAP = 10  # Pages between an original and its control, where the block is long enough.
# Degraded items come first and most often, because the raters' test rests on them.
_KINDS = ("degraded", "repeat", "reference", "degraded")


class Controls:
    def __init__(
        self, share: float, outputs: list[Output], reference: Output | None, random: Random
    ) -> None:
        """Without `outputs` the controls fall in the same places, but all are repeats."""
        self._per_page = share / (1 - share)
        self._outputs = outputs
        self._donors = [(n, text) for o in outputs for n, text in enumerate(o.texts) if text]
        self._reference = reference
        self._random = random
        self._for_texts = Random(random.getrandbits(64))

    def hide_in(
        self, batches: list[Batch], raters: int, *, evenly: bool, has_columns: bool = False
    ) -> Iterator[Batch]:
        """`evenly` makes blocks that can be dealt as equal shares, out of the batches' order.

        With `has_columns` the texts of each screen are in a balanced order already.
        """
        owed = 0.0  # Controls that the share calls for, and that no block has got yet.
        seats = 0
        kinds = cycle(_KINDS)
        for block in _blocks(batches, raters, evenly):
            pages = self._mixed(block, has_columns)
            # However small the share, a rater's first block has a degraded item.
            is_first = seats < raters
            owed += len(pages) * self._per_page
            count = min(len(pages), max(1 if is_first else 0, round(owed)))
            owed -= count
            seats += block[0].seats
            chosen = list(islice(cycle(_KINDS) if is_first else kinds, count))
            yield Batch(self._with_controls(pages, chosen), block[0].seats)

    def _mixed(self, block: list[Batch], has_columns: bool) -> list[Page]:
        """A seat shows all its items in one order, so the sides are balanced here, and shuffled."""
        first = ROUND * self._random.getrandbits(20)
        pages = [
            page if has_columns else _turned(page, first + turn)
            for turn, batch in enumerate(block)
            for page in batch.pages
        ]
        self._random.shuffle(pages)
        return pages

    def _with_controls(self, real: list[Page], kinds: list[str]) -> list[Page]:
        """Controls fall evenly on all places after the first gap. Each has its own original."""
        gap = min(_GAP, max(len(real) // 3, min(2, len(real) - 1)))
        places = set(self._random.sample(range(gap + 1, len(real) + len(kinds)), len(kinds)))
        self._random.shuffle(kinds)
        waiting = list(reversed(real))
        pages: list[Page] = []
        unchecked: list[int] = []
        due = 0
        while waiting or kinds:
            if len(pages) in places:
                due += 1
            has_far = bool(unchecked) and len(pages) - unchecked[0] > gap
            if waiting and not (due and has_far):
                unchecked.append(len(pages))
                pages.append(waiting.pop())
                continue
            far = [index for index in unchecked if len(pages) - index > gap]
            original = self._random.choice(far or unchecked[:1])
            unchecked.remove(original)
            pages.append(self._control(pages[original], original, kinds.pop()))
            due -= 1
        return pages

    def _control(self, page: Page, original: int, kind: str) -> Page:
        screens = _turned(page, self._random.getrandbits(20)).screens
        altered = self._random.randrange(len(screens[0].candidates))
        return Page([self._changed(screen, kind, altered) for screen in screens], original)

    def _changed(self, screen: Screen, kind: str, altered: int) -> Screen:
        """Where no new text can be had, the next simpler kind of control takes its place."""
        if kind == "repeat" or screen.is_whole or not self._outputs:
            return replace(screen, kind="repeat")
        candidates = list(screen.candidates)
        if kind == "degraded":
            text = self._degraded(candidates[altered]["text"], screen.segment.number - 1)
        else:
            text = self._reference.texts[screen.segment.number - 1] if self._reference else None
        if not text or any(text == candidate["text"] for candidate in candidates):
            return self._changed(screen, "degraded" if kind == "reference" else "repeat", altered)
        candidates[altered] = Candidate(text=text, outputs=candidates[altered]["outputs"])
        return replace(screen, candidates=candidates, kind=kind, altered=altered)

    def _degraded(self, text: str, index: int) -> str | None:
        """Words from another translation of the same segment might do no harm."""
        drawn = self._for_texts.sample(self._donors, min(_DONORS, len(self._donors)))
        donors = [donor for other, donor in drawn if other != index]
        avoid = [output.texts[index] or "" for output in self._outputs]
        return degraded(text, donors, self._for_texts, avoid)


def _turned(page: Page, rotation: int) -> Page:
    order = square_order(len(page.screens[0].candidates), rotation)
    if len(order) == 1:
        return page
    return Page([replace(s, candidates=[s.candidates[i] for i in order]) for s in page.screens])


def _blocks(batches: list[Batch], raters: int, evenly: bool) -> list[list[Batch]]:
    """Blocks of equal size, and enough of them to give every rater the same work."""
    work = sum(len(batch.pages) * batch.seats for batch in batches)
    screens = sum(len(batch.screens) * batch.seats for batch in batches)
    most_pages = max(_FEWEST_DOCUMENTS, _BLOCK * work / max(screens, 1))
    size = work / raters / max(1, math.ceil(work / raters / most_pages))
    placed = []
    for seats in sorted({batch.seats for batch in batches}, reverse=True):
        alike = [batch for batch in batches if batch.seats == seats]
        pages = sum(len(batch.pages) for batch in alike)
        count = math.ceil(round(pages / size, 6))
        # With a multiple of this many blocks, the seats divide evenly among the raters.
        step = raters // math.gcd(raters, seats)
        # With fewer than this, some groups of raters would have no block in common.
        linking = math.ceil((raters - 1) / (seats - 1)) if evenly and seats > 1 else 0
        counts = (step * math.ceil(least / step) for least in (max(count, linking), count))
        count = next((n for n in counts if pages / n >= _SMALLEST_EVEN_BLOCK), count)
        blocks = _grouped(alike, min(len(alike), count), evenly)
        placed += [(n / len(blocks), block) for n, block in enumerate(blocks)]
    return [block for _, block in sorted(placed, key=lambda pair: pair[0])]


def _grouped(batches: list[Batch], count: int, evenly: bool) -> list[list[Batch]]:
    if evenly and count < len(batches):
        outlines = [batch.outline()._replace(seats=1) for batch in batches]
        return [[batches[index] for index in group] for group in even_groups(outlines, count)]
    ends = (n * len(batches) // count for n in range(count + 1))
    return [batches[first:end] for first, end in pairwise(ends)]


def degraded(
    text: str, donors: Sequence[str], random: Random, avoid: Collection[str] = ()
) -> str | None:
    """The text with a run of its words replaced by a run from a donor, or else reversed.

    That makes it clearly worse, in a way that takes reading to notice (Graham et al. 2017).
    `None` if that gives nothing but the text itself, or one of those to `avoid`.
    """
    if not text.strip():
        return None
    own = pieces(text)
    start, end = _run(len(own), min(_MOST_REPLACED, math.ceil(len(own) * _REPLACED)), random)
    removed = "".join(own[start:end])
    space = removed[len(removed.rstrip()) :]
    known = {piece.strip().casefold() for piece in own}
    phrases = [_phrase(donor, end - start, random) for donor in donors]
    phrases.sort(key=lambda run: len({word.strip().casefold() for word in run} - known))
    taken = {tuple(other.split()) for other in (text, "", *avoid)}
    turned = (" " if " " in removed else "").join(reversed(words(removed)))
    # First the phrase that brings in the most words which the text does not have.
    for phrase in [*reversed(phrases), [turned]]:
        result = "".join([*own[:start], "".join(phrase).strip(), space, *own[end:]])
        if tuple(result.split()) not in taken:
            return result
    return None


def _phrase(donor: str, length: int, random: Random) -> list[str]:
    own = pieces(donor)
    start, end = _run(len(own), min(length, len(own)), random)
    return own[start:end]


def _run(count: int, length: int, random: Random) -> tuple[int, int]:
    """Spares the first and last word if it can: a lost capital or full stop shows at a glance."""
    margin = 1 if count - length >= 2 else 0
    start = random.randint(margin, count - length - margin)
    return start, start + length
