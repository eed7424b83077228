"""Remembers whose share a seat was, so that an exclusion can be undone."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0011_renamed_systems'),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='taken_from',
            field=models.BigIntegerField(null=True),
        ),
    ]
