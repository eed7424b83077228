"""How an evaluation's upload, scoring and page grow with its language pairs, on a running site.

python -m benchmarks.evaluation [--pairs 5 25]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import httpx

import evalsite
from mtcore.display.tables import Column, Table
from tests.running_site import RunningSite, wait_for

SYSTEMS, SEGMENTS, VIEWS = 30, 1000, 30
_LANGUAGES = "de fr cs es it pt nl pl ro sv da fi el hu bg hr sk sl lt lv et is tr uk ru"
_WORDS = [f"wort{n}" for n in range(2000)]


def write_folder(folder: Path, pairs: int) -> None:
    """Each system replaces another share of the reference's words."""
    random = Random(pairs)
    for language in _LANGUAGES.split()[:pairs]:
        pair = f"en-{language}"
        reference = [random.choices(_WORDS, k=20) for _ in range(SEGMENTS)]
        files = {
            f"sources/{pair}.txt": reference,
            f"references/{pair}.refA.txt": reference,
            f"documents/{pair}.docs": [["news", f"d{n // 10}"] for n in range(SEGMENTS)],
        }
        for system in range(SYSTEMS):
            wrong = 0.2 + system / 200
            files[f"system-outputs/{pair}/system{system}.txt"] = [
                [random.choice(_WORDS) if random.random() < wrong else word for word in words]
                for words in reference
            ]
        for name, lines in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("".join(" ".join(words) + "\n" for words in lines))


def seconds(action: Callable[[], object]) -> float:
    start = time.monotonic()
    action()
    return time.monotonic() - start


def signed_in(site: RunningSite) -> httpx.Client:
    pages = httpx.Client(base_url=site.url, follow_redirects=True, timeout=600)
    pages.get(link := site.printed_link("setup"))
    password = dict.fromkeys(("password1", "password2"), "a long passphrase")
    token = {"csrfmiddlewaretoken": pages.cookies["csrftoken"]}
    pages.post(link, data={"username": "researcher", **password, **token}).raise_for_status()
    return pages


def measure(client: evalsite.Client, pages: httpx.Client, folder: Path, pairs: int) -> list[float]:
    write_folder(folder, pairs)
    start = time.monotonic()
    evaluation = client.upload_evaluation(f"{pairs} pairs", folder, baseline="system15")
    upload = time.monotonic() - start

    def is_scored() -> bool:
        jobs = client.get(f"testsets/{evaluation['testsets'][-1]}/metrics/")["jobs"]
        return jobs[0]["state"] == "done"

    scoring = seconds(lambda: wait_for(is_scored, "the scores", seconds=1800))
    comparing = seconds(lambda: client.evaluation(evaluation["id"]))
    address, testset = (
        f"/evaluations/{evaluation['id']}/",
        f"/testsets/{evaluation['testsets'][0]}/",
    )
    wait_for(lambda: "heat-map" in pages.get(address).text, "the page")
    views = []
    for page in (address, testset, f"{testset}compare/"):
        pages.get(page).raise_for_status()
        views.append(1000 * median(seconds(partial(pages.get, page)) for _ in range(VIEWS)))
    return [pairs, upload, scoring, comparing, (upload + scoring + comparing) / pairs, *views]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[5, 25])
    sizes = parser.parse_args().pairs
    with TemporaryDirectory() as home, RunningSite(Path(home)) as site:
        pages = signed_in(site)
        client = evalsite.Client(site.url, site.run("token", "researcher"))
        # The first, of one pair, starts the site's processes.
        rows = [measure(client, pages, Path(home, f"in{n}"), n) for n in (1, *sizes)][1:]
    steps = ("Upload, s", "Scoring, s", "Comparing, s", "All, s per pair")
    views = ("Its page, ms", "A test set’s, ms", "Its Compare, ms")
    columns = [Column("Pairs", "count"), *(Column(name, "number", 1) for name in (*steps, *views))]
    print(Table("evaluation", f"{SYSTEMS} systems on {SEGMENTS:,} segments", columns, rows).text())


if __name__ == "__main__":
    main()
