"""Every route, as everyone who must not get at a project.

A new route needs nothing here if its ids go through `access.fetch` and `world` has such a row.
"""

import re
from collections import defaultdict
from types import SimpleNamespace

import pytest
from django.core.cache import caches
from rest_framework.test import APIClient

from campaigns.collecting.raters import revoke
from campaigns.evaluations.editing import create_evaluation
from campaigns.models import Campaign, Judgement, Participant
from evalsite.accounts import access
from evalsite.accounts.models import User
from evalsite.accounts.projects import create_project, invite
from evalsite.accounts.users import issue_token
from mtcore.metrics.terms.glossary import Glossary, Term
from mtcore.testsets.glossaries.stored import as_row
from tests.builders import ApiClient, give_picture, make_campaign, make_draft, make_testset, rate
from tests.evalsite.accounts import route_walk as walk
from tests.mtcore.systems.stand_in import make_corpus

PUBLIC = {"healthz", "login/", "api/v1/schema/", "api/v1/docs/"}
OWN_AFFAIRS = {"", "logout/", "account/", "account/password/"}
NAME, TEXT = "hushname", "hushtext"  # Raters get the texts, but never a name.


def browser(user, **options):
    """Signed in for the pages, and with a token for the API."""
    client = APIClient(headers={"Authorization": f"Token {issue_token(user)}"}, **options)
    client.force_login(user)
    return client


def fill_project(user, name, text):
    """A row of each kind. The first of each has the id 1, which API bodies are filled with."""
    project = create_project(user, name)
    systems = [f"{name} {n}" for n in range(3)]
    testset = make_testset(project, 8, systems, source=[f"{text} {n}" for n in range(8)])
    give_picture(testset, f"{name}.png")
    as_row(testset, Glossary([Term(text, (text,))], "en", "de"), name).save()
    first = make_campaign(testset, raters=4, raters_per_item=2, crowd_size=2)
    first.tutorial.create(source=text, texts=[text], expected={"scores": [5]}, explanation=text)
    for rater in first.participants.all()[:2]:
        rate(rater, lambda shown: int(shown.split()[1]) * 20 + int(shown[-1]), most=12)
    make_draft(testset, "postedit")
    make_campaign(testset, goal={"kind": "best", "budget": 24, "stops": True})
    make_campaign(testset, "mqm")
    languages = {"source_lang": "en", "target_lang": "de"}
    corpus = project.corpora.create(name=name, **languages)
    project.trained_models.create(name=name, **languages).corpora.add(corpus)
    add_selection(project, name, text)
    project.studies.create(name=name, recipe=text).steps.create(kind="mix", name=name, values={})
    invite(project, "editor")
    project.endpoints.create(name=name, url="http://127.0.0.1:9/v1", allowed_models=[name])
    create_evaluation(project, name, [testset], systems[0])
    first.participants.filter(name="rater3").update(person=project.people.create(name=name))
    project.testsets.update(name=name)
    project.campaigns.update(name=name, practice_items=1)
    project.jobs.update(title=name)
    Judgement.objects.filter(assignment__campaign=first).update(comment=name)
    for rater in first.participants.all()[:2]:
        Participant.objects.filter(pk=rater.pk).update(name=f"{name} {rater.pk}")
    return project


def add_selection(project, name, text):
    corpus = make_corpus(project, name, [(text, text)], ("en", "de"))
    corpus.derivation = {"kind": "selection", "names": [name] * 2, "inputs": [0, 0], "scorer": name}
    corpus.origin_records = [{"corpus": name, "corpus_id": 0, "lines": n} for n in (1, 0)]
    examples = {"above": [[1, text, text, text]], "below": []}
    corpus.outcome = {"histogram": [1] * 61, "threshold": 1, "identical": 0, **examples}
    corpus.save()


@pytest.fixture
def world(django_db_reset_sequences):
    owner = User.objects.create_superuser(NAME)
    project = fill_project(owner, NAME, TEXT)
    viewer, outsider = map(User.objects.create_user, ["viewer", "outsider"])
    owner = browser(owner)
    project.memberships.create(user=viewer, role="viewer")
    worker, _, rater, revoked = Campaign.objects.get(pk=1).participants.all()
    revoke(revoked)
    secrets = [
        *Participant.objects.exclude(pk=rater.pk).values_list("token", flat=True),
        *project.campaigns.values_list("crowd_token", flat=True),
        *project.people.values_list("token", flat=True),
        project.invitations.get().key,
    ]
    yield SimpleNamespace(**locals())
    caches["guesses"].clear()


def explore(client, start, monkeypatch, rater=None):
    """For each route, the addresses that reach something of this client's, and their pages."""
    reached, pages, fetched = defaultdict(dict), {}, []
    guard = access.get_object_or_404
    monkeypatch.setattr(access, "get_object_or_404", lambda *a, **k: note(guard(*a, **k)))

    def note(row):
        fetched.append(row)
        return row

    def visit(address):
        route = walk.route_of(address)
        if address in pages or sum(reached[route].values()) >= 2 or _has_secret(route):
            return
        fetched.clear()
        who = rater if route.startswith("api/v1/rate/") else client
        replies = (walk.send(who, method, address) for method in walk.methods(address))
        reply = next((each for each in replies if each.status not in (404, 405)), None)
        pages[address] = reply.text if reply else ""
        # A chart of missing data is a 404 for its owner too, but only after the guard has passed.
        if (reply and not reply.refused) or (fetched and not reached[route]):
            reached[route][address] = bool(reply)
        waiting.extend(walk.links(address, pages[address]))

    waiting = list(start)
    for address in waiting:  # It grows meanwhile.
        visit(address)
    return reached, pages


