"""Stores the order of each assignment's texts, which version 1 computed from a rotation."""

from collections import defaultdict
from functools import lru_cache
from random import Random

from django.db import migrations, models


@lru_cache(maxsize=4096)
def _rotations(count, cycle):
    """Version 1's rule. It must not follow later changes of `planning/orders.py`."""
    first = Random(cycle).sample(range(count), count)
    return [tuple(first[step:] + first[:step]) for step in range(count)]


def store_orders(apps, schema_editor):
    assignments = apps.get_model("campaigns", "Assignment").objects
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    length = "json_array_length" if is_sqlite else "jsonb_array_length"
    texts = models.Func("item__candidates", function=length, output_field=models.IntegerField())
    rows = assignments.annotate(count=texts).filter(count__gt=1)
    rows = rows.values_list("pk", "count", "item__by_seat", "seat", "participant", "rotation")
    by_order = defaultdict(list)
    for pk, count, by_seat, seat, rater, rotation in rows.iterator():
        if by_seat:
            by_order[(seat % count,)].append(pk)
        elif rater is None:
            by_order[tuple(range(count))].append(pk)
        else:
            cycle, step = divmod(rotation, count)
            by_order[_rotations(count, cycle)[step]].append(pk)
    for order, ids in by_order.items():
        for start in range(0, len(ids), 900):
            assignments.filter(pk__in=ids[start : start + 900]).update(order=list(order))


def refuse_to_forget(apps, schema_editor):
    if apps.get_model("campaigns", "Assignment").objects.exists():
        raise migrations.exceptions.IrreversibleError("The orders that raters saw would be lost.")


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_drafts_and_deleting")]
    operations = [
        migrations.AddField(
            "assignment", "order", models.JSONField(default=[0]), preserve_default=False
        ),
        migrations.RunPython(store_orders, refuse_to_forget),
        migrations.RemoveField("assignment", "rotation"),
        migrations.RemoveField("item", "by_seat"),
    ]
