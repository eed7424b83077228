"""Jobs are named by their kind, where version 1 stored the dotted path of a function."""

from typing import Any

from django.db import migrations

KINDS = {
    "mtcore.jobs.scoring.score_testset": "score",
    "mtcore.jobs.cleaning.clean_corpus": "clean-corpus",
    "mtcore.jobs.synthetic.derive_corpus": "derive-corpus",
    "mtcore.jobs.synthetic.help_with_shards": "shards",
    "mtcore.jobs.training.train_model": "train",
    "mtcore.jobs.training.fetch_model": "fetch-model",
    "mtcore.jobs.translating.translate_testset": "translate",
    "mtcore.jobs.translating.measure_perplexity": "perplexity",
    "mtcore.jobs.translating.try_text": "trial",
    "campaigns.studies.jobs.score": "study-score",
    "campaigns.studies.jobs.copy_model": "fetch-model",
}


def name_kinds(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("mtcore", "Job").objects.using(editor.connection.alias)
    for path, kind in KINDS.items():
        jobs.filter(kind=path).update(kind=kind)
    jobs.filter(kind="derive-corpus", queue="gpu").update(kind="derive-with-model")


class Migration(migrations.Migration):
    dependencies = (("mtcore", "0001_initial"),)
    operations = (
        migrations.RenameField("job", "function", "kind"),
        migrations.RunPython(name_kinds),
    )