def _has_secret(route):
    return bool(walk.parameters(route) & {"token", "key"})


def _without_csrf(reply):
    return re.sub(r"\w{64}", "", reply.text)


def _only_reads(client, method, address):
    """Whether it answers as it does to GET. A clock on the page may tick between two requests."""
    return any(
        _without_csrf(walk.send(client, method, address))
        == _without_csrf(walk.send(client, "get", address))
        for _ in range(4)
    )


def problems_at(world, address, method, clients):
    route = walk.route_of(address)
    has_id = bool(walk.parameters(route))
    for_raters = route.startswith("api/v1/rate/")
    for who, client in clients.items():
        reply = walk.send(client, method, address)
        if route in PUBLIC:
            may_enter = True
        elif for_raters:
            may_enter = who == "rater" and "assignment" not in walk.parameters(route)
        elif route.startswith(("site/", "account/tokens/")):
            may_enter = False
        elif who in ("viewer", "outsider") and not has_id:
            may_enter = method == "get" or route in OWN_AFFAIRS
        else:
            may_enter = who == "viewer" and (
                method == "get" or (not reply.refused and _only_reads(client, method, address))
            )
        hidden = list(world.secrets)
        hidden += [] if who == "viewer" else [NAME] if for_raters and may_enter else [NAME, TEXT]
        if leaked := [secret for secret in hidden if secret in reply.text]:
            yield f"{who} sees {leaked[0]}"
        if not may_enter and not reply.refused:
            yield f"{who} gets {reply.status}"
        if reply.written and not (may_enter and (for_raters or route in OWN_AFFAIRS)):
            yield f"{who} writes to {reply.written}"


def test_nobody_gets_at_what_is_not_theirs(world, monkeypatch):
    routes = list(walk.all_routes())
    guesses = [walk.filled(route, n) for n in walk.IDS for route in routes]
    reached, pages = explore(world.owner, guesses, monkeypatch, ApiClient(world.worker.token))
    unreached = [route for route in routes if not reached[route] and not _has_secret(route)]
    assert not unreached, f"Nothing was found at {unreached}. Add such rows to fill_project."
    assert all(NAME in pages[f"/{path}"] for path in ("campaigns/1/", "campaigns/1/ratings.csv"))

    clients = {
        "stranger": APIClient(),
        "rater": ApiClient(world.rater.token),
        "revoked rater": ApiClient(world.revoked.token),
        "viewer": browser(world.viewer),
        "outsider": browser(world.outsider),
    }
    create_project(world.outsider, "Own")
    problems = [
        f"{method.upper()} {address}: {problem}"
        for addresses in reached.values()
        for address in addresses
        for method in walk.methods(address)
        for problem in problems_at(world, address, method, clients)
    ]
    assert not problems, "\n".join(problems)

    for route in filter(_has_secret, routes):
        for wrong in ("0" * 32, world.revoked.token):
            for client in clients.values():
                assert walk.send(client, "get", walk.filled(route, 1, wrong)).status == 404, route
    page = walk.send(clients["stranger"], "get", world.rater.get_absolute_url())
    assert page.status == 200 and NAME not in page.text

    script = ApiClient(issue_token(User.objects.get(username=NAME)))
    downloads = 0
    for address in (a for each in reached.values() for a in each if not a.startswith("/api/")):
        if walk.route_of(address) not in PUBLIC and "." not in address.partition("?")[0]:
            assert walk.send(script, "get", address).refused, address
        elif (expected := walk.send(world.owner, "get", address).status) == 200:
            assert walk.send(script, "get", address).status == expected, address
            downloads += 1
    assert downloads > 20

    forged = browser(User.objects.get(username=NAME), enforce_csrf_checks=True)
    for address in (next(iter(each)) for each in reached.values() if each):
        if not address.startswith("/api/"):
            assert walk.send(forged, "post", address).status == 403, address


def test_an_editors_own_forms_do_not_take_another_projects_ids(world, monkeypatch):
    project = fill_project(world.outsider, "own", "own")
    client = browser(world.outsider)
    planner = f"/testsets/{project.testsets.get().pk}/power/?protocol=da"
    _, pages = explore(client, [project.get_absolute_url(), planner], monkeypatch, APIClient())
    fields = {name for page in pages.values() for name in re.findall(r'name="([^"]+)"', page)}
    assert {"outputs", "power-basis"} <= fields
    for address, page in pages.items():
        foreign = dict.fromkeys(re.findall(r'<(?:select|input)[^>]* name="([^"]+)"', page), 1)
        query = "&".join(f"{name}=1" for name in foreign if f"{name}=" not in address)
        if foreign:
            asked = walk.send(client, "get", f"{address}{'&' if '?' in address else '?'}{query}")
            text = page + asked.text + walk.send(client, "post", address, foreign).text
            assert NAME not in text and TEXT not in text, address
