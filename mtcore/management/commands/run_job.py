import os
from argparse import ArgumentParser
from typing import Any

from evalsite.common.commands import FileCommand
from mtcore.jobs.attempt import Attempt


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        if hasattr(os, "nice"):  # Raters come first.
            os.nice(10)
        Attempt(options["job"], options["attempt"]).execute()
