"""The work that raters have done, as a sheet to pay them by.

People are paid for work done, so controls, flagged screens and the screens of excluded raters all
count. Sums are of whole numbers and decimals, so that they agree in any order and grouping.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Cast, Round
from django.utils import timezone

from campaigns.collecting.blind_names import BlindNames
from campaigns.models import Campaign, Judgement, Participant, Person
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError

UNITS = {"word": "source word", "screen": "screen", "hour": "hour of active time"}
_CENT = Decimal("0.01")


@dataclass(frozen=True)
class Work:
    screens: int = 0
    words: int = 0
    milliseconds: int = 0
    # These three are among the screens.
    controls: int = 0
    flagged: int = 0
    document_scores: int = 0
    amount: Decimal = Decimal("0.00")

    @property
    def seconds(self) -> Decimal:
        return Decimal(self.milliseconds) / 1000


def total(works: Iterable[Work]) -> Work:
    columns = zip(*map(astuple, works), strict=True)
    sums: list[Any] = [sum(column) for column in columns]
    return Work(*sums)


@dataclass(frozen=True)
class Rate:
    price: Decimal
    unit: str  # One of `UNITS`.

    def amount_for(self, work: Work) -> Decimal:
        if self.unit == "hour":
            exact = self.price * work.seconds / 3600
        else:
            exact = self.price * (work.words if self.unit == "word" else work.screens)
        return exact.quantize(_CENT, ROUND_HALF_UP)


@dataclass(frozen=True)
class SheetQuery:
    """Which sheet is wanted. Both days belong to the period, and are in the site's time zone."""

    holder: Campaign | Project
    first_day: date | None = None
    last_day: date | None = None
    rate: Rate | None = None
    blind_names: BlindNames | None = None  # For a coordinator.

    def name_of(self, holder: Campaign | Project) -> str:
        if self.blind_names and isinstance(holder, Campaign):
            return self.blind_names.of(holder)
        return holder.name

    def campaigns(self) -> QuerySet[Campaign]:
        if isinstance(self.holder, Project):
            return self.holder.campaigns.filter(is_imported=False, is_simulated=False)
        if self.holder.is_imported:
            raise InputError("These ratings were imported, so the site does not know their work.")
        return Campaign.objects.filter(pk=self.holder.pk)

    def size(self) -> int:
        """For the pool. The database adds up about twenty judgements in the time of one row."""
        raters = Participant.objects.filter(campaign__in=self.campaigns())
        found = raters.aggregate(screens=Sum("done", default=0), raters=Count("pk"))
        return found["screens"] // 20 + found["raters"]


@dataclass(frozen=True)
class Row:
    """One rater's work in one campaign."""

    rater: str
    campaign: str
    campaign_id: int
    is_excluded: bool
    work: Work


@dataclass(frozen=True)
class Payee:
    """One of the project's raters, or else someone who is known in one campaign only."""

    name: str
    person_id: int | None
    rows: list[Row]
    work: Work


@dataclass(frozen=True)
class Sheet:
    payees: list[Payee]
    work: Work


def sheet(query: SheetQuery) -> Sheet:
    """A campaign's lists all its raters, and a project's those who worked. Run it in the pool."""
    campaigns = {each.pk: query.name_of(each) for each in query.campaigns()}
    works = _work_by_rater(list(campaigns), query)
    raters = Participant.objects.filter(campaign__in=campaigns).select_related("person")
    is_of_project = isinstance(query.holder, Project)
    rows: dict[Participant | Person, list[Row]] = {}
    for rater in raters.order_by("campaign_id", "pk"):
        work = works.get(rater.pk, Work())
        if work.screens or work.milliseconds or not is_of_project:
            campaign = campaigns[rater.campaign_id]
            row = Row(rater.name, campaign, rater.campaign_id, rater.excluded, work)
            rows.setdefault(rater.person or rater, []).append(row)
    payees = [
        Payee(who.name, who.pk if isinstance(who, Person) else None, own, _total_of(own))
        for who, own in rows.items()
    ]
    if is_of_project:
        payees.sort(key=lambda payee: payee.name.casefold())
    return Sheet(payees, total(payee.work for payee in payees))


def _total_of(rows: list[Row]) -> Work:
    return total(row.work for row in rows)


def _work_by_rater(campaigns: list[int], query: SheetQuery) -> dict[int, Work]:
    """A screen belongs to the period of its first answer, and time to that of each answer."""
    judgements = Judgement.objects.filter(assignment__campaign__in=campaigns)
    if query.first_day:
        judgements = judgements.filter(created__gte=_midnight(query.first_day))
    if query.last_day:
        judgements = judgements.filter(created__lt=_midnight(query.last_day + timedelta(days=1)))
    first = Q(revision=1)
    sums = judgements.values(rater=F("assignment__participant")).annotate(
        screens=Count("pk", filter=first),
        words=Sum("assignment__item__words", filter=first, default=0),
        milliseconds=Sum(Cast(Round(F("seconds") * 1000), BigIntegerField())),
        controls=Count("pk", filter=first & ~Q(assignment__item__kind="system")),
        flags=Count("pk", filter=first & Q(assignment__flagged=True)),
        document_scores=Count("pk", filter=first & Q(assignment__item__is_whole=True)),
    )
    names = ("screens", "words", "milliseconds", "controls", "flags", "document_scores")
    works = {rater: Work(*counts) for rater, *counts in sums.values_list("rater", *names)}
    if rate := query.rate:
        return {pk: replace(work, amount=rate.amount_for(work)) for pk, work in works.items()}
    return works


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())
