"""How long a rating takes while downloads of media are stalled, against none, on one real server.

python -m benchmarks.slow_downloads
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from tests.evalsite.operations.slow_readers import open_campaign_with_media, slow_readers
from tests.running_site import RunningSite

_ROUNDS, _RATINGS = 3, 40


def timed_ratings(api: httpx.Client) -> list[float]:
    item, seconds = api.get("rate/next/").json(), []
    for _ in range(_RATINGS):
        start = time.perf_counter()
        reply = api.post(f"rate/{item['assignment']}/", json={"key": "k", "scores": [50]})
        seconds.append(time.perf_counter() - start)
        item = reply.raise_for_status().json()["next"]
    return seconds


def megabytes(site: RunningSite) -> float:
    processes = psutil.Process(site.process.pid).children(recursive=True)
    return sum(process.memory_info().rss for process in processes) / 1e6


def main() -> None:
    free, stalled, growth = [], [], []
    with TemporaryDirectory() as home, RunningSite(Path(home)) as site:
        researcher = site.api(site.run("token", "researcher").strip())
        token = open_campaign_with_media(researcher, 2 * _ROUNDS * _RATINGS + 1)
        api = site.api(token)
        for _ in range(_ROUNDS):
            free += timed_ratings(api)
            before = megabytes(site)
            with slow_readers(site.port, token, api.get("rate/next/").json()) as statuses:
                stalled += timed_ratings(api)
                growth.append(megabytes(site) - before)
    print(f"Replies in the last round: {dict(statuses)}")
    print(f"A rating's median time, stalled against free: {median(stalled) / median(free):.2f}")
    print(f"The server's memory grew by up to {max(growth):.0f} MB.")


if __name__ == "__main__":
    main()
