"""Reads a whole site over HTTP, in the same way whichever release serves it."""

import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from io import BytesIO
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
from openpyxl import load_workbook

from tests.running_site import TLS, wait_for

EXPORTS = (
    *("ratings.csv", "ratings.xlsx", "ratings.jsonl"),
    *("mqm.tsv", "appraise.csv", "mt-metrics-eval.zip"),
)
# When each migration ran, and how far ids were drawn.
_BOOKKEEPING = ("django_migrations", "sqlite_sequence")


def get(client, route):
    """A 503 says that the answer is still being computed."""

    def ask():
        reply = client.get(route)
        return reply.status_code != 503 and reply

    return wait_for(ask, route)


def get_json(client, route):
    return get(client, route).raise_for_status().json()


def as_rater(token):
    return {"Authorization": f"Token {token}"}


@contextmanager
def signed_in(site, notes):
    with httpx.Client(base_url=site.url, timeout=120, verify=TLS) as browser:
        browser.get("/login/")
        form = {"username": notes["user"], "password": notes["password"]}
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        assert browser.post("/login/", data=form).status_code == 302
        yield browser


def read_site(site, notes):
    """What the site answers, by subject and then by route."""
    with site.api(notes["token"]) as api, signed_in(site, notes) as browser:
        rows = _lists(api)
        return {
            "raters": {_label(rater): _rater(site, api, rater) for rater in notes["raters"]},
            "exports": _exports(api, rows, notes),
            "downloads": _downloads(site, browser, rows),
            "results": _results(api, rows),
            "records": rows | _records(site, api, rows, notes),
            "pages": _pages(browser, rows, notes),
        }


def read_exports(site, notes):
    with site.api(notes["token"]) as api:
        return _exports(api, _lists(api), notes)


def _lists(api):
    kinds = ("testsets", "campaigns", "corpora", "models", "studies")
    return {kind: get_json(api, f"{kind}/") for kind in kinds}


def _label(rater):
    return f"{rater['name']} in campaign {rater['campaign']}"


def _rater(site, api, rater):
    def ask(route):
        reply = api.get(f"rate/{route}/", headers=as_rater(rater["token"]))
        return {"status": reply.status_code, "body": reply.json() if reply.content else None}

    seen = {route: ask(route) for route in ("next", "progress", "tutorial", "code")}
    seen["link"] = api.get(f"{site.url}/r/{rater['token']}/", headers=as_rater("none")).status_code
    done = seen["progress"]["body"].get("done", 0)  # A revoked link is told nothing.
    seen["answered"] = [ask(f"answered/{number}") for number in range(1, done + 1)]
    if seen["next"]["status"] == 200:
        seen["page"] = ask(f"{seen['next']['body']['assignment']}/page")
    return seen


def _launched(rows):
    return [campaign["id"] for campaign in rows["campaigns"] if campaign["state"] != "draft"]


def _exports(api, rows, notes):
    routes = [f"campaigns/{pk}/{name}" for pk in _launched(rows) for name in EXPORTS]
    routes += [f"testsets/{testset['id']}/texts.csv" for testset in rows["testsets"]]
    for corpus in rows["corpora"]:
        names = ("source.txt.gz", "target.txt.gz", "text.txt.gz", "sentences.jsonl")
        routes += [f"corpora/{corpus['id']}/files/{name}" for name in names]
    routes += notes["exports"]
    replies = {route: get(api, route) for route in routes}
    assert {reply.status_code for reply in replies.values()} <= {200, 400, 404}
    # A format that does not fit a protocol is refused, and a later release may yet offer it.
    return {
        route: _contents(route, reply.content)
        for route, reply in replies.items()
        if reply.status_code == 200
    }


def _downloads(site, browser, rows):
    """The files that only the pages offer. Each site has a port of its own in its links."""
    names = ("links.csv", "workers.csv")
    routes = [f"/campaigns/{pk}/{name}" for pk in _launched(rows) for name in names]
    return {
        route: get(browser, route).raise_for_status().text.replace(site.url, "").split("\n")
        for route in routes
    }


def _contents(name, data):
    """Packed files hold the time at which they were made, so they count by what is in them."""
    if name.endswith(".xlsx"):
        return {
            sheet.title: list(map(list, sheet.values)) for sheet in load_workbook(BytesIO(data))
        }
    if name.endswith(".zip"):
        with ZipFile(BytesIO(data)) as archive:
            return {
                member: _contents(member, archive.read(member)) for member in archive.namelist()
            }
    if name.endswith(".gz"):
        data = gzip.decompress(data)
    return data.decode().split("\n")


def _results(api, rows):
    routes = [f"campaigns/{pk}/results/" for pk in _launched(rows)]
    routes.append(f"campaigns/{_launched(rows)[0]}/results/?only=domain=news")
    routes.append(f"testsets/{rows['testsets'][0]['id']}/comparison/")
    return {route: get_json(api, route) for route in routes}


def _records(site, api, rows, notes):
    routes = [f"campaigns/{pk}/profiles/" for pk in _launched(rows)]
    routes += [f"testsets/{testset['id']}/metrics/" for testset in rows["testsets"]]
    routes += [f"jobs/{pk}/" for pk in notes["jobs"]]
    routes.append(f"campaigns/{notes['goal']}/goal/")
    texts = {route: get(api, route).raise_for_status().text for route in routes + notes["records"]}
    return {
        route: json.loads(text.replace(site.url, ""), object_hook=_without_last_seen)
        for route, text in texts.items()
    }


def _without_last_seen(record):
    """This reading is itself a visit of each rater."""
    return {key: value for key, value in record.items() if key != "last_seen"}


def _pages(browser, rows, notes):
    routes = [f"/{kind}/{row['id']}/" for kind, found in rows.items() for row in found]
    routes += [f"/jobs/{pk}/" for pk in notes["jobs"]]
    routes += [f"/projects/{rows['testsets'][0]['project']}/", notes["crowd"]["door"]]
    return {route: get(browser, route).status_code for route in [*routes, *notes["pages"]]}


def read_backup(path):
    """Each table's rows, and each file's checksum."""
    with ZipFile(path) as archive, TemporaryDirectory() as folder:
        files = {each.filename: each.CRC for each in archive.infolist() if "/" in each.filename}
        with closing(sqlite3.connect(archive.extract("database.sqlite3", folder))) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return files | {
                table: Counter(database.execute(f'SELECT * FROM "{table}"'))
                for (table,) in tables.fetchall()
                if table not in _BOOKKEEPING
            }


def exported_ratings(api, campaign):
    reply = get(api, f"campaigns/{campaign}/ratings.jsonl").raise_for_status()
    return [json.loads(line) for line in reply.content.splitlines()]
