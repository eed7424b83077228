"""Turns a campaign's settings into batches of items.

A batch holds all the screens of one segment or document, and one rater takes all of it. So each
rater sees every system equally often, a harsh rater weighs on all systems alike, and whatever is
finished when a campaign stops is balanced.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from statistics import fmean

from campaigns.models import Campaign
from campaigns.planning.batches import Batch, Page, Screen
from campaigns.planning.budget import Picks, first_picks
from campaigns.planning.controls import FEWEST_FOR_VERDICT, Controls
from campaigns.planning.material import Material
from campaigns.protocols.base import Candidate, Dealer
from campaigns.protocols.postedit import MEMORY, MOST_CONDITIONS, MOST_TRANSLATORS, SCRATCH, Offer
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment

_SECONDS_TO_DECIDE = 4
_SCREENS_TIMED = 2000  # The plan is in random order, so its first screens stand for all.


@dataclass
class Workload:
    # What can change without an edit: the number of raters, then the ids of the references.
    basis: list[int]
    raters: int
    segments: int
    items: int = 0
    assignments: int = 0
    controls: int = 0  # Of the assignments.
    seconds: float = 0
    busy_raters: int = 0  # Fewer than `raters` where there are too few batches to go round.
    offered_matches: int = 0  # Segments for which the translation memory has an offer.
    problem: str = ""  # Why a stored draft can no longer be met.

    @property
    def per_rater(self) -> int:
        return math.ceil(self.assignments / self.raters)

    @property
    def has_few_controls(self) -> bool:
        return 0 < self.controls < FEWEST_FOR_VERDICT * self.raters

    @property
    def seconds_per_rater(self) -> float:
        return self.seconds / self.raters


class Planner:
    def __init__(self, campaign: Campaign, material: Material | None = None) -> None:
        """A campaign that is not stored needs its `material` given."""
        self._campaign = campaign
        self._material = material or Material.of(campaign)
        self.outputs = self._material.outputs
        self._units = self._material.sample()
        self.segments = [segment for unit in self._units for segment in unit]

    def batches(self, picks: Picks | None = None, *, blank: bool = False) -> Iterator[Batch]:
        """The whole plan, or just these picks. `blank` leaves out the texts, for quick counting."""
        batches, random = self._real_batches(picks, blank)
        if not self._campaign.controls:
            return batches
        outputs = [] if blank else self.outputs
        reference = None if blank else self._material.hidden_reference()
        controls = Controls(self._campaign.controls, outputs, reference, random)
        return controls.hide_in(list(batches), max(self._material.raters, 1))

    def workload(self) -> Workload:
        """The size of the plan, which is refused if the raters cannot meet it."""
        campaign = self._campaign
        raters = self._material.raters
        references = [output.pk for output in self._material.translations if output.is_reference]
        load = Workload([raters, *references], raters, len(self.segments))
        needed = 2 if campaign.double_share else campaign.raters_per_item
        if load.raters < needed:
            cause = f"A screen needs {needed} different raters, but there are only {load.raters}."
            raise InputError(cause, "raters")
        seats = 0
        # Which documents become controls, and so how long those are, depends on the texts.
        for batch in self.batches(blank=not (campaign.controls and campaign.by_document)):
            kinds = [screen.kind for screen in batch.screens]
            load.items += len(kinds)
            load.assignments += len(kinds) * batch.seats
            load.controls += (len(kinds) - kinds.count("system")) * batch.seats
            seats += batch.seats
        batches, _ = self._real_batches(None, blank=False)
        timed = islice((screen for batch in batches for screen in batch.screens), _SCREENS_TIMED)
        load.seconds = load.assignments * fmean(map(self._seconds, timed))
        if self._material.memory:
            load.offered_matches = self._material.memory.count_offers(campaign.settings)
        load.busy_raters = min(load.raters, seats)
        if campaign.crowd_size:  # Each worker takes the same number of batches.
            load.busy_raters = math.ceil(seats / math.ceil(seats / load.raters))
        if campaign.cap is not None and campaign.cap < load.per_rater:
            raise InputError(
                f"The plan has {load.assignments:,} ratings, so each of the {load.raters} raters "
                f"must be allowed {load.per_rater:,} screens, not {campaign.cap:,}.",
                "cap",
            )
        return load

    def _real_batches(self, picks: Picks | None, blank: bool) -> tuple[Iterator[Batch], Random]:
        """The batches without controls, and the generator that they are drawn with."""
        random = Random(self._campaign.seed)
        if self._campaign.protocol.edits_text:
            return self._latin_square(random), random
        if picks is None and self._material.goal:
            picks = first_picks(self._material.goal, self.segments, self.outputs)
        if picks:
            # Picks come a few at a time, and one seed would start each round with the same system.
            random = Random(f"{self._campaign.seed} {picks[0][0].number}")
        return self._dealt(picks, random, blank), random

    def _dealt(self, picks: Picks | None, random: Random, blank: bool) -> Iterator[Batch]:
        deal = self._campaign.protocol.dealer(self._campaign.settings, random)
        work = [(unit, self.outputs) for unit in self._units]
        if picks is not None:
            work = [([segment], [o for o in self.outputs if o.pk in ids]) for segment, ids in picks]
        for index, (unit, outputs) in enumerate(work):
            pages = self._pages(unit, outputs, deal, blank)
            random.shuffle(pages)
            yield Batch(pages, self._seats(index))

    def _pages(
        self, unit: list[Segment], outputs: list[Output], deal: Dealer, blank: bool
    ) -> list[Page]:
        """Outputs share a candidate only if they agree on all of the unit's segments."""
        alike: dict[tuple[str, ...], list[int]] = {}
        indices = [segment.number - 1 for segment in unit]
        for output in outputs:
            alike.setdefault(tuple([output.texts[i] for i in indices]), []).append(output.pk)
        groups = deal([Candidate(text="\n".join(t), outputs=ids) for t, ids in alike.items()])
        if blank:
            length = len(unit) + 1 if self._campaign.scores_document else len(unit)
            screen = Screen(unit[0], {}, [Candidate(text="", outputs=[])])
            return [Page([screen] * length)] * len(groups)
        texts_of = {ids[0]: texts for texts, ids in alike.items()}
        shown = [self._material.shown(segment) for segment in unit]
        pages = []
        for group in groups:
            ids_of_each = [candidate["outputs"] for candidate in group]
            screens = []
            for n, segment in enumerate(unit):
                texts = [Candidate(text=texts_of[ids[0]][n], outputs=ids) for ids in ids_of_each]
                screens.append(Screen(segment, shown[n], texts))
            if self._campaign.scores_document:
                whole = [Candidate(text="", outputs=ids) for ids in ids_of_each]
                screens.append(Screen(unit[0], shown[0], whole, is_whole=True))
            pages.append(Page(screens))
        return pages

    def _latin_square(self, random: Random) -> Iterator[Batch]:
        """The plan of a post-editing study: a Latin square of segments, translators and conditions.

        An item holds a segment under every condition, and each of its seats shows another one. A
        rater takes at most one seat of an item, so nobody sees a segment twice. A batch has as many
        segments, or documents, as there are conditions, so a translator meets each condition once
        in each batch.
        """
        for name in map(str, self.outputs):
            if name.casefold() in (SCRATCH, MEMORY):
                raise InputError(f"“{name}” is the name of a condition, not a system.", "outputs")
        count = len(self._offers(self.segments[0]))
        for found, most, things, field in (
            (count, MOST_CONDITIONS, "conditions", "outputs"),
            (self._material.raters, MOST_TRANSLATORS, "translators", "raters"),
        ):
            if found > most:
                limit = f"Results can be computed for at most {most:,} {things}"
                raise InputError(f"{limit}, but this plan has {found:,}.", field)
        if len(self._units) + self._seats(0) - 1 < count:
            raise InputError(
                f"This sample is too small to use all {count} conditions. Raise its size, or the "
                "raters per screen.",
                "segments",
            )
        for index, first in enumerate(range(0, len(self._units), count)):
            pages = [
                Page([self._offering(segment, shift) for segment in unit])
                for shift, unit in enumerate(self._units[first : first + count])
            ]
            random.shuffle(pages)
            yield Batch(pages, self._seats(index))

    def _offering(self, segment: Segment, shift: int) -> Screen:
        offers = self._offers(segment)
        rotated: list[Candidate] = [*offers[shift:], *offers[:shift]]
        return Screen(segment, self._material.shown(segment), rotated, by_seat=True)

    def _offers(self, segment: Segment) -> list[Offer]:
        """One for each condition."""
        options = self._campaign.settings.options
        index = segment.number - 1
        offers = [Offer(text="", outputs=[], condition=SCRATCH)] if options["scratch"] else []
        if memory := self._material.memory:
            offer = Offer(text="", outputs=[], condition=MEMORY)
            match = memory.matches[index]
            if match and match["percent"] >= options["lowest_match"]:
                offer["text"] = match["target"]
                offer["match"] = {"percent": match["percent"], "source": match["source"]}
            offers.append(offer)
        return offers + [Offer(text=o.texts[index], outputs=[o.pk]) for o in self.outputs]

    def _seats(self, index: int) -> int:
        """Doubly rated batches are spread evenly, so agreement is known from early on."""
        share = self._campaign.double_share
        doubled_before = math.ceil(round(index * share, 9))
        doubled_now = math.ceil(round((index + 1) * share, 9))
        return self._campaign.raters_per_item + doubled_now - doubled_before

    def _seconds(self, screen: Screen) -> float:
        texts = [screen.shown["source"] or screen.shown["reference"] or ""]
        texts += [candidate["text"] for candidate in screen.candidates]
        if screen.by_seat:
            texts = [texts[0], max(texts[1:], key=len)]
        # Bytes stand in for words in scripts without spaces.
        words = sum(max(len(text.split()), len(text.encode()) / 8) for text in texts)
        return _SECONDS_TO_DECIDE + words * self._campaign.protocol.seconds_per_word
