"""`python -m mtcore.nmt`: the two commands, for torchrun and for machines without Django."""

import sys
from argparse import ArgumentParser

from evalsite.common.command_list import SUMMARIES
from evalsite.common.errors import InputError
from mtcore.nmt.cli import train, translate


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m mtcore.nmt")
    commands = parser.add_subparsers(required=True)
    for name, command in (("train", train), ("translate", translate)):
        own = commands.add_parser(name, help=SUMMARIES[name], description=SUMMARIES[name])
        command.add_arguments(own)
        own.set_defaults(run=command.run)
    options = vars(parser.parse_args(arguments))
    try:
        options["run"](options)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
