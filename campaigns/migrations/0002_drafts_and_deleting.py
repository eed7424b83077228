from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='campaign',
            name='draft_version',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='campaign',
            name='workload',
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='state',
            field=models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed'), ('deleting', 'Deleting')], default='draft', max_length=10),
        ),
        migrations.AlterField(
            model_name='goal',
            name='kind',
            field=models.CharField(choices=[('best', 'Find the best system'), ('ranking', 'Rank all systems'), ('pair', 'Is B better than A?')], max_length=10),
        ),
    ]
