"""Fills a site with the code of the release 080d8af, and notes what today's code needs to open it.

    python -m tests.upgrade.fill_080d8af SOURCE_TREE FOLDER

This file runs only under that release. Its imports and routes are that release's, so they stay as
they are when today's modules move. A later release gets a file of its own beside this one.
"""

import csv
import io
import json
import shutil
import sys
from itertools import islice, permutations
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

# The first study is left waiting for its scoring job, and the second for its model's copy.
SCORED_STUDY = """
name = "Scored"
source_lang = "en"
target_lang = "de"

[prepare.pairs]
files = ["{data}/train.en", "{data}/train.de"]
max_ratio = 0

[testset.held-out]
source = "{data}/dev.en"
reference = "{data}/dev.de"

[train.learner]
corpora = ["pairs"]
preset = "tiny"
steps = 2
batch_tokens = 128
validations = 1

[translate.greedy]
model = "learner"
testset = "held-out"
beam = 1

[score.main]
testset = "held-out"
systems = ["greedy"]
metrics = ["wer"]
"""
COPIED_STUDY = """
name = "Copied"
source_lang = "en"
target_lang = "de"

[prepare.known]
existing = "Parallel"

[model.outside]
folder = "{model}"

[train.tuned]
parent = "outside"
corpora = ["known"]
steps = 2
batch_tokens = 128
validations = 1
"""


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


def run_job(job, stop_at=None):
    """With `stop_at`, the worker is shut down at that progress, and hands the job back."""
    released_run = import_string("mtcore.jobs.run.Run")

    class Run(released_run):
        def update(self, **fields):
            if stop_at and fields.get("progress", 0) >= stop_at:
                self.release()
            return super().update(**fields)

    Run(job, Run.claim(job)).execute()
    ended = row("mtcore.Job", pk=job)
    assert ended.state == ("queued" if stop_at else "done"), (ended.title, ended.error)


def run_waiting_jobs():
    while job := jobs(state="queued").first():
        run_job(job.pk)


def run_periodic_tasks():
    for task in settings.PERIODIC:
        import_string(task)()


