"""Adds fixed shares, and what it takes to count the seats that are filled."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0004_standardised_imports'),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='flagged',
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name='assignment',
            name='is_replaced',
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name='assignment',
            name='reserved',
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name='campaign',
            name='dealing',
            field=models.CharField(choices=[('shares', 'Shares'), ('pool', 'Pool')], default='pool', max_length=10),
        ),
        migrations.AddField(
            model_name='campaign',
            name='is_unsettled',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='item',
            name='is_dealt_again',
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name='item',
            name='words',
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name='participant',
            name='flagged',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='participant',
            name='is_replaced',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='participant',
            name='screens_left',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='participant',
            name='words',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='participant',
            name='words_left',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('participant', None)), fields=['campaign', 'reserved', 'batch', 'seat', 'item'], name='reserved_seats'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('number', None), ('participant__isnull', False), ('pending', False)), fields=['participant'], name='lost_assignments'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('flagged', True)), fields=['campaign'], name='flags'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('is_dealt_again', True)), fields=['campaign'], name='dealt_again'),
        ),
    ]
