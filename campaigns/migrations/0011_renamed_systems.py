from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0010_stale_answers'),
    ]

    operations = [
        migrations.AddField(
            model_name='ratingimport',
            name='renamed',
            field=models.JSONField(default=dict),
        ),
    ]
