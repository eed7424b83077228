"""The plan of a post-editing study: a Latin square of segments, translators and conditions.

An item holds a segment under every condition, and each of its seats shows another one. A rater
takes at most one seat of an item, so nobody sees a segment twice. A batch has as many segments, or
documents, as there are conditions, so a translator meets each condition once in each batch.
"""

from collections.abc import Callable, Iterator
from random import Random

from campaigns.models import Campaign
from campaigns.planning.batches import Batch, Page, Screen
from campaigns.planning.material import Material
from campaigns.planning.passages import Passages
from campaigns.protocols.postedit import MEMORY, SCRATCH, Offer
from evalsite.common.errors import InputError
from mtcore.models import Segment


class LatinSquare:
    def __init__(self, campaign: Campaign, material: Material, passages: Passages) -> None:
        self._options = campaign.settings.options
        self._outputs, self._memory, self._passages = material.outputs, material.memory, passages
        self._own = [SCRATCH] if self._options["scratch"] else []  # Conditions without a system.
        if self._memory:
            self._own.append(MEMORY)
        for name in map(str, self._outputs):
            if name.casefold() in (SCRATCH, MEMORY):
                raise InputError(f"“{name}” is the name of a condition, not a system.", "outputs")

    def batches(
        self, units: list[list[Segment]], seats: Callable[[int], int], random: Random
    ) -> Iterator[Batch]:
        count = len(self._own) + len(self._outputs)
        if len(units) + seats(0) - 1 < count:
            raise InputError(
                f"This sample is too small to use all {count} conditions. Raise its size, or the "
                "raters per item.",
                "segments",
            )
        for index, first in enumerate(range(0, len(units), count)):
            pages = [
                Page([self._screen(segment, shift) for segment in unit])
                for shift, unit in enumerate(units[first : first + count])
            ]
            random.shuffle(pages)
            yield Batch(pages, seats(index))

    def _screen(self, segment: Segment, shift: int) -> Screen:
        offers = [self._own_offer(name, segment) for name in self._own]
        offers += [Offer(text=o.texts[segment.number - 1], outputs=[o.pk]) for o in self._outputs]
        shown = self._passages.shown(segment)
        return Screen(segment, shown, [*offers[shift:], *offers[:shift]], by_seat=True)

    def _own_offer(self, condition: str, segment: Segment) -> Offer:
        if condition == MEMORY and self._memory:
            match = self._memory.matches[segment.number - 1]
            if match and match["percent"] >= self._options["lowest_match"]:
                found = {"percent": match["percent"], "source": match["source"]}
                return Offer(text=match["target"], outputs=[], condition=MEMORY, match=found)
        return Offer(text="", outputs=[], condition=condition)
