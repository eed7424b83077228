"""A campaign's results through its pages and its API."""

import re
from unittest.mock import Mock
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup

from campaigns.ratings.importing import Import, import_ratings
from campaigns.results import cache, of_campaign
from evalsite.common import pool
from evalsite.common.answer_cache import forget_answers
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Place
from tests.browser.steps import read_csv
from tests.builders import make_campaign, make_testset, rate


def honest(text):
    found = re.fullmatch(r"variant (\d) of (\d+)", text)
    return 5 - 2 * int(found[1]) + int(found[2]) % 2


@pytest.fixture
def campaign(project):
    places = [Place(f"doc{n // 3}", domain="news" if n < 12 else "新闻") for n in range(18)]
    testset = make_testset(project, 18, ("<b>alpha</b>", "beta", "gamma"), places=places)
    campaign = make_campaign(testset, raters=2, raters_per_item=2)
    for rater in campaign.participants.all():
        rate(rater, honest)
    return campaign


@pytest.fixture
def runs(monkeypatch):
    """Gets an entry for each analysis."""
    calls, original = [], of_campaign.rating_set_of
    monkeypatch.setattr(
        of_campaign, "rating_set_of", lambda *given: calls.append(1) or original(*given)
    )
    return calls


def results(api, campaign, query=""):
    return api.get(f"/api/v1/campaigns/{campaign.pk}/results/{query}").json()


def test_the_page_its_downloads_and_the_report(editor, api, campaign, runs):
    url = f"/campaigns/{campaign.pk}/results/"
    page = editor.get(url).text
    assert "&lt;b&gt;alpha&lt;/b&gt; is better than every other system" in page
    assert "<b>" not in page and "Hartung and Knapp" in page
    starts = {"csv": b"\xef\xbb\xbf", "tex": b"% Needs", "svg": b"<?xml", "pdf": b"%PDF"}
    links = re.findall(rf'href="({url}[\w-]+\.(csv|tex|svg|pdf)[^"]*)"', page)
    assert len(links) == 2 * (page.count("<table>") + page.count("<picture>")) > 16
    for link, format in links:
        assert editor.get(link).content.startswith(starts[format])
    bins = read_csv(editor.get(f"{url}bins.csv?a=gamma&b=beta").content)
    assert [row["System"] for row in bins] == ["gamma", "beta", "Both"]
    assert editor.get(f"{url}systems.pdf").status_code == 404
    assert "The groups are" in editor.get(f"{url}?only=domain%3Dlaw").text
    report = api.get(f"/api/v1{url}report.html").text
    assert "2 raters gave 108 ratings on 18 segments from 6 documents" in report
    assert report.count("<picture>") == page.count("<picture>") and "<b>" not in report
    assert not re.search(r'(href|src|srcset)="(?!data:)|<script|url\(', report)
    assert len(runs) == 2  # The whole, and the group that does not exist.


def test_the_page_and_the_report_show_the_answer_and_fold_the_rest(editor, campaign):
    for name in ("", "report.html"):
        page = BeautifulSoup(editor.get(f"/campaigns/{campaign.pk}/results/{name}").text, "lxml")
        systems, agreement, *rest = page.select("main .card")
        assert (systems.name, systems["id"], agreement.name) == ("section", "systems", "section")
        assert len(systems.select("picture")) == len(systems.select("table")) == 1
        assert "Cohen’s quadratic kappa is 1.00" in agreement.text
        assert {card.name for card in rest} == {"details"} and not page.select(".card[open]")
        assert (rest[0]["id"], rest[-1]["id"]) == ("pairs", "methods")
        assert not page.select(".card details:not([open])")  # Nothing takes a second click.


