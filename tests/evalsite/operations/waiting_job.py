"""The product's settings, and a job that a test can hold open and that notes each attempt."""

import time
from pathlib import Path

from evalsite.settings import *  # noqa: F403
from evalsite.settings import JOB_KINDS

JOB_KINDS["wait"] = ("cpu", f"{__name__}.wait_for_file")


def wait_for_file(attempt, folder):
    with Path(folder, "attempts").open("a") as attempts:
        print(attempt.job.attempt, file=attempts)
    while not Path(folder, "finish").exists():
        time.sleep(0.1)
    with attempt.saving():
        attempt.job.project.systems.create(name=f"made by job {attempt.job.pk}")
