"""The plan of a post-editing study: a Latin square of segments, translators and conditions.

An item holds a segment under every condition, and each of its seats shows another one. A rater
takes at most one seat of an item, so nobody sees a segment twice. A batch has as many segments, or
documents, as there are conditions, so a translator meets each condition once in each batch.
"""

from collections.abc import Callable, Iterator
from random import Random

from campaigns.planning.batches import Batch, Page, Screen
from campaigns.planning.material import Material
from campaigns.protocols.postedit import MEMORY, SCRATCH, Offer
from evalsite.common.errors import InputError
from mtcore.models import Segment


def latin_square(
    material: Material, units: list[list[Segment]], seats: Callable[[int], int], random: Random
) -> Iterator[Batch]:
    for name in map(str, material.outputs):
        if name.casefold() in (SCRATCH, MEMORY):
            raise InputError(f"“{name}” is the name of a condition, not a system.", "outputs")
    count = len(_offers(material, units[0][0]))
    if len(units) + seats(0) - 1 < count:
        raise InputError(
            f"This sample is too small to use all {count} conditions. Raise its size, or the "
            "raters per item.",
            "segments",
        )
    for index, first in enumerate(range(0, len(units), count)):
        pages = [
            Page([_screen(material, segment, shift) for segment in unit])
            for shift, unit in enumerate(units[first : first + count])
        ]
        random.shuffle(pages)
        yield Batch(pages, seats(index))


def _screen(material: Material, segment: Segment, shift: int) -> Screen:
    offers, shown = _offers(material, segment), material.shown(segment)
    return Screen(segment, shown, [*offers[shift:], *offers[:shift]], by_seat=True)


def _offers(material: Material, segment: Segment) -> list[Offer]:
    """One for each condition."""
    options, index = material.campaign.settings.options, segment.number - 1
    offers = [Offer(text="", outputs=[], condition=SCRATCH)] if options["scratch"] else []
    if material.memory:
        offer, match = Offer(text="", outputs=[], condition=MEMORY), material.memory.matches[index]
        if match and match["percent"] >= options["lowest_match"]:
            offer["text"] = match["target"]
            offer["match"] = {"percent": match["percent"], "source": match["source"]}
        offers.append(offer)
    return offers + [Offer(text=o.texts[index], outputs=[o.pk]) for o in material.outputs]