def test_every_download_of_a_group_follows_it_and_says_so(editor, campaign):
    url = f"/campaigns/{campaign.pk}/results/"
    page = BeautifulSoup(editor.get(f"{url}?only=domain%3Dnews&a=gamma&b=beta").text, "lxml")
    assert page.select_one("#bins").has_attr("open")
    files = {}
    for link in page.select(".heading .row a, .files a"):
        if link.text not in ("PDF", "PNG"):  # They are the SVG's drawing.
            reply = editor.get(link["href"])
            files[reply.headers["Content-Disposition"].split('"')[1]] = reply.getvalue()
    ratings = read_csv(files.pop("campaign-ratings-domain-news.csv"))
    assert len(ratings) == 72 and {row["domain"] for row in ratings} == {"news"}
    assert [row["Segments"] for row in read_csv(files["systems-domain-news.csv"])] == ["12"] * 3
    assert "campaign-report-domain-news.html" in files and len(files) > 20
    for name, content in files.items():
        assert "-domain-news." in name
        if name.endswith(".csv"):
            assert {row["Domain"] for row in read_csv(content)} == {"news"}
        else:
            assert re.search(rb"Domain: (<bdi>)?news", content), name


@pytest.mark.parametrize("only", ["domain=新闻", "length=short", "professional=yes"])
def test_an_export_of_a_group_holds_the_ratings_of_its_results(api, campaign, only):
    api.patch(f"/api/v1/raters/{campaign.participants.first().pk}/profile/", {"professional": True})
    reply = api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv", {"only": only})
    counted = sum(system["n"] for system in results(api, campaign, f"?only={only}")["systems"])
    assert 0 < len(read_csv(reply.getvalue())) == counted < 108
    assert quote(only.replace("=", "-")) in reply.headers["Content-Disposition"]


def test_a_convention_is_chosen_from_the_menu_and_cached_on_its_own(editor, api, campaign, runs):
    url = f"/campaigns/{campaign.pk}/results/"
    keys = {"": "z", "mean": "mean", "domain-mean": "domain_mean"}
    for key, field in [*keys.items()] * 2:
        assert results(api, campaign, f"?rank_by={key}")["ranked_by"] == field
    assert len(runs) == 3
    page = BeautifulSoup(editor.get(f"{url}?rank_by=domain-mean").text, "lxml")
    menu = page.select("select[name=rank_by] option")
    assert [option["value"] for option in menu] == ["", "z", "mean", "domain-mean"]
    assert menu[3].has_attr("selected") and page.select("#bins [name=rank_by][value=domain-mean]")
    links = [link["href"] for link in page.select(".files a, .heading .primary")]
    assert all("rank_by=domain-mean" in link for link in links)
    reply = api.get(f"/api/v1{url}systems.csv?rank_by=domain-mean&only=length=short")
    assert "systems-length-short-by-domain-mean.csv" in reply.headers["Content-Disposition"]
    best = read_csv(reply.content)[0]
    assert best["Ranked by"] == "Mean over domains (WMT 2024)" and "Mean over domains ↑" in best


@pytest.mark.parametrize(
    ("protocol", "key", "cause"),
    [("da", "elo", "one of z, mean, domain-mean"), ("ranking", "z", "ranks, not scores")],
)
def test_a_convention_that_does_not_fit_is_refused(editor, api, project, protocol, key, cause):
    url = f"/campaigns/{make_campaign(make_testset(project), protocol).pk}/results/"
    for client, prefix in ((editor, ""), (api, "/api/v1")):
        for name in ("", "systems.csv", "report.html"):
            reply = client.get(f"{prefix}{url}{name}?rank_by={key}")
            assert reply.status_code == 400 and cause in reply.text


def test_results_are_cached_until_a_rating_or_a_profile_changes(api, project, runs):
    campaign = make_campaign(make_testset(project), raters=1)
    rater = campaign.participants.get()
    rate(rater, most=2)
    assert results(api, campaign) == results(api, campaign) and len(runs) == 1
    rate(rater, most=1)
    assert results(api, campaign)["raters"][0]["n"] == 3
    api.patch(f"/api/v1/raters/{rater.pk}/profile/", {"professional": False})
    assert "not a professional" in " ".join(results(api, campaign)["caveats"])
    assert cache.latest(cache.ResultsQuery(campaign))
    forget_answers(project.pk)
    assert cache.latest(cache.ResultsQuery(campaign)) is None


