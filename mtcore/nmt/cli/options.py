"""Flags made from the fields of the settings."""

from argparse import ArgumentParser
from dataclasses import fields
from typing import Any


def add_settings(parser: ArgumentParser, title: str, settings: Any) -> None:
    group = parser.add_argument_group(title)
    for field in fields(settings):
        if about := field.metadata:
            placeholder = "NAMES" if about["kind"] is str else "N"
            group.add_argument(
                f"--{field.name.replace('_', '-')}",
                type=about["kind"],
                default=field.default,
                choices=about["choices"] or None,
                metavar=None if about["choices"] else placeholder,
                help=about["help"] + (f" Default: {field.default}." if field.default else ""),
            )


def add_shared(parser: ArgumentParser) -> None:
    parser.add_argument("--source-lang", default="", metavar="L", help="Such as en.")
    parser.add_argument("--target-lang", default="", metavar="L", help="Such as de or pt-BR.")
    parser.add_argument("--encoding", default="", help="Of the text, if it is not Unicode.")
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
