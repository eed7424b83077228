"""200 simulated raters on a campaign of a million assignments, alone and beside heavy work.

python -m benchmarks.load prepare FOLDER            builds the site on both databases, once
python -m benchmarks.load run FOLDER [--postgres]   measures a copy of it
python -m benchmarks.load export FOLDER [--postgres]   the memory that an export takes
"""

import argparse
import shutil
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil
import psycopg

from benchmarks.scratch_site import scratch_project
from tests.evalsite.operations.simulated_raters import SimulatedRaters
from tests.running_site import RunningSite, wait_for
from tests.servers import Postgres, Redis

RATERS, SEGMENTS, SYSTEMS, SEATS = 200, 50_000, "abcde", 4
IMPORTED_ROWS, SCORED_SEGMENTS = 200_000, 10_000
# Between two ratings. One second can saturate two cores, and then heavy work hardly shows.
PAUSES = (3, 1)


class PreparedPostgres(Postgres):
    """Starts on a copy of the data that `prepare` left."""

    def __init__(self, saved: Path) -> None:
        super().__init__()
        self.saved = saved

    def prepare(self) -> list[str]:
        command = super().prepare()
        shutil.rmtree(self.folder / "data")
        copy_with_owners(self.saved, self.folder / "data")
        return command


def copy_with_owners(source: Path, target: Path) -> None:
    subprocess.run(["cp", "-a", source, target], check=True)
    subprocess.run(["sync", "-f", target], check=True)  # Or the first ratings wait for the disk.


def prepare(folder: Path) -> None:
    folder.mkdir(parents=True)
    write_backup(backup := folder / "site.zip")
    restore(backup, "SQLite", RunningSite(folder))
    with Postgres() as postgres, TemporaryDirectory() as home:
        url = f"{postgres.address}/postgres"
        restore(backup, "PostgreSQL", RunningSite(Path(home), env={"DATABASE_URL": url}))
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("VACUUM")  # Or autovacuum would do it during the idle measurement.
        postgres.process.terminate()
        postgres.process.wait()
        copy_with_owners(postgres.folder / "data", folder / "postgres")


def restore(backup: Path, name: str, site: RunningSite) -> None:
    start = time.monotonic()
    restored = site.run("restore", str(backup)).strip()
    print(f"{name}: {restored} It took {time.monotonic() - start:.0f} s.")


def write_backup(backup: Path) -> None:
    project = scratch_project()
    from benchmarks.rating import fast_forward
    from evalsite.operations.backups import back_up
    from tests.builders import make_campaign, make_testset

    testset = make_testset(project, SEGMENTS, SYSTEMS, references={})
    campaign = make_campaign(testset, raters=RATERS + 2, raters_per_item=SEATS)
    fast_forward(campaign, 0.5)  # The first two raters' work is what the export reads.
    start = time.perf_counter()
    back_up(backup)
    took = f"{time.perf_counter() - start:.0f} s, {backup.stat().st_size / 1e6:.0f} MB"
    print(f"Backup of {campaign.planned:,} assignments: {took}")


def ratings_table() -> bytes:
    random = Random(1)
    rows = (
        f"rater{n % 40},{n // 10 + 1},system{n % 10},{random.randint(0, 100)}\n"
        for n in range(IMPORTED_ROWS)
    )
    return ("rater,segment,system,score\n" + "".join(rows)).encode()


def sentences(seed: int) -> bytes:
    random, words = Random(seed), [f"wort{n}" for n in range(60)]
    lines = (" ".join(random.choices(words, k=20)) for _ in range(SCORED_SEGMENTS))
    return "\n".join(lines).encode()


