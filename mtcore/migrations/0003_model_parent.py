"""A model's parent is a relation, where version 1 had it only among its job's parameters."""

from typing import Any

from django.db import migrations, models


def link_parents(apps: Any, editor: Any) -> None:
    trained = apps.get_model("mtcore", "TrainedModel").objects.using(editor.connection.alias)
    for child, parameters in trained.filter(job__kind="train").values_list("pk", "job__parameters"):
        if trained.filter(pk=parameters["parent"]).exists():  # It may have been deleted since.
            trained.filter(pk=child).update(parent=parameters["parent"])


class Migration(migrations.Migration):
    dependencies = (("mtcore", "0002_job_kind"),)
    operations = (
        migrations.AddField(
            "trainedmodel",
            "parent",
            models.ForeignKey("mtcore.trainedmodel", models.SET_NULL, null=True, related_name="+"),
        ),
        migrations.RunPython(link_parents),
    )
