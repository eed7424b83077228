import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from evalsite.accounts.models import Project
from evalsite.accounts.users import setup_key
from evalsite.common.commands import DatabaseCommand
from evalsite.common.errors import InputError
from evalsite.operations.server import serve
from mtcore.jobs.queue import QUEUES


class Command(DatabaseCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="add the demo project once, and let its link work"
        )
        parser.add_argument("--processes", type=int, default=1, help="number of web processes")
        parser.add_argument(
            "--no-workers", action="store_true", help="leave jobs to `evalsite worker`"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        if options["processes"] < 1:
            raise InputError("--processes must be at least 1.")
        _check_free(host, port)
        everywhere = host in ("0.0.0.0", "::")
        name = "127.0.0.1" if everywhere else host
        if ":" in name:
            name = f"[{name}]"  # As a URL writes an IPv6 address.
        # Whoever asks to listen on every address expects the site to answer on each of them.
        os.environ.setdefault("EVALSITE_HOSTS", "*" if everywhere else name)
        os.environ["EVALSITE_SERVES_DEMO"] = str(options["demo"])  # For the web processes.
        self._print_links(settings.SITE_URL or f"http://{name}:{port}", options["demo"])
        serve(host, port, options["processes"], [] if options["no_workers"] else QUEUES)

    def _print_links(self, site: str, demo: bool) -> None:
        from campaigns.demo.install import demo_rater, install_demo_once

        if demo:
            install_demo_once()
        self.stdout.write(f"Evalsite is starting at {site}/")
        if key := setup_key():
            self.stdout.write(f"Set up the first researcher: {site}{reverse('setup', args=[key])}")
        if demo and (rater := demo_rater()):
            self.stdout.write(f"Try rating the demo: {site}{rater.get_absolute_url()}")
        elif demo and not Project.objects.filter(is_demo=True).exists():
            self.stdout.write("The demo project was deleted. `evalsite demo` adds it again.")
        self.stdout.flush()


def _check_free(host: str, port: int) -> None:
    # The server shares its port with any other that allows it, so a second site would start
    # silently and get half of the requests.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error
