"""Keeps the columns even for each rater, where a plan has made them even for the campaign.

A plan cannot know who will take a page. So its order stands, unless that would put systems once
more where this rater has seen them most.
"""

from collections import defaultdict
from collections.abc import Collection

from campaigns.models import Assignment, Item, Participant
from campaigns.protocols.base import Candidate
from campaigns.protocols.meetings import Columns

# With less, a rater could tell the next order from the last, and a crowd would undo the plan's.
_TOLERANCE = 3


def arrange_columns(rater: Participant, taken: Collection[int], batch: int) -> dict[int, list[int]]:
    """Store one order for each page of these new assignments. Returns the orders by their ids."""
    items = Item.objects.filter(campaign=rater.campaign_id, batch=batch)
    mine = Assignment.objects.filter(participant=rater, item__in=items).order_by("item_id")
    new = set(taken)
    pages: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    begun = {}  # A flagged row can reach a rater before the rest of its page does.
    for pk, item, seat, page, order in mine.values_list(
        "pk", "item", "seat", "item__page", "order"
    ):
        if pk in new:
            pages[page].append((pk, item, seat))
        else:
            begun[page] = order
    firsts = items.only("candidates", "original").in_bulk([rows[0][1] for rows in pages.values()])
    row = Participant.objects.filter(pk=rater.pk)
    seen, orders = Columns(row.values_list("columns", flat=True).get()), {}
    for page, rows in pages.items():
        _, item, seat = rows[0]
        texts, is_control = firsts[item].candidates, firsts[item].original is not None
        order = begun.get(page) or _order(texts, seat, Columns() if is_control else seen)
        orders |= {pk: order for pk, _, _ in rows}
    for order in set(map(tuple, orders.values())):
        ids = [pk for pk, own in orders.items() if tuple(own) == order]
        Assignment.objects.filter(pk__in=ids).update(order=list(order))
    row.update(columns=seen.counts)
    return orders


def _order(texts: list[Candidate], seat: int, seen: Columns) -> list[int]:
    """Each further rater of a page has the planned columns moved on by one."""
    planned = tuple((column + seat) % len(texts) for column in range(len(texts)))
    loads = seen.loads(texts)
    best = min(loads, key=loads.__getitem__)
    order = planned if loads[planned] <= loads[best] + _TOLERANCE else best
    seen.add([texts[index] for index in order])
    return list(order)
