"""Fills a site with the code of the release 60e835f, mostly with what that release added.

    python -m tests.upgrade.fill_60e835f SOURCE_TREE FOLDER

This file runs only under that release, whose imports and routes it keeps.
"""

from django.utils.module_loading import import_string

from tests.upgrade.filling import (
    LANGUAGES,
    RATERS,
    BaseFiller,
    jobs,
    main,
    row,
    run_periodic_tasks,
    table_file,
    text_file,
)
from tests.upgrade.simulated_answers import answer_to

# It is left waiting for the job that saves its output.
STUDY = """
name = "Uploaded"
source_lang = "en"
target_lang = "de"

[testset.small]
existing = "Small"

[output.outside]
testset = "small"
file = "{data}/dev.de"

[score.main]
testset = "small"
systems = ["outside"]
metrics = ["wer"]
"""


class Filler(BaseFiller):
    def fill(self):
        self.add_testset()
        self.add_people()
        self.add_shares()
        self.add_stretches()
        self.add_reuse()
        self.add_evaluation()
        self.add_goal()
        self.add_goal_for_a_pair()
        self.add_crowd()
        self.add_draft(dealing="shares", segments=None, selection=[1, 3, 5, 7, 9])
        self.add_models()
        self.add_study()
        self.add_waiting_jobs()
        return self.notes

    def run_job(self, job):
        attempt = import_string("mtcore.jobs.attempt.Attempt")
        attempt(job, attempt.claim(job)).execute()
        ended = row("mtcore.Job", pk=job)
        assert ended.state == "done", (ended.title, ended.error)

    def add_testset(self):
        """v2 changes every other text of v1. Some segments have a note and a media file."""
        rows = [["source", "reference", "document", "domain", "note", "video", "v1", "v2", "C"]]
        pairs = list(zip(self.lines("train.en"), self.lines("train.de"), strict=True))[:30]
        for n, (source, reference) in enumerate(pairs):
            words = reference.split()
            old = " ".join(words[:-1]) + " äh"
            outputs = [old, old if n % 2 else f"„{reference}“ 🙂", " ".join(words[:2]) + " oder so"]
            extras = ["", ""] if n % 3 else [f"=Förmlich,\nbitte {n}", f"clips/szene {n}.mp4"]
            place = [f"doc-{int(n**0.5)}", ("news", "talk")[n > 8]]
            rows.append([source, reference, *place, *extras, *outputs])
        source = table_file("news.csv", rows)
        testset = self.api.upload("testsets/", name="News", source=source, **LANGUAGES)
        self.testset, self.project = testset["id"], testset["project"]
        self.outputs = [each["id"] for each in testset["outputs"] if not each["is_reference"]]
        assert len(self.outputs) == 3
        self.api.send(f"outputs/{self.outputs[2]}/", {"system": "Renamed"}, "patch")
        self.run_waiting_jobs()

        # A later release may compute a metric of this name itself.
        scores = [("system", "segment", "COMET")]
        for place, system in enumerate(("v1", "v2", "Renamed")):
            scores += [(system, n, (n * 7 + place * 11) % 30 / 40) for n in range(1, 31)]
        route = f"testsets/{self.testset}/"
        self.api.upload(f"{route}scores/", file=table_file("scores.csv", scores))
        self.notes["records"] += [route, f"{route}comparison/?metric=COMET"]
        self.notes["exports"].append(f"{route}texts.jsonl")

    def add_people(self):
        people = [{"name": name, "languages": ["en", "de"]} for name in RATERS]
        people[0] |= {"professional": True, "native_language": "de"}
        route = f"projects/{self.project}/"
        people = self.api.send(f"{route}people/", {"people": people})
        self.people = {"people": [person["id"] for person in people], "raters": []}
        self.api.send(f"people/{people[2]['id']}/", {"bilingual": True}, "patch")
        self.notes["records"].append(f"{route}people/")
        self.notes["exports"] += [f"{route}workload.csv", f"{route}workload-totals.csv"]
        self.notes["pages"] += [each["url"].removeprefix("http://localhost") for each in people]

    def note_progress(self, campaign):
        route = f"campaigns/{campaign['id']}/"
        self.notes["records"] += [f"{route}progress/", f"{route}raters/"]

    def add_shares(self):
        """A dropout's rest is moved, flagged screens are dealt again, and two devices disagree."""
        plan = self.people | {"dealing": "shares", "outputs": self.outputs[:2], "segments": None}
        self.shared = self.draft("Shares", "esa", **plan)
        route = f"campaigns/{self.shared['id']}/"
        staying, _, _ = self.launch_and_rate(self.shared, (12, 10, 4))
        first, second, leaving = (each["id"] for each in self.api.get(f"{route}raters/"))
        assert self.api.send(f"raters/{leaving}/move/", {"to": [first, second]})["screens"]
        self.api.send(f"raters/{leaving}/link/", method="delete")

        item = staying.get("rate/next/")
        answer = answer_to(item, "esa", "with-flag") | {"flagged": True}
        staying.send(f"rate/{item['assignment']}/", answer)
        assert self.api.send(f"{route}deal-flagged/")["screens"]
        item = staying.get("rate/answered/3/")
        stale = answer_to(item, "esa", "stale") | {"based_on": 0}
        sent = staying.client.post(f"/api/v1/rate/{item['assignment']}/", stale, "application/json")
        assert sent.status_code == 409
        self.note_progress(self.shared)

    def add_stretches(self):
        """Documents in stretches, of which the last system comes after the launch."""
        plan = {"dealing": "shares", "by_document": True, "stretch": 3, "balance_domains": True}
        campaign = self.draft("Stretches", "mqm", outputs=self.outputs[:2], **plan)
        raters = self.launch_and_rate(campaign)
        self.api.send(f"campaigns/{campaign['id']}/outputs/", {"output": self.outputs[2]})
        run_periodic_tasks()
        while item := raters[2].get("rate/next/"):
            answer = answer_to(item, "mqm", f"added-{item['assignment']}")
            raters[2].send(f"rate/{item['assignment']}/", answer)
        self.note_progress(campaign)

    def add_reuse(self):
        plan = self.people | {"reuse": [self.shared["id"]], "raters_per_item": 1, "segments": None}
        self.reusing = self.draft("Second week", "esa", **plan)
        self.launch_and_rate(self.reusing)
        self.note_progress(self.reusing)

    def add_evaluation(self):
        about = {"name": "Weekly", "testsets": [self.testset], "baseline": "v1"}
        route = f"evaluations/{self.api.send('evaluations/', about)['id']}/"
        chosen = {"versions": [["v1", "v2"]], "campaigns": {self.testset: self.reusing["id"]}}
        self.api.send(route, chosen, "patch")
        self.notes["records"] += ["evaluations/", route, f"{route}?metric=chrf"]
        self.notes["pages"].append(f"/{route}")

    def add_goal_for_a_pair(self):
        """It skips the segments on which the two versions agree."""
        plan = {"outputs": self.outputs[:2], "raters_per_item": 1, "segments": None}
        campaign = self.draft("Pair", "mqm", goal={"kind": "pair", "budget": 24}, **plan)
        self.launch_and_rate(campaign, (3, 3, 3))
        run_periodic_tasks()
        self.notes["records"].append(f"campaigns/{campaign['id']}/goal/")

    def add_models(self):
        sides = {"source": self.lines("train.en"), "target": self.lines("train.de")}
        self.corpus = self.add_corpus("Parallel", **sides)["id"]
        self.run_waiting_jobs()
        self.parent = self.train("Ancestor")["id"]
        self.run_waiting_jobs()
        child = self.train("Child", parent=self.parent, preset=None)
        self.notes["parents"] = {child["id"]: self.parent}
        self.run_waiting_jobs()

    def add_study(self):
        source, reference = (text_file(name, self.lines(name)) for name in ("dev.en", "dev.de"))
        files = {"source": source, "reference": reference}
        self.small_testset = self.api.upload("testsets/", name="Small", **files, **LANGUAGES)["id"]
        recipe = STUDY.format(data=self.data)
        study = self.api.send("studies/", {"recipe": recipe})
        run_periodic_tasks()
        self.notes["recipes"] = {study["id"]: recipe}

    def add_waiting_jobs(self):
        send, testset = self.api.send, self.small_testset
        send(f"models/{self.parent}/translate/", {"testset": testset, "name": "Later", "beam": 1})
        subset = send(f"corpora/{self.corpus}/subset/", {"name": "Few", "lines": 5})
        send(f"jobs/{subset['job']['id']}/cancel/")
        waiting = {job.kind: job.pk for job in jobs(state="queued")}
        assert set(waiting) == {"find-overlaps", "study-output", "translate"}, waiting
        self.notes |= {"waiting": waiting, "helpers": [], "cancelled": subset["job"]["id"]}
        self.notes["jobs"] = [job.pk for job in jobs()]
        self.notes["translation"] = {"testset": testset, "system": "Later", "metric": "chrf"}


if __name__ == "__main__":
    main(Filler)
