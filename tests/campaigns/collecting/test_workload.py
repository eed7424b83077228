"""The sheets that raters are paid by."""

import io
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from campaigns.collecting import answers, raters
from campaigns.models import Campaign, Judgement
from campaigns.ratings.importing import Import, import_ratings
from evalsite.accounts.models import User
from mtcore.files.input_file import InputFile
from tests.browser.steps import read_csv
from tests.builders import make_campaign, make_testset, rate
from tests.campaigns.answers import work

FIGURES = ("screens", "source_words", "active_seconds")


def rows_of(api, holder, name="workload.csv", **query):
    reply = api.get(f"/api/v1/{holder._meta.model_name}s/{holder.pk}/{name}", query)
    assert reply.status_code == 200, reply.content
    return read_csv(reply.getvalue())


def figures(row):
    return [Decimal(row[name]) for name in FIGURES]


def sums(rows):
    return [sum(Decimal(row[name]) for row in rows) for name in FIGURES]


def send(rater, assignment, key, seconds, **given):
    submission = answers.Submission(key, {"scores": [1]}, seconds, **given)
    answers.submit(rater, assignment.pk, submission)


def test_a_screen_counts_once_whatever_it_holds_and_however_often_it_is_revised(project, api):
    same = [f"the same {n}" for n in range(4)]
    campaign = make_campaign(make_testset(project, 4, outputs=dict.fromkeys("abc", same)))
    rater = campaign.participants.first()
    first, _ = rate(rater, most=2)
    send(rater, first, "again", 1.5)
    send(rater, first, "again", 1.5)  # A retry.
    send(rater, first, "from another device", 0.25, based_on=0)  # Stale, but it took time.
    export = read_csv(api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue())
    assert sum(float(row["seconds"]) for row in export) == 3 * 5.5
    assert [list(row.items())[:4] for row in rows_of(api, campaign)] == [
        list(zip(("rater", *FIGURES), values, strict=True))
        for values in (("rater1", "2", "6", "5.75"), ("rater2", "0", "0", "0"))
    ]


@pytest.mark.parametrize("protocol", ["ranking", "adequacy-fluency", "postedit"])
def test_the_source_counts_once_however_many_texts_or_scores_a_screen_has(project, api, protocol):
    testset = make_testset(project, 6, "abc", source=["两个 words, 三"] * 6)
    campaign = make_campaign(testset, protocol, raters=1)
    screens = len(work(campaign.participants.get()))
    assert figures(*rows_of(api, campaign)) == [screens, 4 * screens, 5 * screens]


def test_controls_flags_and_document_scores_are_work_also_of_an_excluded_rater(project, api):
    plan = {"controls": 0.2, "by_document": True, "scores_document": True}
    campaign = make_campaign(make_testset(project, 12), raters=1, **plan)
    rater = campaign.participants.get()
    seen = rate(rater)
    send(rater, seen[0], "broken", 0, flagged=True)
    raters.exclude(rater, "Careless")
    wholes = sum(assignment.item.is_whole for assignment in seen)
    controls = sum(assignment.item.kind != "system" for assignment in seen)
    (row,) = rows_of(api, campaign)
    assert wholes and controls
    assert figures(row) == [len(seen), 3 * (len(seen) - wholes), 2 * len(seen)]
    further = [int(row[name]) for name in ("controls", "flagged", "document_scores", "excluded")]
    assert further == [controls, 1, wholes, 1]


