"""Takes the screens that are rated already out of a plan, and puts a few back as anchors.

An anchor is an old text that is rated again beside the new ones. The results read from the anchors
how much harsher or milder raters are now. Texts that share a screen need none, as their rater's
harshness cancels there.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from campaigns.models import Campaign
from campaigns.planning.earlier import Earlier
from campaigns.protocols.base import Candidate, Dealer
from mtcore.models import Segment

# With fewer anchors little can be concluded, so a small plan gets up to a third, and not its share.
_FEWEST_ANCHORS = 8


class Wording(NamedTuple):
    """A translation of each segment of a unit, and the ids of the outputs that have just these."""

    texts: tuple[str, ...]
    outputs: list[int]


Work = tuple[list[Segment], list[list[Wording]]]
"""A segment or a stretch, and the translations on each of its pages."""


@dataclass(frozen=True)
class Saving:
    left: list[Work]
    spared: int  # Screens.
    anchors: int  # Screens, of those that are left.


def without_rated(
    work: list[Work], earlier: Earlier, campaign: Campaign, added: Collection[int] = ()
) -> Saving:
    """`added` are the outputs that join a launched campaign. Only they are a reason for a page."""

    def is_known(unit: list[Segment], page: list[Wording]) -> bool:
        has_added = any(pk in added for wording in page for pk in wording.outputs)
        if added and not has_added and unit[0].number in earlier.screens:
            return True
        return all(
            earlier.raters_of(segment.number, [wording.texts[n] for wording in page])
            >= campaign.raters_per_item
            for n, segment in enumerate(unit)
        )

    if campaign.protocol.is_contrastive(campaign.settings):
        return _beside_old_texts(work, is_known, campaign)
    known = [[is_known(unit, page) for page in pages] for unit, pages in work]
    anchors = (
        set() if campaign.protocol.shows_several(campaign.settings) else _draw(known, campaign)
    )
    left, spared = [], 0
    for index, (unit, pages) in enumerate(work):
        kept = [
            page for n, page in enumerate(pages) if not known[index][n] or (index, n) in anchors
        ]
        spared += len(unit) * (len(pages) - len(kept))
        if kept:
            left.append((unit, kept))
    return Saving(left, spared, sum(len(work[index][0]) for index, _ in anchors))


def _beside_old_texts(
    work: list[Work], is_known: Callable[[list[Segment], list[Wording]], bool], campaign: Campaign
) -> Saving:
    """Deal only the new texts, and fill their screens with the old ones that were used least.

    Systems are compared within screens, so a new text needs an old one beside it, and no anchors.
    """
    random = Random(f"{campaign.seed} neighbours")
    deal = campaign.protocol.dealer(campaign.settings, random)
    size = campaign.protocol.most_texts(campaign.settings)
    used: Counter[int] = Counter()
    left, spared = [], 0
    for unit, pages in work:
        wordings = [wording for page in pages for wording in page]
        new = [wording for wording in wordings if not is_known(unit, [wording])]
        old = [wording for wording in wordings if wording not in new] if new else []
        old.sort(key=lambda wording: (min(used[pk] for pk in wording.outputs), random.random()))
        # Full screens leave no room, so one more is opened. By two, nobody should be left alone.
        neighbours = old[: -len(new) % size or (2 if size == 2 else 1)]
        used.update(pk for wording in neighbours for pk in wording.outputs)
        kept = [page for page in dealt([*new, *neighbours], deal) if any(w in new for w in page)]
        spared += len(unit) * (len(pages) - len(kept))
        if kept:
            left.append((unit, kept))
    return Saving(left, spared, anchors=0)


def dealt(wordings: list[Wording], deal: Dealer) -> list[list[Wording]]:
    """What is shown together, on each page."""
    by_output = {wording.outputs[0]: wording for wording in wordings}
    texts = [Candidate(text="\n".join(each.texts), outputs=each.outputs) for each in wordings]
    return [[by_output[text["outputs"][0]] for text in group] for group in deal(texts)]


def _draw(known: list[list[bool]], campaign: Campaign) -> set[tuple[int, int]]:
    """By unit and page. They come from the units that have new texts too, so that they are as
    hard as those, and go to the same raters.
    """
    mixed = [index for index, pages in enumerate(known) if any(pages) and not all(pages)]
    new = sum(known[index].count(False) for index in mixed)
    old = [(index, n) for index in mixed for n, is_known in enumerate(known[index]) if is_known]
    fewest = min(_FEWEST_ANCHORS, math.ceil(new / 3))
    count = max(math.ceil(round(campaign.anchor_share * new, 9)), fewest)
    return set(Random(f"{campaign.seed} anchors").sample(old, min(count, len(old))))