class Filler:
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

    def lines(self, name):
        return (self.data / name).read_text().splitlines()

    def fill(self):
        self.add_testset()
        self.add_each_protocol()
        self.add_documents()
        self.add_crowd()
        self.add_dropout()
        self.add_goal()
        self.add_draft()
        self.add_imports()
        self.add_models()
        self.add_studies()
        self.add_waiting_jobs()
        return self.notes

    def add_testset(self):
        """Documents of unequal length, and four systems, of which two often agree."""
        rows = [["source", "reference", "document", "domain", "A", "B", "C", "D"]]
        self.pairs = list(zip(self.lines("train.en"), self.lines("train.de"), strict=True))[:24]
        for n, (source, reference) in enumerate(self.pairs):
            words = reference.split()
            good = f"„{reference}“ 🙂"
            twin = good if n % 3 == 0 else " ".join(words[::-1])
            outputs = [good, twin, " ".join(words[:-1]) + " äh", "=" + " ".join(words[:2])]
            document = f"doc-{int(n**0.5)}"
            rows.append([source, reference, document, ("news", "talk")[n % 2], *outputs])
        source = table_file("news.csv", rows)
        testset = self.api.upload("testsets/", name="News", source=source, **LANGUAGES)
        self.testset = testset["id"]
        self.outputs = [each["id"] for each in testset["outputs"] if not each["is_reference"]]
        assert len(self.outputs) == 4
        run_waiting_jobs()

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

    def add_each_protocol(self):
        assessed = self.draft("Assessed", "da", controls=0.25, language="de")
        self.launch_and_rate(assessed, (30, 24, 12))
        first, _, last = self.api.get(f"campaigns/{assessed['id']}/profiles/")
        profile = {"professional": True, "native_language": "de"}
        self.api.send(f"raters/{first['id']}/profile/", profile, "patch")
        self.api.send(f"raters/{last['id']}/exclusion/", {"reason": "Too fast"}, "put")

        paired = self.draft("Paired", "sxs-adequacy", outputs=self.outputs[1:3], controls=0.2)
        self.launch_and_rate(paired, (7, 5, 4))
        fluent = self.draft("Fluent", "sxs-fluency", baseline=self.outputs[0], instructions="Lies!")
        self.launch_and_rate(fluent)
        self.launch_and_rate(self.draft("Criteria", "adequacy-fluency", options={"per_screen": 3}))
        self.launch_and_rate(self.draft("Ranked", "ranking", segments=20), (9, 6, 4))
        self.launch_and_rate(self.draft("Marked", "esa"), (9, 8, 4))
        weights = {"weights": {"Major": 7, "Minor": 1}}
        self.launch_and_rate(self.draft("Typed", "mqm", options=weights), (9, 8, 4))

        edited = self.draft("Edited", "postedit", outputs=self.outputs[:1], segments=20)
        memory = [("en", "de"), *((f"{source} too", target) for source, target in self.pairs)]
        self.api.upload(f"campaigns/{edited['id']}/memory/", file=table_file("memory.csv", memory))
        self.launch_and_rate(edited, (9, 8, 6))

    def add_documents(self):
        whole = {"by_document": True, "scores_document": True, "segments": None}
        campaign = self.draft("Documents", "sxs-adequacy", outputs=self.outputs[1:3], **whole)
        self.launch_and_rate(campaign, (12, 11, 3))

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

    def add_dropout(self):
        """One rater takes over what another held when their link was revoked."""
        plan = {"raters": RATERS[:2], "raters_per_item": 1, "segments": 3}
        campaign = self.draft("Dropout", "sxs-adequacy", **plan)
        leaving, staying = self.launch(campaign)
        self.rate(campaign, leaving, 1)
        left = row("campaigns.Participant", token=leaving.token)
        self.api.submit(f"/raters/{left.pk}/", action="revoke")
        assert left.assignments.filter(pending=True).count() > 1
        free = apps.get_model("campaigns.Assignment").objects.filter(participant=None)
        self.rate(campaign, staying, free.filter(campaign=campaign["id"]).count() + 1)
        assert not left.assignments.filter(pending=True).exists()

    def add_goal(self):
        goal = {"kind": "best", "budget": 90}
        campaign = self.draft("Goal", "da", goal=goal, raters_per_item=1, segments=None)
        self.launch_and_rate(campaign, (14, 10, 7))
        run_periodic_tasks()
        assert not self.api.get(f"campaigns/{campaign['id']}/goal/")["stopped"]
        self.notes["goal"] = campaign["id"]

    def add_draft(self):
        practice = {"source": "Rain.", "texts": ["Regen.", "Schnee."]}
        practice |= {"expected": {"scores": [1, 2]}, "explanation": "Rain is not snow."}
        plan = {"segments": 5, "options": {"per_screen": 3}, "tutorial": [practice]}
        campaign = self.draft("Draft", "ranking", **plan)
        self.notes["draft"] = {"id": campaign["id"], "raters": RATERS, "items": 10, "texts": 3}

    def add_imports(self):
        rows = [["rater", "segment", "system", "score"]]
        for rater in (1, 2):
            for segment in range(1, 9):
                for place, system in enumerate("ABC"):
                    score = 90 - 20 * place - (segment * 7 + rater * 5 * place) % 23
                    rows.append([f"Rater {rater}", segment, system, score])
        for name, more in {"Imported": {"testset": self.testset}, "Bare": LANGUAGES}.items():
            file = table_file("scores.csv", rows)
            self.api.upload("imports/", name=name, protocol="da", file=file, **more)

    def add_corpus(self, name, **sides):
        files = {side: text_file(f"{side}.txt", lines) for side, lines in sides.items()}
        languages = {f"{side}_lang": LANGUAGES[f"{side}_lang"] for side in sides}
        return self.api.upload("corpora/", name=name, max_ratio=0, **files, **languages)

    def train(self, name, **chosen):
        return self.api.send("models/", TINY | {"name": name, "corpora": [self.corpus]} | chosen)

    def add_models(self):
        sides = {"source": self.lines("train.en"), "target": self.lines("train.de")}
        self.corpus = self.add_corpus("Parallel", **sides)["id"]
        # Just over one shard, so that its translation asks for help.
        words = ["the", "red", "fox", "sees", "green", "bird", "cat", "again", "today", "fish"]
        phrases = [" ".join(each) for each in islice(permutations(words, 3), 510)]
        self.monolingual = self.add_corpus("English", source=phrases)["id"]
        source, reference = (text_file(name, self.lines(name)) for name in ("dev.en", "dev.de"))
        files = {"source": source, "reference": reference}
        self.small_testset = self.api.upload("testsets/", name="Small", **files, **LANGUAGES)["id"]
        run_waiting_jobs()
        self.parent = self.train("Ancestor")["id"]
        self.language_model = self.train("Fluency", method="language-model")["id"]
        run_waiting_jobs()
        child = self.train("Child", parent=self.parent, preset=None, testsets=[self.small_testset])
        self.notes["parents"] = {child["id"]: self.parent}
        self.notes["trials"] = [self.api.submit(f"/models/{self.parent}/try/", text="the fox")]
        run_waiting_jobs()
        self.model_folder = self.folder / "model"
        shutil.copytree(row("mtcore.TrainedModel", pk=self.parent).path, self.model_folder)

    def add_studies(self):
        recipes = [
            SCORED_STUDY.format(data=self.data),
            COPIED_STUDY.format(model=self.model_folder),
        ]
        scored = self.api.send("studies/", {"recipe": recipes[0]})
        while not jobs(function__endswith="studies.jobs.score").exists():
            assert self.api.get(f"studies/{scored['id']}/")["state"] == "running"
            run_waiting_jobs()
            run_periodic_tasks()
        copied = self.api.send("studies/", {"recipe": recipes[1]})
        self.notes["recipes"] = {scored["id"]: recipes[0], copied["id"]: recipes[1]}

    def add_waiting_jobs(self):
        send, parent, testset = self.api.send, self.parent, self.small_testset
        halfway = self.train("Halfway", parent=parent, preset=None, steps=6, validations=3)
        run_job(halfway["job"]["id"], stop_at=0.6)
        assert row("mtcore.TrainedModel", pk=halfway["id"]).folder.state.exists()
        self.notes["parents"][halfway["id"]] = parent
        wanted = {"name": "Synthetic", "model": parent}
        synthetic = send(f"corpora/{self.monolingual}/back-translate/", wanted)
        run_job(synthetic["job"]["id"], stop_at=0.4)

        self.add_corpus("German", target=self.lines("mono.de"))
        send("models/pretrained/", {"origin": str(self.model_folder), "name": "Copy"} | LANGUAGES)
        send(f"models/{parent}/translate/", {"testset": testset, "name": "Later", "beam": 1})
        send(f"models/{self.language_model}/perplexity/", {"testset": testset})
        send(f"testsets/{testset}/metrics/", {"metrics": ["cer"]})
        self.notes["trials"].append(self.api.submit(f"/models/{parent}/try/", text="the cat"))
        subset = send(f"corpora/{self.corpus}/subset/", {"name": "Few", "lines": 5})
        send(f"jobs/{subset['job']['id']}/cancel/")

        waiting = {job.function.rpartition(".")[2]: job.pk for job in jobs(state="queued")}
        assert set(waiting) == {
            *("score_testset", "clean_corpus", "derive_corpus", "help_with_shards", "train_model"),
            *("fetch_model", "translate_testset", "measure_perplexity", "try_text"),
            *("score", "copy_model"),
        }, waiting
        self.notes["helper"] = waiting.pop("help_with_shards")
        self.notes["waiting"] = waiting
        self.notes["cancelled"] = subset["job"]["id"]
        self.notes["jobs"] = [job.pk for job in jobs()]
        self.notes["translation"] = {"testset": testset, "system": "Later", "metric": "cer"}


def main():
    tree, folder = map(Path, sys.argv[1:])
    django.setup()
    notes = Filler(tree / "recipes" / "tiny", folder).fill()
    notes["code"] = [sys.modules[name].__file__ for name in ("evalsite", "mtcore", "campaigns")]
    (folder / "notes.json").write_text(json.dumps(notes))


if __name__ == "__main__":
    main()
