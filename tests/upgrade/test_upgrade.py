"""A site that a release filled opens whole with today's code.

Today's side uses only the `evalsite` command and HTTP, so that it holds however the modules move.
"""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache

import httpx
import pytest

from tests.running_site import RunningSite, kill_outright, wait_for
from tests.servers import Postgres
from tests.upgrade.differences import differences, without_sentences
from tests.upgrade.intended_changes import Since080d8af, Since60e835f
from tests.upgrade.reading import (
    EXPORTS,
    as_rater,
    exported_ratings,
    get,
    get_json,
    read_backup,
    read_site,
    signed_in,
)
from tests.upgrade.release import ROOT, OnPostgres, Release, imported_from, site_running
from tests.upgrade.simulated_answers import answer_to

# Each release, with what has been changed on purpose since.
RELEASES = {"080d8af": Since080d8af(), "60e835f": Since60e835f()}
# Each release is read and worked with on one database. On the other, its rows are compared.
READ = ["080d8af-postgres", "60e835f-sqlite"]
# pytest shares a fixture's site only between tests that list it at the same place.
SITES = [*READ, "080d8af-sqlite", "60e835f-postgres"]
for_each_release = pytest.mark.parametrize("started", READ, indirect=True, scope="module")
on_both_databases = pytest.mark.parametrize("started", SITES, indirect=True, scope="module")


@dataclass
class Started:
    release: Release
    left: Release | OnPostgres  # The release's site on the same kind of database.
    site: RunningSite
    stored: dict  # Just after the start.


@dataclass
class Upgraded:
    site: RunningSite
    api: httpx.Client
    browser: httpx.Client
    answers: dict  # Read before any test has changed the site.
    released_exports: dict  # From the same kind of database.


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Gives a commit's release. A future keeps a failure too, so none is filled twice."""

    @cache
    def started(commit):
        return pool.submit(Release, commit, tmp_path_factory.mktemp(commit))

    with ThreadPoolExecutor(1) as pool:
        yield lambda commit: started(commit).result()


@pytest.fixture(scope="module")
def postgres():
    with Postgres("fsync=off") as server:
        yield server


@pytest.fixture(scope="module")
def started(request, installed, tmp_path_factory):
    commit, database = request.param.split("-")
    left = release = installed(commit)
    home = tmp_path_factory.mktemp(request.param)
    if database == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        left = OnPostgres(release, tmp_path_factory.mktemp("moved"), url, request.param in READ)
    shutil.copytree(left.data, home / "data")
    with site_running(ROOT, home, left.database_url) as site:
        yield Started(release, left, site, stored_by(site))


@pytest.fixture(scope="module")
def upgraded(started):
    site, notes = started.site, started.release.notes
    with site.api(notes["token"]) as api, signed_in(site, notes) as browser:
        yield Upgraded(site, api, browser, read_site(site, notes), started.left.exports)


@pytest.fixture
def release(started):
    return started.release


@pytest.fixture
def changes(release):
    return RELEASES[release.commit]


@pytest.fixture(scope="module")
def workers(upgraded):
    with ExitStack() as running:
        for queue in ("cpu", "gpu"):
            running.callback(kill_outright, upgraded.site.spawn("worker", "--queue", queue))
        yield


def stored_by(site):
    site.run("backup", "today.zip")
    return read_backup(site.home / "today.zip")


def assert_kept(released, today):
    found = list(differences(released, today))
    assert not found, "\n".join([f"{len(found)} differences:", *found[:30]])


def texts_of(item):
    return [candidate["text"] for candidate in item["candidates"]]


def submit(api, token, item, answer):
    return api.post(f"rate/{item['assignment']}/", json=answer, headers=as_rater(token))


def next_item(api, token):
    reply = api.get("rate/next/", headers=as_rater(token)).raise_for_status()
    return reply.json() if reply.content else None


def rate_to_the_end(api, token, protocol):
    rated = []
    while item := next_item(api, token):
        answer = answer_to(item, protocol, f"today-{item['assignment']}")
        assert submit(api, token, item, answer).status_code == 201
        rated.append(item)
    return rated


def ended(api, route):
    def state():
        found = get_json(api, route)
        return found["state"] not in ("queued", "running") and found

    return wait_for(state, route, seconds=600)


def test_todays_processes_import_todays_code(tmp_path):
    assert imported_from(site_running(ROOT, tmp_path)) == {ROOT}


def test_every_release_is_opened_on_both_databases():
    expected = [f"{commit}-{kind}" for commit in RELEASES for kind in ("sqlite", "postgres")]
    assert sorted(SITES) == sorted(expected)
    assert [site.split("-")[0] for site in READ] == list(RELEASES)


