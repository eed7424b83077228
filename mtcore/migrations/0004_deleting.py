from django.db import migrations, models

_PROJECT = models.OneToOneField(
    "accounts.project", models.CASCADE, primary_key=True, related_name="hidden", serialize=False
)
_WRITER = models.CharField(blank=True, max_length=50)
_ID = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
_DISCARDED = [("name", models.TextField()), ("in_use_until", models.DateTimeField(null=True))]


class Migration(migrations.Migration):
    dependencies = (("accounts", "0001_initial"), ("mtcore", "0003_model_parent"))
    operations = (
        migrations.CreateModel("HiddenProject", [("project", _PROJECT), ("writer", _WRITER)]),
        migrations.CreateModel("DiscardedPath", [("id", _ID), *_DISCARDED]),
    )
