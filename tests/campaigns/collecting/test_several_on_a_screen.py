"""What a rater gets and sends, and the tutorial, with several translations on a screen."""

import json

import pytest

from campaigns.models import Practice
from campaigns.planning.launch import launch
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from tests.builders import ApiClient, make_draft, make_testset
from tests.campaigns.planning.test_several_on_a_screen import THIRTEEN, several

ERROR = {"side": "target", "start": 0, "end": 3, "severity": "major", "category": ""}


def test_a_page_names_no_system_and_controls_look_like_the_rest(project):
    testset = make_testset(project, 12, THIRTEEN[:6])
    plan = {"by_document": True, "scores_document": True, "controls": 0.3}
    rater = several(testset, raters=1, **plan).participants.get()
    client, shapes = ApiClient(rater.token), set()
    assert "systemA" not in client.get(rater.get_absolute_url()).text
    while (reply := client.get("/api/v1/rate/next/")).status_code == 200:
        item = reply.json()
        assert "system" not in json.dumps(item)
        assert [list(text) for text in item["candidates"]] == [["text"]] * 3
        shapes.add(frozenset(item) - {"whole"})
        address = f"/api/v1/rate/{item['assignment']}/"
        assert client.post(address, {"key": "1", "scores": [1, 2, 3]}).status_code == 201
    assert len(shapes) == 1 and rater.campaign.items.exclude(kind="system").exists()


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_a_revised_answer_stays_with_the_text_in_its_column(project, protocol):
    campaign = several(make_testset(project, 1, "abc"), protocol=protocol, raters_per_item=2)
    error = ERROR | {"category": "Fluency/Grammar" if protocol == "mqm" else ""}
    for rater in campaign.participants.all():  # The second has another order than the plan's.
        client = ApiClient(rater.token)
        item = client.get("/api/v1/rate/next/").json()
        address = f"/api/v1/rate/{item['assignment']}/"
        body = {"scores": [10, 20, 30]} if protocol == "esa" else {}
        client.post(address, body | {"key": "1", "spans": [[error], [], []]})
        client.post(address, body | {"key": "2", "spans": [[], [], [error]]})
        again = client.get("/api/v1/rate/answered/1/").json()
        assert again["candidates"] == item["candidates"]
        assert again["answer"]["spans"] == [[], [], [error]]
        marked = [r for r in ratings_of(campaign) if r.rater == rater.name and r.spans != "[]"]
        assert [(r.target, r.position) for r in marked] == [(item["candidates"][2]["text"], 3)]


def test_a_tutorial_takes_one_to_three_translations_and_checks_each(project, editor):
    options = protocols()["esa"].read_options({"per_screen": 3})
    draft = make_draft(make_testset(project, 1, "abc"), "esa", 1, {"options": options})
    address = f"/campaigns/{draft.pk}/tutorial/"
    page = editor.get(address).text
    assert "Translation C" in page and "Translation D" not in page
    typed = {"source": "Good", "explanation": "Why", "text0": "Gut"}
    editor.post(address, typed | {"text1": "Bad word", "text2": "Fein"})
    editor.post(address, typed)
    three, one = draft.tutorial.all()
    expected = {"scores": [90, 30, 85], "spans": [[], [ERROR], []]}
    editor.post(f"/practice/{three.pk}/", {"answer": json.dumps(expected)})
    editor.post(f"/practice/{one.pk}/", {"answer": json.dumps({"scores": [90], "spans": [[]]})})
    launch(draft)
    client = ApiClient(draft.participants.get().token)
    items = client.get("/api/v1/rate/tutorial/").json()["items"]
    assert [len(item["candidates"]) for item in items] == [3, 1]

    def agrees(**changes):
        return client.post("/api/v1/rate/tutorial/1/", expected | changes).json()["agrees"]

    assert agrees() and agrees(scores=[85, 40, 90])
    assert not agrees(spans=[[ERROR], [], []])
    assert not agrees(scores=[90, 80, 85])


def test_a_launch_refuses_a_practice_item_with_more_translations_than_a_screen(project):
    draft = make_draft(make_testset(project, 1, "abc"), "esa")
    expected = {"scores": [1, 2], "spans": [[], []]}
    Practice.objects.create(campaign=draft, source="s", texts=["a", "b"], expected=expected)
    with pytest.raises(InputError, match="Practice item 1 has 2 translations"):
        launch(draft)
