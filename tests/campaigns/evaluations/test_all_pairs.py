"""Uploads, imports and campaigns for all of an evaluation's pairs in one step."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from campaigns.evaluations.planning import people_by_testset
from campaigns.models import Campaign, Evaluation, Person
from mtcore.models import Output, TestSet
from tests.builders import rate, upload
from tests.mtcore.testsets.test_pairs import MINE, WMT24, lines, zipped


def send(api, route, **fields):
    return api.post(f"/api/v1/evaluations/{route}", fields, format="multipart")


def archive(contents):
    return SimpleUploadedFile("all.zip", zipped(contents)[0].data)


@pytest.fixture
def evaluation(api, project):
    reply = send(api, "upload/", name="Weekly", project=project.pk, file=archive(WMT24))
    return Evaluation.objects.get(pk=reply.json()["id"])


def test_a_preview_or_a_fault_in_the_last_pair_saves_nothing(api):
    preview = send(api, "upload/", name="N", file=archive(WMT24), preview=True)
    assert [pair["systems"] for pair in preview.json()["pairs"]] == [["Mine-3.5"]] * 2
    short = archive(WMT24 | {"txt/system-outputs/en-fr/Z.txt": "One.\n"})
    assert "en-fr" in send(api, "upload/", name="N", file=short).json()["detail"]
    assert send(api, "upload/", name="N", file=archive(WMT24), baseline="None").status_code == 400
    assert not TestSet.objects.exists() and not Evaluation.objects.exists()


def test_a_new_version_joins_all_pairs_or_none(evaluation, api):
    def add(texts, **fields):
        files = [upload(f"en-{tag}.txt", lines(own)) for tag, own in texts.items()]
        return send(api, f"{evaluation.pk}/outputs/", file=files, system="v2", **fields)

    assert add(MINE | {"fr": ["Salut."]}).status_code == 400
    assert add(MINE, follows="Unknown").status_code == 400
    assert not Output.objects.filter(system__name="v2").exists()
    reply = add(MINE, follows="Mine-3.5", baseline="Mine-3.5").json()
    assert (reply["versions"], reply["baseline"]) == ([["Mine-3.5", "v2"]], "Mine-3.5")
    assert Output.objects.filter(system__name="v2").count() == 2
    assert "already has" in add(MINE).json()["detail"]


@pytest.mark.parametrize("by_name", [False, True])
def test_ratings_are_imported_for_the_pair_that_their_rows_or_files_name(evaluation, api, by_name):
    rows = {
        tag: [f"a,{n},Mine-3.5,{score}" for n in (1, 2)] for tag, score in (("de", 70), ("fr", 40))
    }
    header = "rater,segment,system,score"
    files = [upload(f"ratings.en-{tag}.csv", lines([header, *rows[tag]])) for tag in rows]
    if not by_name:
        both = [f"{row},en-{tag}" for tag in rows for row in rows[tag]]
        files = [upload("all.csv", lines([f"{header},lp", *both, "a,1,Mine-3.5,9,en-cs"]))]
    reply = send(api, f"{evaluation.pk}/imports/", file=files, protocol="da")
    assert reply.status_code == 201 and len(reply.json()["warnings"]) == (not by_name)
    (system,) = api.get(f"/api/v1/evaluations/{evaluation.pk}/?metric=human").json()["systems"]
    assert list(system["scores"].values()) == [70, 40]


def test_raters_are_dealt_by_their_languages():
    def dealt(pairs, languages):
        testsets = [TestSet(pk=n, source_lang=s, target_lang=t) for n, (s, t) in enumerate(pairs)]
        found = people_by_testset([Person(languages=languages)], testsets)
        return [testset.target_lang for testset in testsets if found[testset]]

    from_english = [("en", tag) for tag in ("pt-BR", "pt-PT", "zh-CN", "nb", "de")]
    assert dealt(from_english, ["pt-BR", "zh-TW", "no"]) == ["pt-BR", "nb"]
    assert dealt(from_english, ["pt", "en"]) == ["pt-BR", "pt-PT"]
    assert dealt([("en", "de"), ("fr", "en"), ("de", "en")], ["en", "de"]) == ["de", "en"]


def test_campaigns_are_drafted_for_all_pairs_or_none(evaluation, api, editor):
    def draft(**more):
        body = {"name": "Week", "protocol": "da"} | more
        return api.post(f"/api/v1/evaluations/{evaluation.pk}/campaigns/", body)

    people = evaluation.project.people
    people.create(name="Rater A", languages=["de"])
    assert "en-fr): none of the chosen raters" in draft().json()["detail"]
    people.create(name="Rater B", languages=["fr", "de"])
    assert "en-fr" in draft(raters_per_item=2).json()["detail"]
    assert not Campaign.objects.exists()

    assert [campaign["state"] for campaign in draft(launch=True).json()] == ["open", "open"]
    teams = [list(campaign.participants.all()) for campaign in Campaign.objects.order_by("pk")]
    assert [list(map(str, team)) for team in teams] == [["Rater A", "Rater B"], ["Rater B"]]
    rate(teams[1][0])
    page = editor.get(f"/evaluations/{evaluation.pk}/campaigns/")
    assert "2 of 4 ratings are in, across 2 campaigns" in page.text
    assert [campaign["planned"] for campaign in draft(launch=True).json()] == [2, 0]


def test_a_pair_without_changes_does_not_hold_up_the_others(evaluation, api):
    evaluation.project.people.create(name="Rater A", languages=["fr", "de"])
    texts = MINE | {"de": ["Neu.", "Auch neu."]}
    files = [upload(f"en-{tag}.txt", lines(own)) for tag, own in texts.items()]
    send(api, f"{evaluation.pk}/outputs/", file=files, system="v2")
    body = {"name": "Week", "protocol": "da", "skip_identical": True}
    reply = api.post(f"/api/v1/evaluations/{evaluation.pk}/campaigns/", body)
    assert [campaign["name"] for campaign in reply.json()] == ["Week en-de"]


def test_only_the_drafts_that_were_shown_are_launched(evaluation, editor):
    person = evaluation.project.people.create(name="Rater A", languages=["fr", "de"])
    address = f"/evaluations/{evaluation.pk}/campaigns/"
    form = editor.get(f"{address}new/?protocol=esa").context["form"]
    values = {field.name: field.value() for field in form if field.value() not in (None, False)}
    assert values["chosen_people"] == [person.pk]
    plans = editor.post(f"{address}new/?protocol=esa", values, follow=True).context["plans"]
    seen = {f"seen-{plan.campaign.pk}": plan.seen for plan in plans}
    Campaign.objects.filter(pk=plans[1].campaign.pk).update(seed=9)
    assert "changed after you opened" in editor.post(f"{address}drafts/", seen, follow=True).text
    assert set(Campaign.objects.values_list("state", flat=True)) == {"draft"}
    seen.popitem()
    editor.post(f"{address}drafts/", seen)
    assert list(Campaign.objects.order_by("pk").values_list("state", flat=True)) == [
        "open",
        "draft",
    ]
