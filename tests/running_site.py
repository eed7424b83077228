"""A real `evalsite serve` on loopback, with a data folder of its own."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

# httpx would otherwise read every root certificate for each client, also for plain HTTP.
TLS = httpx.create_ssl_context()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=180):
    """The limit is long, because only a failure reaches it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.1)
    return result


def kill_outright(process):
    """`kill -9` of a child of ours and of all that it started, with no time for last words."""
    parent = psutil.Process(process.pid)
    parent.suspend()
    family = [*parent.children(recursive=True), parent]
    for each in family:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()
    # A dying child still holds its port and shared memory, which a restart needs.
    wait_for(lambda: all(map(_has_ended, family)), "the killed processes")


def _has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class RunningSite:
    def __init__(self, home, *options, command=(sys.executable, "-m", "evalsite"), env=None):
        self.home, self.command, self.port = home, list(command), free_port()
        self.options = ["--port", str(self.port), *options]
        self.url = f"http://127.0.0.1:{self.port}"
        own = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "EVALSITE_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env |= {"EVALSITE_HOME": str(home / "data"), **(env or {})}
        self.log = home / "serve.log"

    def __enter__(self):
        self.log.write_text("")
        return self.start()

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            options = {"env": self.env, "cwd": self.home, "stdout": log, "stderr": log}
            return subprocess.Popen([*self.command, *arguments], **options)

    def start(self):
        self.process = self.spawn("serve", *self.options)
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.get("/healthz").raise_for_status()
                return self
            except httpx.TransportError:
                time.sleep(0.2)
        self.__exit__()
        raise AssertionError(f"The site did not start:\n{self.log.read_text()}")

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(60)

    def run(self, *arguments):
        options = {"env": self.env, "cwd": self.home, "capture_output": True, "text": True}
        return subprocess.run([*self.command, *arguments], check=True, **options).stdout

    def query(self, expression):
        """Evaluate an expression over the site's models, and return its value through JSON."""
        return json.loads(
            self.run("shell", "-c", f"import json; print(json.dumps({expression}))").splitlines()[
                -1
            ]
        )

    def get(self, path):
        return httpx.get(f"{self.url}{path}", timeout=60, verify=TLS)

    def printed_link(self, path):
        return re.search(rf"{self.url}/{path}/\S+", self.log.read_text())[0]

    def api(self, token):
        headers = {"Authorization": f"Token {token}"}
        address = f"{self.url}/api/v1/"
        return httpx.Client(base_url=address, headers=headers, timeout=120, verify=TLS)
