"""Every route as a coordinator, on a project whose systems, texts and scores could leak.

A new route is walked by itself. One that opens itself to coordinators has to be listed here.
"""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from campaigns.collecting import raters
from campaigns.collecting.blind_names import BlindNames
from campaigns.models import Campaign, Goal, Judgement, Participant
from evalsite.accounts.models import User
from evalsite.accounts.projects import create_project
from mtcore.models import MetricResult, Output
from tests.builders import make_campaign, make_testset, upload
from tests.evalsite.accounts import route_walk as walk
from tests.evalsite.accounts.test_access import NAME, PUBLIC, TEXT, browser, fill_project

WORKLOAD = [
    *(f"campaigns/N/workload.{ending}" for ending in ("csv", "xlsx")),
    *(f"projects/N/workload{of}.{ending}" for of in ("", "-totals") for ending in ("csv", "xlsx")),
]
PAGES = [
    *("projects/N/", "campaigns/N/", "campaigns/N/links.csv", "raters/N/", "raters/N/identity/"),
    *("campaigns/N/crowd/", "campaigns/N/workers.csv"),
    *("projects/N/people/", "projects/N/links.csv", "people/N/", "people/N/manage/"),
    *("testsets/N/people/", "projects/N/workload/", "campaigns/N/workload/", *WORKLOAD),
]
API = {
    **dict.fromkeys(["campaigns/N/", "campaigns/N/progress/", *WORKLOAD], "get"),
    **dict.fromkeys(["campaigns/N/raters/", "projects/N/people/"], "get post"),
    **dict.fromkeys(["raters/N/", "people/N/"], "get patch"),
    **dict.fromkeys(["raters/N/link/", "people/N/link/"], "post delete"),
    **dict.fromkeys(["raters/N/move/", "raters/N/person/"], "post"),
    "raters/N/cap/": "put",
}
OPEN = {(page, "") for page in PAGES} | {
    (f"api/v1/{route}", method) for route, methods in API.items() for method in methods.split()
}
HIDDEN = (NAME, TEXT, "variant ", "human wording")


@pytest.fixture
def project(django_db_reset_sequences):
    """Only the project and its raters have names that a coordinator may read."""
    owner = User.objects.create_user("owner")
    project = fill_project(owner, NAME, TEXT)
    table = f"rater,segment,system,score\nrater9,1,{NAME} 9,70\n"
    imported = {"name": NAME, "protocol": "da", "project": 1, "file": upload(f"{NAME}.csv", table)}
    assert browser(owner).post("/api/v1/imports/", imported, "multipart").status_code == 201
    project.name = "Project"
    project.save()
    project.people.update(name="Person")
    project.campaigns.filter(is_imported=False).update(name=f"{NAME.upper()} 0 or {NAME} 1?")
    for rater in Participant.objects.all():
        Participant.objects.filter(pk=rater.pk).update(name=f"Rater {rater.pk}")
    raters.exclude(Participant.objects.get(pk=2), NAME)
    Participant.objects.exclude(last_seen=None).update(last_seen=timezone.now() - timedelta(400))
    Goal.objects.update(standing={"conclusion": f"{NAME} 2 is best."})
    for output in Output.objects.all():
        output.results.update_or_create(metric="bleu", defaults={"score": 31.4})
    return project


def member(project, role):
    user = User.objects.create_user(role)
    project.memberships.create(user=user, role=role)
    return browser(user)


def researchers_routes():
    others = ("api/v1/rate/", "site/", "account/", "logout/", *PUBLIC)
    routes = [route for route in walk.all_routes() if not route.startswith(others)]
    return [route for route in routes if not walk.parameters(route) & {"token", "key"}]


def replies_at(client, route):
    """For each row until the first that is closed, as a draft or a goal has another page."""
    for address in dict.fromkeys(walk.filled(route, number) for number in walk.IDS):
        replies = {method: walk.send(client, method, address) for method in walk.methods(address)}
        yield from ((address, method, reply) for method, reply in replies.items())
        if {reply.status for reply in replies.values()} - {405} == {403}:
            return


def change_every_result():
    for judgement in Judgement.objects.all():
        judgement.answers = [{"score": 100 - each["score"]} for each in judgement.answers]
        judgement.save()
    MetricResult.objects.update(score=F("score") + 20)
    Goal.objects.update(standing={"conclusion": "No system is best."})


