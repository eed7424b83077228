from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("mtcore", "0006_sign_partial_scores"),)

    operations = (
        migrations.AddField(
            model_name="job", name="device", field=models.TextField(blank=True, default="")
        ),
    )
