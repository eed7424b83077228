"""Finished score steps get their reference. No figure changes."""

from django.db import migrations, models


def note_references(apps, schema_editor):
    """Until now, a report took whichever reference came first."""
    outputs = apps.get_model("mtcore", "Output").objects.filter(is_reference=True).order_by("pk")
    first = outputs.filter(testset=models.OuterRef("testset")).values("pk")[:1]
    products = apps.get_model("campaigns", "Product").objects
    scoring = models.Q(steps__kind="score") | models.Q(job__kind="study-score")
    products.filter(pk__in=products.filter(scoring)).update(reference=models.Subquery(first))


class Migration(migrations.Migration):
    dependencies = (("campaigns", "0013_study_references"),)

    operations = (migrations.RunPython(note_references, migrations.RunPython.noop),)
