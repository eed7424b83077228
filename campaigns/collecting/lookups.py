"""The queries of every rating, in SQL: the ORM takes five times as long to build one."""

import json
import re
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import BigIntegerField

from campaigns.models import Assignment, Campaign, Item, Participant, Passage

TOTALS = (
    *("done", "words", "flagged", "seconds"),
    *("screens_left", "words_left", "next_batch", "batches_taken"),
)
"""The running totals on a rater's row, which only a request that has locked it may save."""
_RATERS_STATE = (*TOTALS, "cap", "excluded")
_OF_RATER = ", ".join(f"rater.{name} AS raters_{name}" for name in _RATERS_STATE)
_WITH_TEXTS = """
    assignment.*, passage_id, candidates, is_whole, item.words, shown
    FROM campaigns_assignment assignment
    JOIN campaigns_item item ON item.id = item_id
    JOIN campaigns_passage passage ON passage.id = passage_id
"""
_TASK_KEY = re.compile(r"(\w+)\.([0-9]{1,18})")
_BY_PERSON = """
    SELECT * FROM campaigns_participant
    WHERE person_id = (SELECT id FROM campaigns_person WHERE token = %s AND NOT revoked)
    AND campaign_id = %s AND NOT revoked
"""
_PENDING = """
    SELECT id FROM campaigns_assignment WHERE participant_id = %s AND pending
    ORDER BY item_id LIMIT 1
"""
_IS_NEW = """
    NOT EXISTS (
        SELECT 1 FROM campaigns_assignment own
        WHERE own.item_id = free.item_id AND own.participant_id = %s
    )
"""
_RESERVED = f"""
    SELECT id FROM campaigns_assignment free
    WHERE campaign_id = %s AND reserved = %s AND participant_id IS NULL AND {_IS_NEW}
    ORDER BY batch, seat, item_id LIMIT 1
"""
_IN_POOL = f"""
    SELECT id FROM campaigns_assignment free
    WHERE campaign_id = %s AND participant_id IS NULL AND batch >= %s AND {_IS_NEW}
    AND NOT EXISTS (SELECT 1 FROM campaigns_participant WHERE id = free.reserved AND is_crowd)
    ORDER BY batch, seat, item_id LIMIT 1
"""
_SEAT = f"""
    SELECT free.id, item_id, page FROM campaigns_assignment free
    JOIN campaigns_item item ON item.id = item_id
    WHERE free.campaign_id = %s AND reserved = %s AND free.batch = %s AND seat = %s
    AND participant_id IS NULL AND {_IS_NEW} ORDER BY item_id
"""


def task_key(personal_token: str, campaign: int) -> str:
    """Stands in for a rater's own token, which the holder of a personal link never learns."""
    return f"{personal_token}.{campaign}"


def rater_with(token: str) -> Participant | None:
    """The rater whose link this is, with their campaign, unless it is revoked or being deleted."""
    raters = "SELECT * FROM campaigns_participant WHERE token = %s AND NOT revoked"
    if not settings.SERVES_DEMO:
        raters += " AND token NOT IN (SELECT printed_token FROM accounts_demo)"
    campaigns = "SELECT * FROM campaigns_campaign WHERE id = %s AND state <> 'deleting'"
    parameters: list[str | int] = [token]
    if key := _TASK_KEY.fullmatch(token):
        raters, parameters = _BY_PERSON, [key[1], int(key[2])]
    for rater in Participant.objects.raw(raters, parameters):
        for campaign in Campaign._base_manager.raw(campaigns, [rater.campaign_id]):
            rater.campaign = campaign
            return rater
    return None


def pending(rater: Participant) -> Assignment | None:
    """The first item that the rater holds and has not answered."""
    return _one(f"SELECT {_WITH_TEXTS} WHERE assignment.id = ({_PENDING})", rater.pk)


def pending_or_free(rater: Participant) -> Assignment | None:
    """As `pending`, or else the first item of a free seat: of their own share, then of the pool.

    The pool is searched from where they took their last seat, so that the seats which they must
    leave to others are not passed again each time. Only at its end is it searched from the start.
    """
    searches = [_PENDING, _RESERVED]
    parameters = [rater.pk, rater.campaign_id, rater.pk, rater.pk]
    if not rater.has_share:
        for start in (rater.next_batch, 0):
            searches.append(_IN_POOL)
            parameters += [rater.campaign_id, start, rater.pk]
    first = ", ".join(f"({search})" for search in searches)
    return _one(f"SELECT {_WITH_TEXTS} WHERE assignment.id = COALESCE({first})", *parameters)


def take_seat(rater: Participant, first: Assignment, orders: list[list[int]]) -> list[int]:
    """Take this seat on the pages of its batch that begin within the rater's cap.

    An item is shown in the one of `orders` that has its length. Returns the assignments' ids.
    """
    turns = "".join(' WHEN "order" = %s THEN %s' for _ in orders)
    order = f', "order" = CASE {turns} ELSE "order" END' if orders else ""
    lock = "FOR UPDATE OF free" if connection.vendor == "postgresql" else ""
    query = f"""
        WITH seat AS ({_SEAT} {lock})
        UPDATE campaigns_assignment SET participant_id = %s, pending = TRUE {order}
        WHERE id IN (
            SELECT id FROM seat WHERE page IN (SELECT page FROM seat ORDER BY item_id LIMIT %s)
        ) RETURNING id
    """
    seat = [rater.campaign_id, first.reserved, first.batch, first.seat, rater.pk]
    changes = [json.dumps(each) for shown in orders for each in (sorted(shown), shown)]
    room = BigIntegerField.MAX_BIGINT if rater.cap is None else rater.cap - rater.done
    with connection.cursor() as cursor:
        cursor.execute(query, [*seat, rater.pk, *changes, room])
        return [pk for (pk,) in cursor.fetchall()]


def lock_assignment(rater: Participant, pk: int) -> Assignment:
    """Locks the rater too, and brings their running totals up to date."""
    query = f"""
        SELECT {_OF_RATER}, {_WITH_TEXTS}
        JOIN campaigns_participant rater ON rater.id = participant_id
        WHERE assignment.id = %s AND rater.id = %s
    """
    if connection.vendor == "postgresql":  # On SQLite, a transaction locks everything.
        query += "FOR UPDATE OF rater, assignment"
    if pk > BigIntegerField.MAX_BIGINT or not (row := _one(query, pk, rater.pk)):
        raise Assignment.DoesNotExist
    for name in _RATERS_STATE:
        setattr(rater, name, getattr(row, f"raters_{name}"))
    return row


def save_fields(row: Assignment | Participant, *names: str) -> None:
    """As `row.save(update_fields=names)`."""
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    values = [field.get_db_prep_save(getattr(row, field.name), connection) for field in fields]
    columns = ", ".join(f"{name} = %s" for name in names)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {row._meta.db_table} SET {columns} WHERE id = %s", [*values, row.pk]
        )


def _one(query: str, *parameters: int) -> Any:
    """An assignment with its texts. The item's other fields are deferred, as `only` leaves them."""
    rows: Any = Assignment.objects.raw(query, parameters)  # With the query's further columns.
    for row in rows:
        item = [row.item_id, row.passage_id, json.loads(row.candidates), row.is_whole, row.words]
        row.item = Item.from_db(None, ["id", "passage_id", "candidates", "is_whole", "words"], item)
        passage = [row.passage_id, json.loads(row.shown)]
        row.item.passage = Passage.from_db(None, ["id", "shown"], passage)
        return row
    return None
