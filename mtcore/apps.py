from typing import Any

from django.apps import AppConfig


class MtcoreConfig(AppConfig):
    name = "mtcore"

    def ready(self) -> None:
        from mtcore.scoring.scores import request_scores
        from mtcore.testsets.saving import outputs_changed

        def score(sender: Any, references_changed: bool, **_: Any) -> None:
            request_scores(sender, references_changed=references_changed)

        outputs_changed.connect(score, weak=False)
