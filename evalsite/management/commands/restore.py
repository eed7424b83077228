import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import Error, connection
from django.template.defaultfilters import pluralize

from campaigns.deleting import count_ratings
from campaigns.models import Campaign
from evalsite.accounts.models import Project
from evalsite.common.commands import FileCommand
from evalsite.common.errors import InputError
from evalsite.common.presence import running
from evalsite.operations.backups import install, unpacked


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--yes", action="store_true", help="replace a site without asking")

    def handle(self, *args: Any, **options: Any) -> None:
        if alive := running():
            where = ", ".join(f"process {each.pid} on {each.host}" for each in alive)
            raise InputError(f"Stop the site and its workers first: {where}.")
        with unpacked(options["file"]) as contents:
            if not options["yes"] and (held := _held_now()):
                _ask(f"This site holds {held}. Restoring replaces all of it.")
            install(contents)
        self.stdout.write(f"Restored {_summary()}.")


def _summary() -> str:
    campaigns = Campaign.objects.all()
    counts = {
        "project": Project.objects.exclude(name="").count(),  # Hidden ones have no name.
        "campaign": campaigns.count(),
        "rating": count_ratings(campaigns),
    }
    return ", ".join(f"{count:,} {name}{pluralize(count)}" for name, count in counts.items())


def _held_now() -> str | None:
    try:
        is_new = Project._meta.db_table not in connection.introspection.table_names()
        return None if is_new or not Project.objects.exists() else _summary()
    except Error as error:
        return f"a database that cannot be read ({error})"


def _ask(warning: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"{warning} Add --yes to go ahead.")
    if input(f"{warning} Type yes to go ahead: ").strip().lower() != "yes":
        raise InputError("Nothing was changed.")
