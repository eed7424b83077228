"""How much work a plan is and who gets it. A plan that its raters cannot finish is refused."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Sum

from campaigns.models import Campaign, Goal, Participant
from campaigns.planning.budget import HOUR, first_picks
from campaigns.planning.controls import FEWEST_FOR_VERDICT
from campaigns.planning.dealing import CapTooLow, deal
from campaigns.planning.earlier import with_their_origins
from campaigns.planning.exchanges import FAIR
from campaigns.planning.holdings import Holdings, Outline
from campaigns.planning.planner import Planner
from campaigns.planning.prefill_origins import basis_of
from campaigns.planning.timing import SECONDS_TO_DECIDE
from evalsite.common.errors import InputError

_FEW_PAGES = 20  # A goal decides nothing on the first 8 to 16, and then only wide gaps.
VERSION = 3
"""A stored workload of another is worked out again. Raise it when plans or their dealing change."""


@dataclass(frozen=True)
class Amount:
    screens: int
    words: int
    seconds: float


@dataclass(frozen=True)
class Range:
    """From the least to the most of each measure, among some raters who have work."""

    raters: int
    least: Amount
    most: Amount

    @classmethod
    def of(cls, amounts: Iterable[Amount]) -> "Range | None":
        busy = [(each.screens, each.words, each.seconds) for each in amounts if each.screens]
        if not busy:
            return None
        least, most = (Amount(*map(end, zip(*busy, strict=True))) for end in (min, max))
        return cls(len(busy), least, most)

    @property
    def is_unfair(self) -> bool:
        return self.most.words > FAIR.words * self.least.words


@dataclass(frozen=True)
class Shares:
    named: list[tuple[str, Amount]]
    crowd: Range | None
    everyone: Range | None


@dataclass
class Workload:
    # What can change without an edit: the number of raters, the ids of the references, and the
    # count of the ratings that can be reused, and what spans are pre-filled from, and the id of the
    # newest media file.
    basis: list[int]
    raters: int
    segments: int
    items: int = 0
    assignments: int = 0
    controls: int = 0  # Of the assignments.
    words: int = 0  # Of the assignments' sources.
    seconds: float = 0
    busy_raters: int = 0  # Fewer than `raters` where there is too little to go round.
    has_few_controls: bool = False  # For the test of some rater.
    # The screens and words of each named rater and then each crowd place, if any are fixed.
    shares: list[list[int]] = field(default_factory=list)
    identical: int = 0  # Segments of the sample that are skipped.
    spared: int = 0  # Screens that earlier campaigns have rated.
    anchors: int = 0  # Screens that are rated although they have.
    offered_matches: int = 0  # Segments for which the translation memory has an offer.
    prefilled: dict[str, int | str] = field(default_factory=dict)  # See `Prefiller.summary`.
    # If a goal deals documents: how many pages of one length would say as much as its budget buys.
    effective_pages: int = 0
    problem: str = ""  # Why a stored draft can no longer be met.
    version: int = VERSION

    def amount(self, screens: int, words: int) -> Amount:
        reading = self.seconds - SECONDS_TO_DECIDE * self.assignments
        return Amount(screens, words, SECONDS_TO_DECIDE * screens + reading * words / self.words)

    @property
    def saving(self) -> float:
        """The share of the screens that reuse spares."""
        return self.spared / (self.spared + self.items)

    @property
    def has_few_pages(self) -> bool:
        return 0 < self.effective_pages < _FEW_PAGES

    @property
    def idle_raters(self) -> int:
        return self.raters - self.busy_raters

    @property
    def average(self) -> Amount:
        """Of the raters who have work."""
        raters = self.busy_raters
        return self.amount(math.ceil(self.assignments / raters), round(self.words / raters))


def reusable_ratings(origins: list[int]) -> list[int]:
    """Their number, as an entry of `Workload.basis`. Without reuse there is no such entry."""
    if not origins:
        return []
    raters = Participant.objects.filter(campaign__in=with_their_origins(origins))
    return [raters.filter(excluded=False).aggregate(done=Sum("done", default=0))["done"]]


def shares_of(campaign: Campaign, load: Workload) -> Shares:
    amounts = [load.amount(*share) for share in load.shares]
    names = list(campaign.named_raters().values_list("name", flat=True))
    named = list(zip(names, amounts, strict=False))
    return Shares(named, Range.of(amounts[len(names) :]), Range.of(amounts))


def count_workload(planner: Planner) -> Workload:
    campaign, material = planner.campaign, planner.material
    _check_raters(planner)
    references = [output.pk for output in material.translations if output.is_reference]
    basis = [material.raters, *references, *reusable_ratings(material.origins), *basis_of(campaign)]
    basis += sorted(file.pk for files in material.media.values() for file in files)[-1:]
    load = Workload(basis, material.raters, len(planner.segments), identical=planner.identical)
    # A recipe is checked before its test set is stored, let alone judged.
    if campaign.prefill and campaign.testset_id:
        load.prefilled = planner.prefiller.summary()
    if material.goal and campaign.by_document:
        load.effective_pages = _effective_pages(material.goal, planner)
    if saving := planner.saving:
        load.spared, load.anchors = saving.spared, saving.anchors
        if not saving.left:
            return load
    holdings, seats = dealt(planner), 0
    for batch in holdings.batches if holdings else _outlines(planner):
        seats += batch.seats
        load.items += batch.screens
        load.assignments += batch.screens * batch.seats
        load.controls += sum(piece.controls for piece in batch.pieces) * batch.seats
        load.words += batch.words * batch.seats
    load.seconds = load.assignments * planner.seconds_per_screen()
    if material.memory:
        load.offered_matches = material.memory.count_offers(campaign.settings)
    load.busy_raters = min(load.raters, seats)
    fewest_controls = load.controls // load.busy_raters
    if not holdings:
        _check_pool_cap(planner, load)
    elif campaign.has_shares:
        shares = holdings.shares()
        load.shares = [[share.screens, share.words] for share in shares]
        load.busy_raters = sum(share.screens > 0 for share in shares)
        fewest_controls = min(share.controls for share in shares if share.screens)
    load.has_few_controls = load.controls > 0 and fewest_controls < FEWEST_FOR_VERDICT
    return load


def _effective_pages(goal: Goal, planner: Planner) -> int:
    """Of an even plan, as the sequential test counts them: with the longest, dealt or not."""
    sizes = [len(unit) for unit, _ in first_picks(goal, planner.units, planner.outputs)]
    unseen = max(map(len, planner.units)) ** 2 - max(sizes) ** 2
    return max(round(sum(sizes) ** 2 / (sum(size**2 for size in sizes) + unseen)), 1)


def dealt(planner: Planner) -> Holdings | None:
    """The seats that a launch reserves, or `None` if it reserves none.

    In a pool with a cap they keep quick raters from using up the cap together, which would leave
    the last screens without enough different raters. A goal's plan changes, so it has none.
    """
    campaign, raters = planner.campaign, planner.material.raters
    may_strand = campaign.cap is not None and _most_seats(planner) > 1
    if planner.material.goal or not (campaign.has_shares or may_strand):
        return None
    _check_raters(planner)
    if not (outlines := list(_outlines(planner))):
        return None
    try:
        return deal(outlines, raters, campaign.cap, evenly=campaign.has_shares)
    except CapTooLow as low:
        ratings = sum(batch.screens * batch.seats for batch in outlines)
        raise _low_cap(planner, ratings, low.enough) from None


def _outlines(planner: Planner) -> Iterator[Outline]:
    return (batch.outline() for batch in planner.batches(blank=True))


def _most_seats(planner: Planner) -> int:
    return 2 if planner.campaign.double_share else planner.campaign.raters_per_item


def _check_raters(planner: Planner) -> None:
    needed, raters = _most_seats(planner), planner.material.raters
    if raters < needed:
        cause = f"A screen needs {needed} different raters, but there are only {raters}."
        raise InputError(cause, "raters")


def _check_pool_cap(planner: Planner, load: Workload) -> None:
    """Where nothing is reserved, the cap must be enough in whatever order the raters come.

    A screen with k seats is left unfinished only if all but k - 1 raters have reached the cap on
    other screens. So those must not be able to, unless the cap lets one rater rate every screen.
    """
    cap, goal, seats = planner.campaign.cap, planner.material.goal, _most_seats(planner)
    ratings, screens = load.assignments, load.items
    if cap is None:
        return
    if goal and len(first_picks(goal, planner.units, planner.outputs)) < len(planner.units):
        # The first plan stops short of the budget, and later ones can spend all of it.
        whole, planned = HOUR * (goal.hours or 0), load.seconds
        if goal.budget is not None:
            whole, planned = goal.budget, load.assignments - load.controls
        ratings, screens = (math.ceil(n * whole / planned) for n in (ratings, screens))
    enough = min(screens, (ratings - seats) // (load.raters - seats + 1) + 1)
    if cap < enough:
        raise _low_cap(planner, ratings, enough)


def _low_cap(planner: Planner, ratings: int, enough: int) -> InputError:
    raters = planner.material.raters
    who = "its rater" if raters == 1 else f"each of the {raters:,} raters"
    cause = f"The plan has {ratings:,} ratings, so {who} must be allowed {enough:,} screens"
    cause += f", not {planner.campaign.cap:,}."
    if enough > math.ceil(ratings / raters):
        if planner.material.goal:
            cause += " With a goal, quick raters could otherwise leave the last screens to too few."
        else:
            cause += " Whole pages and their controls do not divide more evenly."
    return InputError(cause, "cap")
