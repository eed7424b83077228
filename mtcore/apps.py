from django.apps import AppConfig


class MtcoreConfig(AppConfig):
    name = "mtcore"

    def ready(self) -> None:
        from mtcore.scoring.scores import request_scores
        from mtcore.systems.corpora.overlaps import request_overlaps
        from mtcore.testsets.saving import outputs_changed

        outputs_changed.connect(request_scores)
        outputs_changed.connect(request_overlaps)
