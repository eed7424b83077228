"""A job that a test can hold open, and that notes each attempt."""

import time
from pathlib import Path


def wait_for_file(run, folder):
    with Path(folder, "attempts").open("a") as attempts:
        print(run.job.attempt, file=attempts)
    while not Path(folder, "finish").exists():
        time.sleep(0.1)
    with run.saving():
        run.job.project.systems.create(name=f"made by job {run.job.pk}")
