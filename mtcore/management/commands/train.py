from argparse import ArgumentParser
from typing import Any

from evalsite.common.commands import FileCommand
from evalsite.common.languages import language_tag
from mtcore.nmt.cli import train


class Command(FileCommand):
    cli: Any = train

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.cli.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        given = (key for key in ("source_lang", "target_lang") if options[key])
        self.cli.run(options | {key: language_tag(options[key]) for key in given})
