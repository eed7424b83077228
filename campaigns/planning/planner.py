"""Turns a campaign's settings into batches of items.

A batch holds all the screens of one segment or stretch, and as a rule one rater takes all of it.
So each rater sees every system equally often, a harsh rater weighs on all systems alike, and
whatever is finished when a campaign stops is balanced.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from random import Random
from statistics import fmean

from campaigns.models import Campaign
from campaigns.planning.batches import Batch, Page, Screen
from campaigns.planning.budget import Picks, first_picks, rated_twice, within
from campaigns.planning.controls import Controls
from campaigns.planning.material import Material
from campaigns.planning.prefilling import Prefiller
from campaigns.planning.saving import Saving, Wording, Work, dealt, without_rated
from campaigns.planning.timing import seconds_for
from campaigns.protocols.base import Candidate, Dealer
from campaigns.protocols.postedit import MEMORY, MOST_CONDITIONS, MOST_TRANSLATORS, SCRATCH, Offer
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment

SCREENS_TIMED = 2000  # The plan is in random order, so its first screens stand for all.


class NothingToRate(InputError):
    pass


class Planner:
    def __init__(self, campaign: Campaign, material: Material | None = None) -> None:
        """A campaign that is not stored needs its `material` given."""
        self.campaign = campaign
        self.material = material or Material.of(campaign)
        self.outputs = self.material.outputs
        self.sample = self.material.sample()
        self.units = [unit for unit in self.sample if not self._is_skipped(unit)]
        if not self.units and not self.material.added:
            cause = "The systems have the same text on every segment, so there is nothing to rate."
            raise NothingToRate(cause, "outputs")
        self.segments = [segment for unit in self.units for segment in unit]
        self.identical = sum(map(len, self.sample)) - len(self.segments)

    @property
    def identical_share(self) -> float:
        return self.identical / (self.identical + len(self.segments))

    def _is_skipped(self, unit: list[Segment]) -> bool:
        if not self.campaign.skip_identical or len(self.outputs) < 2:
            return False
        return len(_wordings(unit, self.outputs)) == 1

    @cached_property
    def saving(self) -> Saving | None:
        """What is left to rate, if some of the plan is rated already."""
        if not (earlier := self.material.earlier):
            return None
        deal = self.campaign.protocol.dealer(self.campaign.settings, Random(self.campaign.seed))
        work = [(unit, _grouped(unit, self.outputs, deal)) for unit in self.units]
        return without_rated(work, earlier, self.campaign, self.material.added)

    def unrated_units(self) -> list[list[int]]:
        """The numbers of the sampled segments that get no screen."""
        rated = [unit for unit, _ in self.saving.left] if self.saving else self.units
        firsts = {unit[0].number for unit in rated}
        return [[s.number for s in unit] for unit in self.sample if unit[0].number not in firsts]

    def batches(
        self, picks: Picks | None = None, given: int = 0, *, blank: bool = False
    ) -> Iterator[Batch]:
        """The whole plan, or a goal's picks after so many ratings were `given` to raters.

        `blank` is the same plan without its texts.
        """
        batches = self._with_controls(picks, given, blank)
        return self.prefiller.fill(batches) if self.campaign.prefill and not blank else batches

    @cached_property
    def prefiller(self) -> Prefiller:
        return Prefiller(self.material, self.segments)

    def _with_controls(self, picks: Picks | None, given: int, blank: bool) -> Iterator[Batch]:
        batches, random = self._real_batches(picks, blank)
        goal = self.material.goal
        if goal and goal.budget is not None:
            batches = within(goal.budget - given, batches, self.campaign.raters_per_item)
        if not self.campaign.controls or (self.saving and not self.saving.left):
            return batches
        outputs = [] if blank else self.outputs
        reference = None if blank else self.material.hidden_reference()
        controls = Controls(self.campaign.controls, outputs, reference, random)
        raters = max(self.material.raters, 1)
        evenly = self.campaign.has_shares and not goal  # A goal's units must keep their order.
        has_columns = self.campaign.protocol.is_contrastive(self.campaign.settings)
        return controls.hide_in(list(batches), raters, evenly=evenly, has_columns=has_columns)

    def seconds_per_screen(self) -> float:
        """A guess from the length of the texts."""
        batches, _ = self._real_batches(None, blank=False)
        timed = islice((screen for batch in batches for screen in batch.screens), SCREENS_TIMED)
        return fmean([self._seconds(screen) for screen in timed] or [0])

    def _real_batches(self, picks: Picks | None, blank: bool) -> tuple[Iterator[Batch], Random]:
        """The batches without controls, and the generator that they are drawn with."""
        random = Random(self.campaign.seed)
        if self.campaign.protocol.edits_text:
            return self._latin_square(random), random
        if picks is None and self.material.goal:
            picks = first_picks(self.material.goal, self.units, self.outputs)
        if picks:
            # Picks come a few at a time, and one seed would start each round with the same system.
            random = Random(f"{self.campaign.seed} {picks[0][0][0].number}")
        return self._dealt(picks, random, blank), random

    def _dealt(self, picks: Picks | None, random: Random, blank: bool) -> Iterator[Batch]:
        deal = self.campaign.protocol.dealer(self.campaign.settings, random)
        chosen = [(unit, self.outputs) for unit in self.units]
        if picks is not None:
            chosen = [(unit, [o for o in self.outputs if o.pk in ids]) for unit, ids in picks]
        work: Iterable[Work] = ((unit, _grouped(unit, outputs, deal)) for unit, outputs in chosen)
        if self.saving:
            work = self.saving.left
            all_seats = self._seats([len(unit) for unit, _ in work])
        elif picks is not None:
            doubled, usual = rated_twice(self.campaign, self.units), self.campaign.raters_per_item
            all_seats = [usual + (unit[0].number in doubled) for unit, _ in picks]
        else:
            all_seats = self._seats([len(unit) for unit in self.units])
        for (unit, groups), seats in zip(work, all_seats, strict=True):
            pages = self._pages(unit, groups, blank)
            random.shuffle(pages)
            yield Batch(pages, seats)

    def _pages(self, unit: list[Segment], groups: list[list[Wording]], blank: bool) -> list[Page]:
        shown = [{} if blank else self.material.shown(segment) for segment in unit]
        pages = []
        for group in groups:
            screens = []
            for n, segment in enumerate(unit):
                texts = [Candidate(text=each.texts[n], outputs=each.outputs) for each in group]
                screens.append(Screen(segment, shown[n], texts))
            if self.campaign.scores_document:
                whole = [Candidate(text="", outputs=each.outputs) for each in group]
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
            (self.material.raters, MOST_TRANSLATORS, "translators", "raters"),
        ):
            if found > most:
                limit = f"Results can be computed for at most {most:,} {things}"
                raise InputError(f"{limit}, but this plan has {found:,}.", field)
        groups = [self.units[first : first + count] for first in range(0, len(self.units), count)]
        all_seats = self._seats([sum(map(len, units)) for units in groups])
        if len(self.units) + all_seats[0] - 1 < count:
            raise InputError(
                f"This sample is too small to use all {count} conditions. Raise its size, or the "
                "raters per screen.",
                "segments",
            )
        for units, seats in zip(groups, all_seats, strict=True):
            pages = [
                Page([self._offering(segment, shift) for segment in unit])
                for shift, unit in enumerate(units)
            ]
            random.shuffle(pages)
            yield Batch(pages, seats)

    def _offering(self, segment: Segment, shift: int) -> Screen:
        named = [(str(output), output.texts[segment.number - 1]) for output in self.outputs]
        texts = [("the source", segment.source), *named]
        self.campaign.protocol.check_lengths(segment.number, texts)
        offers = self._offers(segment)
        rotated: list[Candidate] = [*offers[shift:], *offers[:shift]]
        return Screen(segment, self.material.shown(segment), rotated, by_seat=True)

    def _offers(self, segment: Segment) -> list[Offer]:
        """One for each condition."""
        options = self.campaign.settings.options
        index = segment.number - 1
        offers = [Offer(text="", outputs=[], condition=SCRATCH)] if options["scratch"] else []
        if memory := self.material.memory:
            offer = Offer(text="", outputs=[], condition=MEMORY)
            match = memory.matches[index]
            if match and match["percent"] >= options["lowest_match"]:
                offer["text"] = match["target"]
                offer["match"] = {"percent": match["percent"], "source": match["source"]}
            offers.append(offer)
        return offers + [Offer(text=o.texts[index], outputs=[o.pk]) for o in self.outputs]

    def _seats(self, sizes: list[int]) -> list[int]:
        """For batches of so many segments."""
        doubled = _spread_twice(sizes, self.campaign.double_share)
        return [self.campaign.raters_per_item + (index in doubled) for index in range(len(sizes))]

    def _seconds(self, screen: Screen) -> float:
        texts = [screen.shown["source"] or screen.shown["reference"] or ""]
        texts += [candidate["text"] for candidate in screen.candidates]
        if screen.by_seat:
            texts = [texts[0], max(texts[1:], key=len)]
        return seconds_for(self.campaign.protocol, texts)


def _wordings(unit: list[Segment], outputs: list[Output]) -> list[Wording]:
    """Outputs share one only if they agree on all of the unit's segments."""
    alike: dict[tuple[str, ...], list[int]] = {}
    indices = [segment.number - 1 for segment in unit]
    for output in outputs:
        alike.setdefault(tuple([output.texts[i] for i in indices]), []).append(output.pk)
    # Only an output that was added after the launch can lack a text of the sample.
    return [Wording(texts, ids) for texts, ids in alike.items() if None not in texts]


def _grouped(unit: list[Segment], outputs: list[Output], deal: Dealer) -> list[list[Wording]]:
    """What is shown together, on each of the unit's pages."""
    return dealt(_wordings(unit, outputs), deal)


def _spread_twice(sizes: list[int], share: float) -> set[int]:
    """Which batches of these sizes hold that share of the segments, or nearly, and at least one.

    They are spread evenly, so agreement is known from early on.
    """
    wanted = math.ceil(round(sum(sizes) * share, 9))
    chosen, held = set(), 0
    for index, passed in enumerate(accumulate(sizes)):
        if held < round(passed * share, 9) and held + sizes[index] <= wanted:
            chosen.add(index)
            held += sizes[index]
    others = [index for index in range(len(sizes)) if index not in chosen]
    while held < wanted:
        best = min(others, key=lambda index: abs(held + sizes[index] - wanted))
        if chosen and sizes[best] >= 2 * (wanted - held):
            break
        others.remove(best)
        chosen.add(best)
        held += sizes[best]
    return chosen