class HeavyWork:
    """What researchers do meanwhile. A second client stands for each."""

    def __init__(self, site: RunningSite) -> None:
        self.site, self.token = site, site.run("token", "researcher").strip()
        self.table, self.exported = ratings_table(), 0
        self.errors: list[Exception] = []

    def post(self, path: str, data: dict[str, str], **files: bytes) -> Any:
        named = {
            name: (f"{name}.{'csv' if 'protocol' in data else 'txt'}", files[name])
            for name in files
        }
        reply = self.site.api(self.token).post(path, data=data, files=named, timeout=600)
        return reply.raise_for_status().json()

    def start_scoring(self) -> None:
        about = {"name": "Scored", "source_lang": "en", "target_lang": "de"}
        testset = self.post("testsets/", about, source=sentences(0), reference=sentences(1))["id"]
        for n in range(2, 12):
            self.post(f"testsets/{testset}/outputs/", {"system": f"s{n}"}, file=sentences(n))
        # The slowest metrics, so that this one job outlasts the measurement.
        api = self.site.api(self.token)
        asked = api.post(f"testsets/{testset}/metrics/", json={"metrics": ["lebleu", "meteor"]})
        self.job = asked.raise_for_status().json()["job"]
        wait_for(self.is_scoring, "the scoring job", seconds=600)

    def is_scoring(self) -> bool:
        return self.site.api(self.token).get(f"jobs/{self.job}/").json()["state"] == "running"

    def import_ratings(self) -> None:
        self.post("imports/", {"name": "Imported", "protocol": "da"}, file=self.table)

    def export(self, stall: float = 0) -> None:
        with self.site.api(self.token).stream("GET", "campaigns/1/ratings.csv") as reply:
            time.sleep(stall)
            self.exported = sum(part.count(b"\n") for part in reply.raise_for_status().iter_bytes())

    def repeat(self, task: Callable[[], None], finished: threading.Event) -> threading.Thread:
        def work() -> None:
            while not finished.is_set():
                start = time.monotonic()
                try:
                    task()
                except httpx.HTTPError as error:
                    self.errors.append(error)
                print(f"  {task.__name__} took {time.monotonic() - start:.0f} s")

        (thread := threading.Thread(target=work)).start()
        return thread


def measure(name: str, site: RunningSite, tokens: list[str], seconds: float, pause: float) -> float:
    with SimulatedRaters(site.port, tokens, pause) as load:
        time.sleep(3)  # Until every rater has an item.
        start = time.monotonic()
        time.sleep(seconds)
    taken = [took * 1000 for began, took in load.timings if began >= start]
    cuts = quantiles(taken, n=100)
    print(
        f"{name:26} {len(taken) / seconds:4.0f} ratings/s  p50 {cuts[49]:5.1f} ms"
        f"  p95 {cuts[94]:6.1f} ms  slowest {max(taken):5.0f} ms"
        f"  errors: {dict(Counter(load.failures)) or 0}"
    )
    return cuts[94]


def export_memory(site: RunningSite) -> None:
    """The client first reads nothing, so a server that runs ahead of it is found out."""

    def used() -> int:
        processes = psutil.Process(site.process.pid).children(recursive=True)
        return sum(each.memory_info().rss for each in processes)

    work = HeavyWork(site)
    # Starts the process that will export, whose own size is no part of the export's.
    site.api(work.token).get("testsets/1/texts.csv").raise_for_status()
    before = peak = used()
    (export := threading.Thread(target=work.export, args=[20])).start()
    while export.is_alive():
        peak = max(peak, used())
        time.sleep(0.2)
    print(f"Exporting {work.exported - 1:,} ratings adds {(peak - before) / 1e6:.0f} MB")


def run(site: RunningSite, seconds: float) -> None:
    tokens = site.query("list(Participant.objects.values_list('token', flat=True))")[2:]
    work = HeavyWork(site)
    wait_for(lambda: len(httpx.get(f"{site.url}/healthz").json()["workers"]) == 2, "the workers")
    measure("1 rater, idle site", site, tokens[:1], 3, pause=0.02)
    idle = [
        measure(f"Pauses of {pause} s, idle site", site, tokens, seconds, pause) for pause in PAUSES
    ]
    work.start_scoring()
    finished = threading.Event()
    tasks = [work.repeat(task, finished) for task in (work.import_ratings, work.export)]
    busy = [
        measure(f"Pauses of {pause} s, heavy work", site, tokens, seconds, pause)
        for pause in PAUSES
    ]
    was_scoring = work.is_scoring()
    finished.set()
    for task in tasks:
        task.join()
    if not was_scoring:
        raise SystemExit("The scoring job ended early, so this measurement does not count.")
    print(f"Errors in the heavy work: {work.errors or 0}")
    for pause, before, during in zip(PAUSES, idle, busy, strict=True):
        print(f"p95 with pauses of {pause} s: {during / before:.1f} × that of the idle site")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "run", "export"])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--postgres", action="store_true", help="with Redis as the broker")
    parser.add_argument("--processes", default="2")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    if options.step == "prepare":
        return prepare(options.folder)
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        serving = ["--processes", options.processes] if options.step == "run" else ["--no-workers"]
        site = RunningSite(home, *serving)
        if options.postgres:
            postgres = stack.enter_context(PreparedPostgres(options.folder / "postgres"))
            site.env["DATABASE_URL"] = f"{postgres.address}/postgres"
            site.env["EVALSITE_BROKER_URL"] = stack.enter_context(Redis()).url
        else:
            copy_with_owners(options.folder / "data", home / "data")
        with site:
            if options.step == "run":
                run(site, options.seconds)
            else:
                export_memory(site)


if __name__ == "__main__":
    main()
