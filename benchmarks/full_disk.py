"""Fills the disk under a running site, frees it again, and compares receipts with what is stored.

python -m benchmarks.full_disk FOLDER

FOLDER must be on a small disk of its own, such as `mount -t tmpfs -o size=40m tmpfs FOLDER`.
"""

import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.evalsite.operations.crashes import compare
from tests.evalsite.operations.simulated_raters import SimulatedRaters, open_campaign
from tests.running_site import RunningSite, wait_for

_LARGEST_DISK = 200_000_000


def fill(path: Path) -> None:
    with suppress(OSError), path.open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))


def main(folder: str) -> None:
    if shutil.disk_usage(folder).total > _LARGEST_DISK:
        sys.exit(f"{folder} is on a disk of over 200 MB, which this would fill.")
    with TemporaryDirectory() as home, TemporaryDirectory(dir=folder) as data:
        with RunningSite(Path(home), env={"EVALSITE_HOME": data}) as site:
            campaign, tokens = open_campaign(site.api(site.run("token", "ada").strip()), 5000, 8)
            with SimulatedRaters(site.port, tokens) as load:
                load.wait_for_more(100)
                fill(ballast := Path(data, "ballast"))
                wait_for(lambda: len(load.failures) >= 100, "refusals")
                ballast.unlink()
                load.wait_for_more(100)
        print(f"Refusals: {dict(Counter(load.failures))}. {compare(site, campaign, load)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