def test_a_coordinator_gets_progress_links_and_workload_and_nothing_else(project):
    client, problems, opened, found, pages = member(project, "coordinator"), [], set(), set(), {}
    for route in researchers_routes():
        for address, method, reply in replies_at(client, route):
            problems += [f"{address}: {word}" for word in HIDDEN if word in reply.text.lower()]
            if reply.status == 403 and "project’s coordinator" not in reply.text:
                problems.append(f"{address}: the refusal does not say why")
            if reply.refused and reply.written:
                problems.append(f"{address}: writes to {reply.written}")
            if reply.status not in (404, 405):
                found.add(route)
            is_own_list = route == "" or (method == "get" and not walk.parameters(route))
            if not reply.refused and not is_own_list:
                opened.add((re.sub("<.+?>", "N", route), method if "api/" in route else ""))
            if reply.status == 200 and method == "get":
                pages[address] = reply
    assert not problems, "\n".join(problems)
    assert found == set(researchers_routes()), "Add such rows to fill_project."
    assert opened == OPEN

    for address in ("/projects/1/", "/campaigns/1/", "/api/v1/campaigns/", "/people/1/"):
        assert "[system] or [system]?" in pages[address].text
    assert Participant.objects.get(pk=1).token in pages["/campaigns/1/links.csv"].text
    assert "Rater 1" in pages["/campaigns/1/workload.xlsx"].text
    assert pages["/api/v1/testsets/"].text.endswith("[]")
    assert not closed_links(client, pages)

    # A figure cannot be searched for as a name can, but a page that showed one would change.
    change_every_result()
    for address, before in pages.items():
        after = walk.send(client, "get", address)
        assert without_keys(after) == without_keys(before), address


def without_keys(reply):
    return re.sub(r"\w{64}", "", reply.text)


def closed_links(client, pages):
    """Links and forms that a page offers, and that then refuse."""
    offered = {
        (link, "post" if f'method="post" action="{link}"' in reply.text else "get"): address
        for address, reply in pages.items()
        for link in walk.links(address, reply.text)
        if not link.startswith("/api/")
    }
    return [
        f"{address} offers {link}"
        for (link, method), address in offered.items()
        if walk.send(client, method, link).status == 403
    ]


def test_a_viewer_reads_the_coordinators_pages_and_is_offered_no_change(project):
    client = member(project, "viewer")
    own = [f"/{page.replace('N', '1')}" for page in PAGES if page.endswith("/")]
    pages = {address: walk.send(client, "get", address) for address in own}
    pages = {address: reply for address, reply in pages.items() if reply.status == 200}
    assert {"/people/1/", "/projects/1/workload/", "/campaigns/1/workload/"} <= pages.keys()
    assert f"or {NAME} 1?" in pages["/projects/1/workload/"].text
    assert not closed_links(client, pages)
    assert all(reply.text.count('method="post"') == 1 for reply in pages.values())  # Sign out.


def test_editing_one_project_opens_nothing_of_another_that_one_coordinates(project):
    client = member(project, "coordinator")
    own = make_campaign(make_testset(create_project(User.objects.get(username="coordinator"), "P")))
    Campaign.objects.filter(pk=own.pk).update(name="alpha or beta?")
    listed = [campaign["name"] for campaign in client.get("/api/v1/campaigns/").json()]
    assert (listed[0], listed[-1]) == ("[system] or [system]?", "alpha or beta?")
    assert [each["id"] for each in client.get("/api/v1/testsets/").json()] == [own.testset_id]
    assert client.get("/api/v1/campaigns/1/results/").status_code == 403


def test_only_whole_names_of_systems_are_taken_from_a_campaigns_name(researcher):
    project = create_project(researcher, "Project")
    make_testset(project, 1, ["A", "GPT-4", "GPT-4 (base)", "有道"])
    blind = BlindNames(project.pk)
    for name, shown in [
        ("Human evaluation, March", "Human evaluation, March"),
        ("gpt-4 (base) vs GPT-4", "[system] vs [system]"),
        ("gpt4 or gpt_4 base", "[system] or [system]"),
        ("news_A_2026", "news_[system]_2026"),
        ("评测有道翻译", "评测[system]翻译"),
    ]:
        assert blind.of(Campaign(name=name)) == shown
