from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("campaigns", "0015_evaluations_and_reuse"),)

    operations = (
        migrations.AddField(
            model_name="goal",
            name="hours",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="goal",
            name="longest_page",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="quota",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="goal",
            name="budget",
            field=models.PositiveIntegerField(null=True),
        ),
    )
