"""A score step remembers its reference, and a study whether an administrator saved it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("campaigns", "0012_returned_seats"), ("mtcore", "0007_job_device"))

    operations = (
        migrations.AddField(
            model_name="study",
            name="by_administrator",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="product",
            name="reference",
            field=models.ForeignKey(
                null=True, on_delete=models.SET_NULL, related_name="+", to="mtcore.output"
            ),
        ),
    )
