"""How far campaigns and their raters have got."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet, Sum

from campaigns.models import Campaign, Participant


@dataclass(frozen=True)
class Progress:
    raters: list[Participant]
    done: int
    planned: int
    seconds: float
    shortfall: int  # Ratings that nobody can give, because of caps and revoked links.

    @property
    def seconds_left(self) -> float | None:
        return self.seconds / self.done * (self.planned - self.done) if self.seconds else None


def with_progress(campaigns: QuerySet[Campaign]) -> QuerySet[Campaign]:
    return campaigns.annotate(
        done=Sum("participants__done", default=0), raters=Count("participants")
    )


def progress(campaign: Campaign) -> Progress:
    raters = list(campaign.participants.all())
    done = min(sum(rater.done for rater in raters), campaign.planned)
    items = campaign.items.count()
    capacity = sum(
        max(0, min(items, items if rater.cap is None else rater.cap) - rater.done)
        for rater in raters
        if not (rater.revoked or rater.code)
    )
    joined = sum(rater.is_crowd and not rater.revoked for rater in raters)
    capacity += max(0, campaign.crowd_limit - joined) * items
    seconds = sum(rater.seconds for rater in raters)
    shortfall = max(campaign.planned - done - capacity, _passed_by(campaign, raters))
    return Progress(raters, done, campaign.planned, seconds, shortfall)


def _passed_by(campaign: Campaign, raters: list[Participant]) -> int:
    """Free seats in batches that everyone who can still work has had."""
    cursors = [rater.next_batch for rater in raters if not (rater.revoked or rater.at_cap)]
    if campaign.crowd_limit or not cursors:
        return 0
    return campaign.assignments.filter(participant=None, batch__lt=min(cursors)).count()
