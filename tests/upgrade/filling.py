"""What the releases' fillers share. It runs only under a release, and uses routes that all have."""

import csv
import io
import json
import sys
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils.module_loading import import_string

from tests.upgrade.simulated_answers import answer_to

USER, PASSWORD = "researcher", "a long passphrase"
LANGUAGES = {"source_lang": "en", "target_lang": "de"}
TINY = {"preset": "tiny", "steps": 2, "batch_tokens": 128, "validations": 1}
RATERS = ["Rater 1", "Rater 2", "Prüferin 3"]


class Caller:
    """Sends requests to the site within this process, and insists that they succeed."""

    def __init__(self, token):
        self.token = token
        self.client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})

    def get(self, route):
        return self._reply(self.client.get(f"/api/v1/{route}"))

    def send(self, route, body=None, method="post"):
        send = getattr(self.client, method)
        return self._reply(send(f"/api/v1/{route}", body or {}, "application/json"))

    def upload(self, route, **fields):
        return self._reply(self.client.post(f"/api/v1/{route}", fields))

    def submit(self, page, **fields):
        """Sends a page's form, and returns the address that it leads to."""
        reply = self.client.post(page, fields)
        assert reply.status_code == 302, (page, reply.content)
        return reply.url

    def _reply(self, reply):
        assert reply.status_code < 300, (reply.request["PATH_INFO"], reply.content)
        return reply.json() if reply.content else None


def text_file(name, lines):
    return SimpleUploadedFile(name, "".join(f"{line}\n" for line in lines).encode())


def table_file(name, rows):
    csv.writer(table := io.StringIO()).writerows(rows)
    return SimpleUploadedFile(name, table.getvalue().encode())


def row(model, **conditions):
    return apps.get_model(model).objects.get(**conditions)


def jobs(**conditions):
    return apps.get_model("mtcore.Job").objects.filter(**conditions).order_by("pk")


def run_periodic_tasks():
    for task in settings.PERIODIC:
        import_string(task)()


class BaseFiller:
    """A release's own filler adds `fill` and `run_job`, and sets `testset` and `outputs`."""

    def __init__(self, data, folder):
        self.data, self.folder = data, folder
        call_command("token", USER, stdout=(printed := io.StringIO()))
        self.api = Caller(printed.getvalue().strip())
        user = row("accounts.User", username=USER)
        user.is_superuser = True  # Only an administrator may name paths.
        user.set_password(PASSWORD)
        user.save()
        self.api.client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.notes = {"user": USER, "password": PASSWORD, "token": self.api.token, "raters": []}
        # Further routes to be read: of the API's JSON, of its files, and of pages.
        self.notes |= {"records": [], "exports": [], "pages": []}

    def lines(self, name):
        return (self.data / name).read_text().splitlines()

    def run_waiting_jobs(self):
        while job := jobs(state="queued").first():
            self.run_job(job.pk)

    def draft(self, name, protocol, **chosen):
        plan = {"testset": self.testset, "outputs": self.outputs, "raters": RATERS}
        plan |= {"name": name, "protocol": protocol, "raters_per_item": 2, "segments": 12}
        return self.api.send("campaigns/", plan | chosen)

    def launch(self, campaign):
        links = self.api.send(f"campaigns/{campaign['id']}/launch/")
        return [self.note_rater(campaign, each["name"], each["token"]) for each in links["raters"]]

    def note_rater(self, campaign, name, token):
        note = {"campaign": campaign["id"], "protocol": campaign["protocol"], "name": name}
        self.notes["raters"].append(note | {"token": token})
        return Caller(token)

    def rate(self, campaign, rater, count):
        """The second item is flagged and the first revised. One more is held, unanswered."""
        item, protocol = rater.get("rate/next/"), campaign["protocol"]
        for number in range(1, count + 1):
            answer = answer_to(item, protocol, f"first-{item['assignment']}")
            if number == 2:
                answer = {"key": answer["key"], "flagged": True, "comment": '=Kaputt,\n"leer"'}
            item = rater.send(f"rate/{item['assignment']}/", answer)["next"]
            assert item, f"{campaign['name']} is meant to be left part-rated."
        first = rater.get("rate/answered/1/")
        revised = answer_to(first, protocol, f"revised-{first['assignment']}")
        rater.send(f"rate/{first['assignment']}/", revised | {"comment": "On second thoughts"})

    def launch_and_rate(self, campaign, counts=(6, 5, 4)):
        raters = self.launch(campaign)
        for rater, count in zip(raters, counts, strict=True):
            self.rate(campaign, rater, count)
        return raters

    def add_crowd(self):
        practice = {"source": "The dog barks.", "texts": ["Der Hund miaut."]}
        practice |= {"expected": {"scores": [20]}, "explanation": "This dog mews."}
        crowd = {"crowd_size": 4, "raters": [], "tutorial": [practice], "tutorial_required": True}
        campaign = self.draft("Crowd", "da", **crowd)
        link = self.api.send(f"campaigns/{campaign['id']}/launch/")["crowd_url"]
        door = link.removeprefix("http://localhost")
        workers = []
        for name in ("worker-1", "worker-2", "worker-3"):
            token = self.api.submit(door, worker=name).split("/")[-2]
            workers.append(self.note_rater(campaign, name, token))
        finished, busy, practising = workers
        for worker in workers:
            worker.send("rate/tutorial/1/", {"scores": [95]})
        for worker in (finished, busy):
            worker.send("rate/tutorial/1/", practice["expected"])
        self.rate(campaign, busy, 4)
        while item := finished.get("rate/next/"):
            answer = answer_to(item, "da", f"first-{item['assignment']}")
            finished.send(f"rate/{item['assignment']}/", answer)
        assert finished.get("rate/code/")["code"]
        self.notes["crowd"] = {"door": door, "worker": "worker-3", "token": practising.token}

    def add_goal(self):
        goal = {"kind": "best", "budget": 90}
        campaign = self.draft("Goal", "da", goal=goal, raters_per_item=1, segments=None)
        self.launch_and_rate(campaign, (14, 10, 7))
        run_periodic_tasks()
        assert not self.api.get(f"campaigns/{campaign['id']}/goal/")["stopped"]
        self.notes["goal"] = campaign["id"]

    def add_draft(self, **chosen):
        practice = {"source": "Rain.", "texts": ["Regen.", "Schnee."]}
        practice |= {"expected": {"scores": [1, 2]}, "explanation": "Rain is not snow."}
        plan = {"segments": 5, "options": {"per_screen": 3}, "tutorial": [practice]}
        campaign = self.draft("Draft", "ranking", **plan | chosen)
        self.notes["draft"] = {"id": campaign["id"], "raters": RATERS, "items": 10, "texts": 3}

    def add_corpus(self, name, **sides):
        files = {side: text_file(f"{side}.txt", lines) for side, lines in sides.items()}
        languages = {f"{side}_lang": LANGUAGES[f"{side}_lang"] for side in sides}
        return self.api.upload("corpora/", name=name, max_ratio=0, **files, **languages)

    def train(self, name, **chosen):
        return self.api.send("models/", TINY | {"name": name, "corpora": [self.corpus]} | chosen)


def main(filler):
    tree, folder = map(Path, sys.argv[1:])
    django.setup()
    notes = filler(tree / "recipes" / "tiny", folder).fill()
    notes["code"] = [sys.modules[name].__file__ for name in ("evalsite", "mtcore", "campaigns")]
    (folder / "notes.json").write_text(json.dumps(notes))
