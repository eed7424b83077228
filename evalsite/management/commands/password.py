from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from evalsite.accounts.models import User
from evalsite.accounts.users import reset_path
from evalsite.common.commands import DatabaseCommand
from evalsite.common.errors import InputError


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["username"]).first()
        if user is None:
            raise InputError(f"No researcher is named “{options['username']}”.")
        self.stdout.write((settings.SITE_URL or "http://127.0.0.1:8000") + reset_path(user))
