"""Adds a project's raters. Existing raters are linked to none: a name does not tell who it is."""

import django.db.models.deletion
import evalsite.accounts.models
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_coordinators"),
        ("campaigns", "0005_shares"),
    ]

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_professional", models.BooleanField(null=True)),
                ("is_bilingual", models.BooleanField(null=True)),
                ("native_language", models.CharField(blank=True, max_length=35)),
                ("name", models.CharField(max_length=120)),
                ("languages", models.JSONField(default=list)),
                ("retired", models.BooleanField(default=False)),
                (
                    "token",
                    models.CharField(
                        default=evalsite.accounts.models.new_secret, max_length=64, unique=True
                    ),
                ),
                ("revoked", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="people",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="participants",
                to="campaigns.person",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("campaign", "person"), name="one_place"),
        ),
    ]
