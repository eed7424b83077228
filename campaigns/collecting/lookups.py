"""The queries of every rating, in SQL: the ORM takes five times as long to build one."""

import json
from typing import Any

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
_PENDING = """
    SELECT id FROM campaigns_assignment WHERE participant_id = %s AND pending
    ORDER BY item_id LIMIT 1
"""
_FREE = """
    SELECT id FROM campaigns_assignment
    WHERE campaign_id = %s AND participant_id IS NULL AND batch >= %s
    ORDER BY batch, seat, item_id LIMIT 1
"""


def rater_with(token: str) -> Participant | None:
    """The rater whose link this is, with their campaign, unless it is revoked or being deleted."""
    raters = "SELECT * FROM campaigns_participant WHERE token = %s AND NOT revoked"
    campaigns = "SELECT * FROM campaigns_campaign WHERE id = %s AND state <> 'deleting'"
    for rater in Participant.objects.raw(raters, [token]):
        for campaign in Campaign._base_manager.raw(campaigns, [rater.campaign_id]):
            rater.campaign = campaign
            return rater
    return None


def pending(rater: Participant) -> Assignment | None:
    """The first item that the rater holds and has not answered."""
    return _one(f"SELECT {_WITH_TEXTS} WHERE assignment.id = ({_PENDING})", rater.pk)


def pending_or_free(rater: Participant, batch: int) -> Assignment | None:
    """As `pending`, or else the first item of the first free seat from this batch on."""
    query = f"SELECT {_WITH_TEXTS} WHERE assignment.id = COALESCE(({_PENDING}), ({_FREE}))"
    return _one(query, rater.pk, rater.campaign_id, batch)


def lock_assignment(rater: Participant, pk: int) -> Assignment:
    """Locks the rater too, and brings their running totals up to date."""
    query = f"""
        SELECT {_OF_RATER}, {_WITH_TEXTS}
        JOIN campaigns_participant rater ON rater.id = participant_id
        WHERE assignment.id = %s AND rater.id = %s
    """
    if connection.vendor == "postgresql":  # On SQLite, a transaction locks everything.
        query += "FOR UPDATE OF assignment, rater"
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