@pytest.mark.parametrize("commit", RELEASES)
def test_the_release_gave_answers_worth_comparing(installed, commit):
    answers = installed(commit).answers
    assert {route.rpartition("/")[2] for route in answers["exports"]} >= set(EXPORTS)
    assert set(answers["exports"]) >= set(installed(commit).notes["exports"])
    assert all(results["systems"] for results in answers["results"].values())
    states = {seen["next"]["status"] for seen in answers["raters"].values()}
    assert states == {200, 204, 401, 409}  # At work, finished, revoked, and yet to practise.
    assert set(answers["pages"].values()) == {200}
    steps = [step for study in answers["records"]["studies"] for step in study["steps"]]
    assert {step["state"] for step in steps} >= {"done", "queued", "waiting"}


def test_080d8af_holds_every_protocol(installed):
    release = installed("080d8af")
    assert {rater["protocol"] for rater in release.notes["raters"]} == {
        *("da", "sxs-adequacy", "sxs-fluency", "adequacy-fluency"),
        *("ranking", "esa", "mqm", "postedit"),
    }
    ratings = "".join(release.answers["exports"]["campaigns/1/ratings.csv"])
    for held in ("degraded", "repeat", "Kaputt", "On second thoughts"):
        assert held in ratings


def test_60e835f_holds_what_it_added(installed):
    answers = installed("60e835f").answers
    exports = answers["exports"]
    ratings = [
        json.loads(line)
        for route, lines in exports.items()
        if route.endswith("ratings.jsonl")
        for line in filter(None, lines)
    ]
    for column in ("given_with_flag", "rating_round", "reused_from", "identical_share", "spans"):
        assert any(row.get(column) for row in ratings), column
    texts = "\n".join(exports["testsets/1/texts.csv"])
    assert "Förmlich,\nbitte 0" in texts and "clips/szene 0.mp4" in texts
    assert answers["records"]["evaluations/1/"]["systems"]
    assert {"bleu", "COMET"} <= set(answers["records"]["testsets/1/"]["outputs"][1]["scores"])


@on_both_databases
def test_a_backup_restores_to_the_same_rows_and_files(started, request, tmp_path):
    """A backup is migrated on SQLite, so this also shows that the two databases migrate alike."""
    empty = started.left.database_url and request.getfixturevalue("postgres").new_database()
    site = site_running(ROOT, tmp_path, empty)
    site.run("restore", started.left.backup)
    restored = stored_by(site)
    assert restored["campaigns_judgement"] and any("/" in name for name in restored)
    assert restored.keys() == started.stored.keys()
    for name, contents in restored.items():
        assert contents == started.stored[name], name


@for_each_release
def test_every_export_is_the_same(release, upgraded, changes):
    for route, contents in upgraded.released_exports.items():
        today = upgraded.answers["exports"][route]
        assert changes.lasting_export(route, today) == changes.lasting_export(route, contents), (
            route
        )
    released, today = (
        {
            route: changes.lasting_download(route, lines)
            for route, lines in answers["downloads"].items()
        }
        for answers in (release.answers, upgraded.answers)
    )
    assert today == released


@for_each_release
def test_the_results_have_the_same_figures(release, upgraded, changes):
    released, today = (
        {
            route: changes.lasting_results(route, results)
            for route, results in answers["results"].items()
        }
        for answers in (release.answers, upgraded.answers)
    )
    assert_kept(without_sentences(released), today)


@for_each_release
def test_raters_see_the_same_texts_in_the_same_order(release, upgraded, changes):
    assert_kept(
        without_sentences(changes.raters_of_today(release.answers)), upgraded.answers["raters"]
    )


@for_each_release
def test_the_api_lists_all_that_was_stored(release, upgraded):
    assert_kept(without_sentences(release.answers["records"]), upgraded.answers["records"])


@for_each_release
def test_every_page_still_opens(release, upgraded):
    assert_kept(release.answers["pages"], upgraded.answers["pages"])


@for_each_release
def test_a_models_page_names_its_parent(release, upgraded):
    for child, parent in release.notes["parents"].items():
        page = get(upgraded.browser, f"/models/{child}/").text
        assert re.search(rf'<a[^>]* href="/models/{parent}/"[^>]*>\s*Ancestor', page)


@for_each_release
def test_rating_goes_on_and_each_score_reaches_the_text_that_it_was_given_to(release, upgraded):
    api = upgraded.api
    for rater, seen in zip(
        release.notes["raters"], release.answers["raters"].values(), strict=True
    ):
        if seen["next"]["status"] != 200:
            continue
        token, protocol = rater["token"], rater["protocol"]
        held, first = seen["next"]["body"], seen["answered"][0]["body"]
        resent = answer_to(first, protocol, f"revised-{first['assignment']}")
        assert submit(api, token, first, resent).status_code == 200
        for item, number in ((held, len(seen["answered"]) + 1), (first, 1)):
            answer = answer_to(item, protocol, f"today-{item['assignment']}")
            assert submit(api, token, item, answer).status_code == 201
            rows = [
                row
                for row in exported_ratings(api, rater["campaign"])
                if (row["rater"], row["number"]) == (rater["name"], number)
            ]
            assert rows
            if protocol.startswith("sxs") or protocol == "ranking":
                given = dict(zip(texts_of(item), answer["scores"], strict=True))
                assert {row["target"]: row["score"] for row in rows} == given


