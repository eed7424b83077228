import sys
from argparse import ArgumentParser
from typing import Any

from evalsite.common.commands import FileCommand
from mtcore.metrics.learned.comet_process.environment import environment_folder, install
from mtcore.nmt.cards import nvidia_cards


class Command(FileCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("what", choices=["comet"])
        cuda = "whether to take torch for an NVIDIA card; by default if this machine has one"
        add("--cuda", choices=["yes", "no"], help=cuda)
        add("--python", default=sys.executable, help="Python 3.11 or 3.12, if Evalsite's is newer")

    def handle(self, *args: Any, **options: Any) -> None:
        cuda = options["cuda"] == "yes" if options["cuda"] else bool(nvidia_cards())
        folder = environment_folder()
        device = "the NVIDIA card" if cuda else "the CPU"
        self.stdout.write(f"Installing COMET in {folder}, with torch for {device}.")
        self.stdout.flush()
        install(folder, options["python"], cuda)
        self.stdout.write("COMET is installed. Its checkpoints are downloaded when first used.")