def test_excluding_a_rater_needs_a_reason_is_previewed_and_can_be_undone(api, campaign):
    rater, before = campaign.participants.first(), results(api, campaign)
    url = f"/api/v1/raters/{rater.pk}/exclusion/"
    preview = api.get(url).json()
    assert api.put(url, {"reason": " "}).status_code == 400
    assert api.put(url, {"reason": "Used MT"}).json()["excluded"]
    after = results(api, campaign)
    assert after["systems"] == preview["systems"] and after["systems"][0]["n"] == 18
    assert after["excluded"] == [{"name": rater.name, "reason": "Used MT"}]
    assert api.delete(url).status_code == 204
    assert results(api, campaign) == before


def test_a_profile_splits_the_results(editor, api, campaign):
    url = f"/raters/{campaign.participants.first().pk}/quality/"
    profile = {"action": "profile", "professional": "True", "bilingual": ""}
    assert "is not a language" in editor.post(url, profile | {"native_language": "Germn"}).text
    assert editor.post(url, profile | {"native_language": "German"}).status_code == 302
    first = api.get(f"/api/v1/campaigns/{campaign.pk}/profiles/").json()[0]
    assert (first["professional"], first["bilingual"], first["native_language"]) == (
        True,
        None,
        "de",
    )
    assert len(results(api, campaign, "?only=native_language=de")["raters"]) == 1


@pytest.mark.parametrize("protocol", ["da", "sxs-adequacy"])
def test_planted_controls_catch_a_rater_and_the_export_gives_the_same_figures(
    editor, api, project, protocol
):
    outputs = {
        name: [" ".join(f"{name}{n}-{word}" for word in range(8)) for n in range(50)]
        for name in ("alpha", "beta")
    }
    fair = {
        text: 3 + n % 3 + (name == "beta")
        for name in outputs
        for n, text in enumerate(outputs[name])
    }
    testset = make_testset(project, size=50, outputs=outputs)
    campaign = make_campaign(testset, protocol, raters_per_item=2, controls=0.3)
    careful, careless = campaign.participants.all()
    rate(careful, lambda text: fair.get(text, 1))
    rate(careless, lambda text: 3)
    ours = results(api, campaign)
    assert [rater["passed"] for rater in ours["raters"]] == [True, False]
    export = api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue()
    copy = import_ratings(Import(project, "Copy", [InputFile("export.csv", export)], protocol))
    again = results(api, copy)
    for key in ("systems", "pairs", "raters", "agreement", "bins", "disagreement", "conclusion"):
        assert again[key] == ours[key]
    url = f"/campaigns/{copy.pk}/quality/"
    failed = re.search(r'name="failed" value="(\d+)"', editor.get(url).text)[1]
    editor.post(url, {"failed": f"{failed} {careful.pk}"})
    assert [rater.excluded for rater in copy.participants.order_by("name")] == [False, True]
    assert not campaign.participants.filter(excluded=True).exists()


def test_a_page_that_cannot_wait_shows_the_last_results_and_asks_again(
    editor, project, monkeypatch
):
    campaign = make_campaign(make_testset(project, systems=("alpha",)), raters=1)
    url, rater = f"/campaigns/{campaign.pk}/results/", campaign.participants.get()
    rate(rater, lambda text: 10, most=1)
    editor.get(url)
    rate(rater, lambda text: 30, most=1)
    with monkeypatch.context() as patch:
        patch.setattr(pool, "ask", Mock(side_effect=pool.Busy))
        page = editor.get(url).text
        assert "out of date. Computing" in page and "scores 10.00" in page
        poll = re.search(r'hx-get="([^"]+)"', page)[1]
        assert editor.get(poll, headers={"HX-Request": "true"}).status_code == 204
    cache.refresh(cache.ResultsQuery(campaign), draw=True)
    rate(rater, lambda text: 80, most=1)  # A later rating does not keep that page waiting.
    assert "scores 20.00" in editor.get(poll, headers={"HX-Request": "true"}).text
