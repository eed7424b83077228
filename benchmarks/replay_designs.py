"""Replays WMT26's design on WMT24's ratings, and metric scores on WMT23's.

Run `python -m benchmarks.replay_designs`, or name a part: `en-hi`, `en-ja` or `scores`.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from io import StringIO
from typing import Any

import django
from django.core.management import call_command

from benchmarks.finished_campaigns import DATA


def replayed(*arguments: object) -> dict[str, Any]:
    out = StringIO()
    call_command("replay", *map(str, arguments), "--json", stdout=out, stderr=StringIO())
    return json.loads(out.getvalue())


def found(report: dict[str, Any], key: str) -> str:
    return f"{report[key]:.2f} ± {report[f'{key}_error']:.2f}"


def wmt24(pair: str) -> None:
    folder = DATA / "wmt24"
    print("| Pair | Words read | Uniform | WMT26's rule | With the goal |")
    for budget in ("10%", "20%", "30%", "40%", "60%"):
        report = replayed(
            *sorted(folder.glob("humeval/*")),
            *("--protocol", "esa", "--part", pair, "--by-document", "--per-screen", 3),
            *("--budget-in", "words", "--source", folder / "txt" / "sources" / f"{pair}.txt"),
            *("--budget", budget, "--runs", 400),
        )
        shares = [found(report, key) for key in ("uniform", "wmt26", "planned")]
        print("|", " | ".join([pair, budget, *shares]), "|", flush=True)


def scores() -> None:
    folder = DATA / "wmt23-heen"
    metrics = [part for path in sorted(folder.glob("metrics/*")) for part in ("--scores", path)]
    print("| Budget | Uniform | With the goal | And the scores | Error of means | Of differences |")
    for budget in ("5%", "10%", "20%"):
        common = (folder / "he-en.mqm.seg.score", "--documents", folder / "he-en.docs")
        options = ("--protocol", "mqm", "--exclude", "refA", "--budget", budget, "--runs", 200)
        plain, guided = replayed(*common, *options), replayed(*common, *options, *metrics)
        cells = [budget, found(plain, "uniform"), found(plain, "planned"), found(guided, "planned")]
        for key in ("squared_error", "squared_error_of_differences"):
            cells.append(f"{guided[f'{key}_with_scores'] / guided[key] - 1:+.0%}")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    django.setup()
    parts: dict[str, Callable[[], None]] = {
        "en-hi": partial(wmt24, "en-hi"),
        "en-ja": partial(wmt24, "en-ja"),
        "scores": scores,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
