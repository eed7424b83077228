"""Crowd workers' seats are reserved, so they need no cursor that goes round."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0008_count_seats")]
    operations = [
        migrations.RemoveField("campaign", "batches"),
        migrations.RemoveField("campaign", "crowd_batches"),
        migrations.RemoveField("participant", "first_batch"),
    ]
