from argparse import ArgumentParser
from typing import Any

from evalsite.accounts.users import issue_token, researcher_named
from evalsite.common.commands import DatabaseCommand


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_token(researcher_named(options["username"])))
