"""The `evalsite` command: Django's management commands under the product's name.

Imports take most of a short command's time, so each branch makes only those that it needs.
"""

import gc
import os
import sys
from importlib import import_module

from evalsite.common.command_list import SUMMARIES, WITHOUT_A_SITE

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # At Python's 700, a tenth of the start goes on them.


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(_overview())
    elif arguments == ["--version"]:
        from importlib.metadata import version

        print(version("evalsite"))
    elif arguments[0] in WITHOUT_A_SITE:
        module = import_module(f"mtcore.management.commands.{arguments[0]}")
        module.Command().run_from_argv(["evalsite", *arguments])
        gc.freeze()  # Spares the collections with which Python would end.
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
        from django.core.management import execute_from_command_line

        execute_from_command_line(["evalsite", *arguments])


def _overview() -> str:
    """The product's own commands, which Django's list would bury among forty others."""
    lines = [f"  {name:16}{summary}" for name, summary in SUMMARIES.items()]
    more = "`evalsite COMMAND --help` explains one. `evalsite help` lists Django's commands too."
    return "\n".join(["Usage: evalsite COMMAND [OPTIONS]", "", *lines, "", more])
