from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from evalsite.common.commands import DatabaseCommand
from evalsite.common.scratch import check_data_folder
from evalsite.operations.backups import back_up


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare(self) -> None:
        check_data_folder()
        # A backup is the way back from an upgrade, so it must not be what carries one out.
        if not MigrationRecorder(connection).has_table():
            self.stderr.write("This site is new, and so empty. Is EVALSITE_HOME right?")
            super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        back_up(path)
        self.stdout.write(f"Wrote {path} ({path.stat().st_size / 1e6:,.1f} MB).")