def test_a_screen_is_in_the_period_of_its_first_answer_by_the_sites_days(project, api, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    campaign = make_campaign(make_testset(project), raters=1)
    rater = campaign.participants.get()
    first, _ = rate(rater, most=2)
    send(rater, first, "revised", 7)
    midnight = datetime(2026, 1, 31, 23, tzinfo=UTC)
    moments = [midnight - timedelta(microseconds=1), midnight, midnight + timedelta(days=28)]
    for judgement, moment in zip(Judgement.objects.order_by("pk"), moments, strict=True):
        Judgement.objects.filter(pk=judgement.pk).update(created=moment)
    for holder in (campaign, project):
        assert sums(rows_of(api, holder, to="2026-01-31")) == [1, 3, 2]
        assert sums(rows_of(api, holder, **{"from": "2026-02-01", "to": "2026-02-28"})) == [1, 3, 2]
        assert sums(rows_of(api, holder, **{"from": "2026-03-01"})) == [0, 0, 7]
    assert rows_of(api, project, to="2026-01-30") == []


def test_days_add_up_exactly_where_the_clocks_change_at_midnight(project, api, settings):
    settings.TIME_ZONE = "America/Santiago"
    campaign = make_campaign(make_testset(project, 20), raters=1)
    rate(campaign.participants.get())
    chance, start = random.Random(1), datetime(2026, 4, 4, 16, tzinfo=UTC)
    for number, judgement in enumerate(Judgement.objects.all()):
        judgement.created = start + timedelta(minutes=30 * number)
        judgement.seconds = chance.uniform(0, 30)
        judgement.save()
    days = [
        rows_of(api, project, **{"from": day, "to": day}) for day in ("2026-04-04", "2026-04-05")
    ]
    assert [row["screens"] for (row,) in days] == ["24", "16"]
    assert sums(days[0] + days[1]) == sums(rows_of(api, project))


@pytest.fixture
def booked(project):
    """Two campaigns. In each, rater1 is the same person, and rater2 only has the same name."""
    person = project.people.create(name="Linguist")
    testset = make_testset(project)
    for most in (1, 3):
        for rater in make_campaign(testset).participants.all():
            rate(rater, most=most)
            if rater.name == "rater1":
                rater.person = person
                rater.save(update_fields=["person"])
    return person


def test_work_is_added_up_by_person_and_never_by_name(project, api, editor, booked):
    rows = rows_of(api, project)
    assert [(row["rater"], row["person"], row["screens"]) for row in rows] == [
        ("rater1", str(booked.pk), "1"),
        ("rater1", str(booked.pk), "3"),
        ("rater2", "", "1"),
        ("rater2", "", "3"),
    ]
    totals = rows_of(api, project, "workload-totals.csv")
    assert [(row["rater"], row["screens"]) for row in totals] == [
        ("Linguist", "4"),
        ("rater2", "1"),
        ("rater2", "3"),
    ]
    page = editor.get(f"/projects/{project.pk}/workload/").text
    assert "8 screens with 24 source words in 16 s" in page and page.count("All 2 campaigns") == 1


@pytest.mark.parametrize(
    ("typed", "per", "amounts"),
    [
        ("0,085", "word", ["0.26", "0.77"]),  # 0.255 and 0.765
        ("1.0050", "screen", ["1.01", "3.02"]),  # As floats, both lie below the half.
        (" 45 ", "hour", ["0.03", "0.08"]),
        ("0", "word", ["0.00", "0.00"]),
    ],
)
def test_amounts_add_up_to_the_cent(project, api, editor, booked, typed, per, amounts):
    query = {"rate": typed, "per": per}
    assert [row["amount"] for row in rows_of(api, project, **query)] == amounts * 2
    both = sum(map(Decimal, amounts))
    totals = rows_of(api, project, "workload-totals.csv", **query)
    assert [row["amount"] for row in totals] == [str(both), *amounts]
    page = editor.get(f"/projects/{project.pk}/workload/", query).text
    assert f"<strong>{2 * both}</strong>" in page


@pytest.mark.parametrize(
    ("query", "field", "cause"),
    [
        ({"rate": "1,250", "per": "hour"}, "rate", "Give 1250 or 1,2500"),
        *(
            ({"rate": typed, "per": "word"}, "rate", "such as 0.08")
            for typed in ("-1", "NaN", "1e9", "€5", "1.000,50", "9" * 40)
        ),
        ({"rate": "5"}, "per", "what the rate is for"),
        ({"rate": "5", "per": "day"}, "per", "word, screen, hour"),
        ({"from": "01/02/2026"}, "from", "2026-01-31"),
        ({"to": "9999-12-31"}, "to", "2999"),
        ({"from": "2026-02-02", "to": "2026-02-01"}, "to", "ends before"),
    ],
)
def test_a_bad_period_or_rate_is_refused_by_name(project, api, editor, query, field, cause):
    reply = api.get(f"/api/v1/projects/{project.pk}/workload.csv", query)
    assert reply.status_code == 400 and cause in reply.json()[field][0]
    page = editor.get(f"/projects/{project.pk}/workload.csv", query)
    assert page.status_code == 422 and cause in page.text


def test_names_stay_text_and_figures_are_numbers(project, api, editor):
    campaign = make_campaign(make_testset(project), name="@all")
    for rater, name in zip(campaign.participants.all(), ["=1+<b>", "007"], strict=True):
        rate(rater, most=1)
        campaign.participants.filter(pk=rater.pk).update(name=name)
    row = rows_of(api, campaign)[0]
    assert (row["rater"], row["campaign"]) == ("'=1+<b>", "'@all")
    assert "=1+&lt;b&gt;" in editor.get(f"/campaigns/{campaign.pk}/workload/").text
    reply = editor.get(f"/campaigns/{campaign.pk}/workload.xlsx?rate=0,1&per=word")
    _, *rows = load_workbook(io.BytesIO(reply.getvalue())).active.rows
    assert [(row[0].value, row[0].data_type) for row in rows] == [("=1+<b>", "s"), ("007", "s")]
    assert [row[-1].value for row in rows] == [0.3, 0.3]


def test_imported_and_simulated_ratings_are_nobodys_work_in_the_project(project, api):
    campaign = make_campaign(make_testset(project), raters=1)
    rate(campaign.participants.get())
    export = api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue()
    imported = import_ratings(Import(project, "Again", [InputFile("r.csv", export)], "da"))
    assert [row["screens"] for row in rows_of(api, project)] == ["12"]
    reply = api.get(f"/api/v1/campaigns/{imported.pk}/workload.csv")
    assert reply.status_code == 400 and "imported" in reply.json()["detail"]
    Campaign.objects.filter(pk=campaign.pk).update(is_simulated=True)
    assert rows_of(api, project) == []


def test_a_coordinator_gets_the_sheets(project, client, booked):
    user = User.objects.create_user("coordinator")
    project.memberships.create(user=user, role="coordinator")
    client.force_login(user)
    for holder in (f"projects/{project.pk}", f"campaigns/{project.campaigns.first().pk}"):
        for name in ("workload/", "workload.csv"):
            text = client.get(f"/{holder}/{name}").getvalue().decode()
            assert "rater2" in text and "alpha" not in text
