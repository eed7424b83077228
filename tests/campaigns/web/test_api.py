"""The researcher's API, as an outside script uses it."""

import pytest
from django.core.management import call_command

from tests.browser.steps import read_csv
from tests.builders import ApiClient, make_campaign, make_testset, rate, upload


def created(reply):
    assert reply.status_code == 201, reply.content
    return reply.json()


def test_a_script_runs_a_whole_campaign(api):
    files = {"source": upload("s.txt", "one\n=1+1\n"), "reference": upload("r.txt", "eins\nzwei\n")}
    fields = {"name": "Set", "source_lang": "en", "target_lang": "de"}
    testset = created(api.post("/api/v1/testsets/", fields | files, format="multipart"))
    assert testset["segments"] == 2
    path = f"/api/v1/testsets/{testset['id']}/outputs/"
    outputs = [
        created(api.post(path, {"system": n, "file": upload("o", text)}, format="multipart"))["id"]
        for n, text in (("good", "gut\ngut\n"), ("bad", "übel\nübel\n"))
    ]
    plan = {"name": "C", "testset": testset["id"], "outputs": outputs, "protocol": "sxs-adequacy"}
    plan |= {"raters": ["x", "y"], "raters_per_item": 2, "controls": 0}
    campaign = f"/api/v1/campaigns/{created(api.post('/api/v1/campaigns/', plan))['id']}/"
    for link in api.post(f"{campaign}launch/").json()["raters"]:
        rater = ApiClient(link["token"])
        item = rater.get("/api/v1/rate/next/").json()
        while item:
            scores = [6 if shown["text"] == "gut" else 1 for shown in item["candidates"]]
            body = {"key": "k", "scores": scores}
            item = created(rater.post(f"/api/v1/rate/{item['assignment']}/", body))["next"]

    results = api.get(f"{campaign}results/").json()
    assert [(s["name"], s["n"], s["mean"]) for s in results["systems"]] == [
        ("good", 4, 6),
        ("bad", 4, 1),
    ]
    assert results["agreement"]["cohen"][0]["unweighted"] == 1
    assert results["agreement"]["preference"]["inter"] == 1
    table = b"".join(api.get(f"{campaign}ratings.csv").streaming_content)
    assert table.startswith(b"\xef\xbb\xbfrater,segment,system,score")
    assert {row["source"] for row in read_csv(table)} == {"one", "'=1+1"}


@pytest.mark.parametrize("protocol", ["da", "sxs-fluency"])
@pytest.mark.parametrize("ratings", [0, 1, 5])
def test_undefined_agreement_is_null_with_a_reason(api, editor, project, protocol, ratings):
    campaign = make_campaign(make_testset(project), protocol)
    rate(campaign.participants.first(), most=ratings)
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert results["agreement"]["fleiss"] is None and results["warnings"]
    assert editor.get(f"/campaigns/{campaign.pk}/results/").status_code == 200


def test_the_openapi_description_is_valid(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "api.yaml")
    assert "/api/v1/rate/{assignment}/" in (tmp_path / "api.yaml").read_text()
