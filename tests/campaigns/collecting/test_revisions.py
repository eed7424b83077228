"""Stale answers, what a flag keeps, and the list of a rater's own items."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns.collecting import answers
from campaigns.collecting.states import set_state
from campaigns.deleting import erase_rater
from campaigns.models import Campaign, Judgement
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from campaigns.results.of_campaign import rating_set_of
from tests.builders import ApiClient, make_campaign, make_testset, rate

FLUENCY_FIRST = {"fluency_first": True}


class Device:
    def __init__(self, campaign):
        self.rater = campaign.participants.first()
        self.api = ApiClient(self.rater.token)

    def get(self, path):
        reply = self.api.get(f"/api/v1/rate/{path}")
        assert reply.status_code == 200, reply.content
        return reply.json()

    def send(self, item, key, **body):
        return self.api.post(f"/api/v1/rate/{item['assignment']}/", {"key": key, **body})


def start(project, protocol="da", options=None, size=2, **plan):
    settings = {"options": protocols()[protocol].read_options(options or {})}
    campaign = make_campaign(make_testset(project, size), protocol, 1, settings, **plan)
    device = Device(campaign)
    return campaign, device, device.get("next/")


def test_a_stale_answer_is_history_and_only_its_time_is_paid(project):
    campaign, device, item = start(project)
    assert item["revision"] == 0
    assert device.send(item, "phone", scores=[95], based_on=0, seconds=4).status_code == 201
    stale = device.send(item, "laptop", flagged=True, scores=[10], based_on=0, seconds=30)
    assert (stale.status_code, stale.json()["state"]) == (409, "conflict")
    saved = {"answer": {"scores": [95], "comment": "", "flagged": False}, "revision": 1}
    assert stale.json()["saved"] == saved | {"assignment": item["assignment"], "number": 1}
    assert [(r.score, r.seconds, r.flagged) for r in ratings_of(campaign)] == [(95, 4, False)]
    assert Judgement.objects.get(key="laptop").answers == [{"scores": 10}]
    device.rater.refresh_from_db()
    assert (device.rater.done, device.rater.flagged, device.rater.seconds) == (1, 0, 34)
    for path in ("answered/1/", f"{item['assignment']}/"):
        assert saved.items() <= device.get(path).items()
    assert saved.items() <= device.get(f"{item['assignment']}/page/")[0].items()
    assert [row["flagged"] for row in device.get("answered/")["items"]] == [False]


def test_the_rater_can_choose_the_stale_answer_and_a_script_needs_no_revision(project):
    campaign, device, item = start(project)
    device.send(item, "phone", scores=[95], based_on=0)
    assert device.send(item, "laptop", scores=[10], based_on=0).status_code == 409
    assert device.send(item, "chosen", scores=[10], based_on=1).json()["saved"]["revision"] == 2
    assert [r.score for r in ratings_of(campaign)] == [10]
    assert device.send(item, "script", scores=[50]).status_code == 201
    assert [r.score for r in ratings_of(campaign)] == [50]


def test_a_retry_gets_its_first_outcome_whatever_came_since(project):
    campaign, device, item = start(project)
    device.send(item, "lost", scores=[10], based_on=0, seconds=1)
    device.send(item, "stale", scores=[20], based_on=0, seconds=2)
    device.send(item, "phone", scores=[95], based_on=1, seconds=4)
    set_state(campaign, "closed")
    for key, status in (("lost", 200), ("stale", 409)):
        retry = device.send(item, key, scores=[10], based_on=0, seconds=100)
        assert (retry.status_code, retry.json()["saved"]["answer"]["scores"]) == (status, [95])
    assert device.send(item, "late", scores=[1], based_on=0).json()["state"] == "closed"
    device.rater.refresh_from_db()
    assert (Judgement.objects.count(), device.rater.seconds) == (3, 7)


def test_erasing_a_rater_erases_the_comments_of_stale_answers(project):
    _, device, item = start(project)
    for key in "ab":
        device.send(item, key, scores=[1], based_on=0, comment="By me")
    erase_rater(device.rater, comments=True)
    assert list(Judgement.objects.values_list("comment", flat=True)) == ["", ""]


HALF_MARKED = {"side": "target", "start": 0, "end": 7, "severity": "major", "category": None}
UNFINISHED = [
    ("da", {"scores": [0]}, [{"score": 0}]),
    ("da", {"scores": [None]}, [None]),
    ("sxs-adequacy", {"scores": [None, 4]}, [None, {"score": 4}]),
    ("ranking", {"scores": [2, None]}, [{"score": 2}, None]),
    ("esa", {"scores": [None], "spans": [[HALF_MARKED]]}, [{"spans": [HALF_MARKED]}]),
    ("mqm", {"spans": [[HALF_MARKED]]}, [{"spans": [HALF_MARKED]}]),
    ("mqm", {"spans": [None]}, [None]),
    ("postedit", {"edited": "=Halb „fertig“", "keystrokes": 9}, [{"edited": "=Halb „fertig“"}]),
    (
        "adequacy-fluency",
        {"scores": [{"adequacy": None, "fluency": n} for n in (3, None)], "revealed": False},
        [{"score": {"fluency": 3}}, None],
    ),
]


@pytest.mark.parametrize(("protocol", "given", "exported"), UNFINISHED)
def test_a_flag_keeps_what_was_given_and_it_does_not_count(project, protocol, given, exported):
    campaign, device, item = start(project, protocol, size=3)
    assert device.send(item, "key", flagged=True, **given).status_code == 201
    assert device.get("answered/1/")["answer"] == given | {"flagged": True, "comment": ""}
    ratings = sorted(ratings_of(campaign), key=lambda rating: rating.position)
    assert [json.loads(rating.given_with_flag or "null") for rating in ratings] == exported
    assert {(r.score, r.spans, r.edited, r.keystrokes) for r in ratings} == {(None, "", "", None)}


def test_a_flag_from_before_answers_were_kept_still_reads(project):
    campaign, device, item = start(project)
    device.send(item, "key", flagged=True)
    Judgement.objects.update(answers=[])
    assert device.get("answered/1/")["answer"] == {"flagged": True, "comment": ""}
    assert [(r.flagged, r.given_with_flag) for r in ratings_of(campaign)] == [(True, "")]


@pytest.mark.parametrize(
    "given",
    [
        {"scores": [101]},
        {"scores": [1, 2]},
        {"scores": [[[1]]]},
        {"spans": [[{"start": 0, "end": 999}]]},
        {"spans": [[{"severity": "awful"}]]},
        {"spans": [[{"category": 5}]]},
        {"spans": [7]},
        {"edited": 5},
    ],
)
def test_a_flag_does_not_let_nonsense_in(project, given):
    _, device, item = start(project)
    reply = device.send(item, "key", flagged=True, **given)
    assert (reply.status_code, list(reply.json())) == (400, list(given))


@pytest.mark.parametrize("name", ["ratings.csv", "ratings.jsonl", "ratings.xlsx"])
def test_scores_given_with_a_flag_stay_out_of_the_results_after_an_import(project, api, name):
    campaign, device, item = start(project, size=6)
    device.send(item, "key", flagged=True, scores=[100])
    rate(device.rater, lambda text: 10 + int(text[-1]) + 20 * int(text[8]))
    file = SimpleUploadedFile(name, api.get(f"/api/v1/campaigns/{campaign.pk}/{name}").getvalue())
    body = {"file": file, "protocol": "da", "name": "Again"}
    reply = api.post("/api/v1/imports/", body, format="multipart")
    assert reply.status_code == 201, reply.content
    again = Campaign.objects.get(name="Again")
    columns = ["system", "score", "flagged", "given_with_flag"]
    here, there = (rating_set_of(each).ratings[columns] for each in (campaign, again))
    assert here.equals(there) and here.score.max() < 40
    text = api.get(f"/api/v1/campaigns/{again.pk}/ratings.csv").getvalue().decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(text)))
    assert (first["score"], first["given_with_flag"]) == ("", '{"score": 100}')


def test_the_list_comes_in_pages_at_a_fixed_number_of_queries(project, monkeypatch):
    monkeypatch.setattr(answers, "LIST_LENGTH", 5)
    _, device, item = start(project, size=6)
    device.send(item, "key", flagged=True, comment="Cut off")
    rate(device.rater)

    def numbers(query):
        with CaptureQueriesContext(connection) as queries:
            found = device.get(f"answered/{query}")
        assert len(queries) == 3
        return [row["number"] for row in found["items"]], found["more"]

    assert numbers("") == ([12, 11, 10, 9, 8], True)
    assert numbers("?before=6") == ([5, 4, 3, 2, 1], False)
    assert device.get("answered/?flagged=true")["items"] == [
        {"assignment": item["assignment"], "number": 1, "excerpt": item["source"]}
        | {"whole": False, "flagged": True, "comment": "Cut off"}
    ]
    assert device.api.get("/api/v1/rate/answered/?before=x").status_code == 400


@pytest.mark.parametrize("protocol", ["da", "sxs-fluency"])
def test_the_list_tells_no_control_and_no_system(project, protocol):
    _, device, _ = start(project, protocol, size=6, controls=0.25)
    rate(device.rater)
    rows = device.get("answered/")["items"]
    assert {tuple(row) for row in rows} == {
        ("assignment", "number", "excerpt", "whole", "flagged", "comment")
    }
    assert {row["excerpt"][:-2] for row in rows} == {"source sentence" if protocol == "da" else ""}


def test_with_fluency_first_no_other_source_is_given_away(project):
    campaign, device, item = start(project, "adequacy-fluency", FLUENCY_FIRST, size=3)
    assert (item["before"], item["after"]) == (None, None)
    assert rating_set_of(campaign).design.context is False
    assert "source" not in device.get(f"{item['assignment']}/")["excerpt"]
    device.send(item, "flag", flagged=True)
    assert "source" not in device.get("answered/")["items"][0]["excerpt"]
    device.send(item, "scores", scores=[[1, 1], [1, 1]])
    assert device.get("answered/")["items"][0]["excerpt"] == item["source"]


def test_nobody_reads_another_raters_item(project):
    campaign = make_campaign(make_testset(project))
    item = Device(campaign).get("next/")
    other = ApiClient(campaign.participants.last().token)
    for assignment in (item["assignment"], 10**30):
        assert other.get(f"/api/v1/rate/{assignment}/").status_code == 404
