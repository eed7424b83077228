"""Keeps the columns even for each rater, where a plan has made them even for the campaign.

A plan cannot know who will take a page. So its order stands, unless that would put systems once
more where this rater has seen them most.
"""

from collections import defaultdict

from django.db.models import Min

from campaigns.models import Assignment, Item, Participant
from campaigns.protocols.base import Candidate
from campaigns.protocols.meetings import Columns

# With less, a rater could tell the next order from the last, and a crowd would undo the plan's.
_TOLERANCE = 3


def arrange_columns(rater: Participant, first: Assignment) -> list[int]:
    """Store one order for each page of the seat that was just taken. Returns that of `first`."""
    items = Item.objects.filter(campaign=first.campaign_id, batch=first.batch)
    taken = Assignment.objects.filter(participant=rater, pending=True)
    tops = taken.values("item__page").annotate(top=Min("item")).values("top")
    row = Participant.objects.filter(pk=rater.pk)
    seen = Columns(row.values_list("columns", flat=True).get())
    pages: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for item in items.filter(pk__in=tops).only("page", "candidates", "original").order_by("pk"):
        is_control = item.original is not None
        pages[_order(item.candidates, first.seat, Columns() if is_control else seen)].append(
            item.page
        )
    for order, numbers in pages.items():
        taken.filter(item__in=items.filter(page__in=numbers)).update(order=order)
    row.update(columns=seen.counts)
    return Assignment.objects.values_list("order", flat=True).get(pk=first.pk)


def _order(texts: list[Candidate], seat: int, seen: Columns) -> tuple[int, ...]:
    """Each further rater of a page has the planned columns moved on by one."""
    planned = tuple((column + seat) % len(texts) for column in range(len(texts)))
    loads = seen.loads(texts)
    best = min(loads, key=loads.__getitem__)
    order = planned if loads[planned] <= loads[best] + _TOLERANCE else best
    seen.add([texts[index] for index in order])
    return order