@for_each_release
def test_a_crowd_worker_returns_by_the_open_link_and_finishes(release, upgraded):
    crowd, api, browser = release.notes["crowd"], upgraded.api, upgraded.browser
    form = {"worker": crowd["worker"], "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    assert browser.post(crowd["door"], data=form).headers["Location"] == f"/r/{crowd['token']}/"
    worker = as_rater(crowd["token"])
    assert api.post("rate/tutorial/1/", json={"scores": [20]}, headers=worker).json()["agrees"]
    assert rate_to_the_end(api, crowd["token"], "da")
    assert api.get("rate/code/", headers=worker).json()["code"]


@for_each_release
def test_the_draft_launches_with_its_settings(release, upgraded):
    draft, api = release.notes["draft"], upgraded.api
    raters = api.post(f"campaigns/{draft['id']}/launch/").raise_for_status().json()["raters"]
    assert [rater["name"] for rater in raters] == draft["raters"]
    assert api.get("rate/tutorial/", headers=as_rater(raters[0]["token"])).json()["size"] == 1
    items = [item for rater in raters for item in rate_to_the_end(api, rater["token"], "ranking")]
    assert [len(item["candidates"]) for item in items] == [draft["texts"]] * draft["items"]


@for_each_release
def test_the_goals_planner_goes_on(release, upgraded, workers):
    api, goal = upgraded.api, release.notes["goal"]
    route = f"campaigns/{goal}/goal/"
    before = release.answers["records"][route]
    rater = next(each for each in release.notes["raters"] if each["campaign"] == goal)
    for _ in range(12):
        item = next_item(api, rater["token"])
        answer = answer_to(item, "da", f"planned-{item['assignment']}")
        assert submit(api, rater["token"], item, answer).status_code == 201
    rated = len({(row["rater"], row["item"]) for row in exported_ratings(api, goal)})
    wait_for(lambda: get_json(api, route)["standing"]["rated"] == rated, "the planner's look")

    decisions = get_json(api, route)["decisions"]
    earlier = len(before["decisions"])
    assert_kept(without_sentences(before["decisions"]), decisions[:earlier])
    assert "plan" in [decision["step"] for decision in decisions[earlier:]]


@for_each_release
def test_the_waiting_jobs_run_and_a_cancelled_one_can_be_retried(release, upgraded, workers):
    api, notes = upgraded.api, release.notes
    assert get_json(api, f"jobs/{notes['cancelled']}/")["state"] == "cancelled"
    api.post(f"jobs/{notes['cancelled']}/retry/").raise_for_status()
    for kind, pk in (notes["waiting"] | {"cancelled": notes["cancelled"]}).items():
        job = ended(api, f"jobs/{pk}/")
        assert job["state"] == "done", f"{kind}: {job['error']}"
    # The job that makes a corpus dismisses the helpers that are still waiting when it ends.
    for helper in (api.get(f"jobs/{pk}/") for pk in notes["helpers"]):
        assert helper.status_code == 404 or helper.json()["state"] == "done", helper.text

    for kind in ("corpora", "models"):
        for row in release.answers["records"][kind]:
            assert get_json(api, f"{kind}/{row['id']}/")["is_ready"], row["name"]
    wanted = notes["translation"]

    def is_scored():
        outputs = get_json(api, f"testsets/{wanted['testset']}/")["outputs"]
        scores = {output["system"]: output["scores"] for output in outputs}
        return wanted["metric"] in scores[wanted["system"]]

    wait_for(is_scored, "the job that scores the new translation")


@for_each_release
def test_the_studies_finish_without_redoing_a_step(release, upgraded, workers):
    api = upgraded.api
    for before in release.answers["records"]["studies"]:
        route = f"studies/{before['id']}/"
        study = ended(api, route)
        assert study["state"] == "done", study["steps"]
        made = [step["made"] for step in study["steps"]]
        assert_kept([step["made"] for step in before["steps"]], made)
        assert get_json(api, f"{route}report/")["tables"]

        # The same recipe must still find the steps that the release finished.
        recipe = {"recipe": release.notes["recipes"][str(before["id"])]}
        again = api.put(route, json=recipe).raise_for_status().json()
        assert again["state"] == "done"
        assert [step["made"] for step in again["steps"]] == made
