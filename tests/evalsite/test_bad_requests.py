"""Faults that any route can meet, and that are handled once for all of them."""

import pytest

from tests.builders import make_testset


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (r'{"a": ["\u0000"]}', "NUL"),
        (r'{"\ud83d": 1}', "half of a character"),
        ('{"a": 1e999}', "too large"),
        ("[" * 100_000, "deeply nested"),
        (f'"{"x" * 3_000_000}"', "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_json_that_cannot_be_stored_is_refused_with_the_cause(api, options, cause):
    reply = api.post(
        "/api/v1/campaigns/", f'{{"options": {options}}}', content_type="application/json"
    )
    assert reply.status_code == 400 and cause in reply.json()["detail"]


def test_text_that_only_looks_unstorable_is_kept(api, project):
    testset = make_testset(project)
    plan = {"name": r"\u0000 😀", "testset": testset.pk, "protocol": "da", "raters": ["one"]}
    plan["outputs"] = [output.pk for output in testset.outputs.all()]
    assert api.post("/api/v1/campaigns/", plan).json()["name"] == plan["name"]


def test_an_upload_past_the_limit_is_refused_unread(api, editor, project):
    for client, path in ((api, "/api/v1/testsets/"), (editor, f"/projects/{project.pk}/import/")):
        reply = client.post(path, {}, CONTENT_LENGTH="1000000001")
        assert reply.status_code == 413 and "at most 1,000 MB" in reply.text


def test_an_unknown_api_route_answers_in_json(api):
    assert api.get("/api/v1/nothing/").json() == {"detail": "There is no such route."}
