"""Base classes of the product's commands."""

import json
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError

from evalsite.common.command_list import SUMMARIES
from evalsite.common.errors import InputError
from evalsite.common.processes import exit_with_parent

_DJANGO_OPTIONS = {
    "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color",
    "--force-color",
}  # fmt: skip


class FileCommand(BaseCommand):
    """A command that needs no database. Bad input ends it with one message and no traceback."""

    requires_system_checks = ()  # The checks import every view, which takes a second.
    suppressed_base_arguments = _DJANGO_OPTIONS

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        self.help = SUMMARIES[subcommand]
        return super().create_parser(prog_name, subcommand, **options)

    def execute(self, *args: Any, **options: Any) -> Any:
        exit_with_parent()
        try:
            self.prepare()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error

    def prepare(self) -> None:
        pass

    def print_report(
        self, report: object, paragraphs: Iterable[str], warnings: list[str], as_json: bool
    ) -> None:
        if as_json:
            self.stdout.write(json.dumps(report, indent=2, allow_nan=False))
            return
        self.stdout.write("\n\n".join(paragraphs))
        self.stdout.flush()  # So that the warnings come last in a log of both.
        for warning in warnings:
            self.stderr.write(f"Warning: {warning}")


class DatabaseCommand(FileCommand):
    """A command that first creates or migrates the database."""

    def prepare(self) -> None:
        from filelock import FileLock  # It brings asyncio, for which no other command should wait.

        from evalsite.common.scratch import check_data_folder

        check_data_folder()
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", verbosity=0, skip_checks=True)
