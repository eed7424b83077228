"""The public, fully rated campaigns that the goal benchmarks replay."""

import os
from pathlib import Path

import django

from campaigns.goals.finished_campaign import Finished, finished_campaign
from campaigns.ratings.table import Rating

DATA = Path(
    os.environ.get("EVALSITE_SHARED", Path(__file__).resolve().parents[2] / "shared"), "data"
)
CAMPAIGNS = {
    "ted-ende-mqm": ("ratings.tsv", ["ref"]),
    "wmt23-ende-mqm3": ("ratings.csv", []),
}
MQM_SPAN = 25


def ratings(name: str) -> list[Rating]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    django.setup()
    from campaigns.ratings.readers import read_ratings
    from mtcore.files.input_file import InputFile

    return read_ratings([InputFile.open(str(DATA / name / CAMPAIGNS[name][0]))], "mqm").ratings


def finished(name: str) -> Finished:
    return finished_campaign(ratings(name), -1, MQM_SPAN, CAMPAIGNS[name][1])[0]
