from django.db import migrations, models

_PROJECT = models.OneToOneField(
    "accounts.project", models.CASCADE, primary_key=True, related_name="hidden", serialize=False
)
_FIELDS = [("project", _PROJECT), ("writer", models.CharField(blank=True, max_length=50))]


class Migration(migrations.Migration):
    dependencies = (("accounts", "0001_initial"), ("mtcore", "0003_model_parent"))
    operations = (migrations.CreateModel("HiddenProject", _FIELDS),)
