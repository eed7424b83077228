import os
from argparse import ArgumentParser
from typing import Any

from evalsite.common.commands import DatabaseCommand
from mtcore.jobs.queue import QUEUES


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, default="cpu")

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every view.
        from mtcore.jobs.worker import work

        work(options["queue"])
