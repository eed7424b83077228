from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_migrate

from evalsite.common.scratch import check_data_folder


class MtcoreConfig(AppConfig):
    name = "mtcore"

    def ready(self) -> None:
        from mtcore.scoring.scores import request_scores
        from mtcore.testsets.saving import outputs_changed

        def score(sender: Any, references_changed: bool, **_: Any) -> None:
            request_scores(sender, references_changed=references_changed)

        outputs_changed.connect(score, weak=False)
        pre_migrate.connect(check_data_folder, self)  # Every database command first migrates.
