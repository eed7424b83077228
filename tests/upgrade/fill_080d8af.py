"""Fills a site with the code of the release 080d8af, and notes what today's code needs to open it.

    python -m tests.upgrade.fill_080d8af SOURCE_TREE FOLDER

This file runs only under that release. Its imports and routes are that release's, so they stay as
they are when today's modules move. A later release gets a file of its own beside this one.
"""

import shutil
from itertools import islice, permutations

from django.apps import apps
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


class Filler(BaseFiller):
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

    def run_job(self, job, stop_at=None):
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
        self.run_waiting_jobs()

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
        self.run_waiting_jobs()
        self.parent = self.train("Ancestor")["id"]
        self.language_model = self.train("Fluency", method="language-model")["id"]
        self.run_waiting_jobs()
        child = self.train("Child", parent=self.parent, preset=None, testsets=[self.small_testset])
        self.notes["parents"] = {child["id"]: self.parent}
        self.notes["pages"].append(self.api.submit(f"/models/{self.parent}/try/", text="the fox"))
        self.run_waiting_jobs()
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
            self.run_waiting_jobs()
            run_periodic_tasks()
        copied = self.api.send("studies/", {"recipe": recipes[1]})
        self.notes["recipes"] = {scored["id"]: recipes[0], copied["id"]: recipes[1]}

    def add_waiting_jobs(self):
        send, parent, testset = self.api.send, self.parent, self.small_testset
        halfway = self.train("Halfway", parent=parent, preset=None, steps=6, validations=3)
        self.run_job(halfway["job"]["id"], stop_at=0.6)
        assert row("mtcore.TrainedModel", pk=halfway["id"]).folder.state.exists()
        self.notes["parents"][halfway["id"]] = parent
        wanted = {"name": "Synthetic", "model": parent}
        synthetic = send(f"corpora/{self.monolingual}/back-translate/", wanted)
        self.run_job(synthetic["job"]["id"], stop_at=0.4)

        self.add_corpus("German", target=self.lines("mono.de"))
        send("models/pretrained/", {"origin": str(self.model_folder), "name": "Copy"} | LANGUAGES)
        send(f"models/{parent}/translate/", {"testset": testset, "name": "Later", "beam": 1})
        send(f"models/{self.language_model}/perplexity/", {"testset": testset})
        send(f"testsets/{testset}/metrics/", {"metrics": ["cer"]})
        self.notes["pages"].append(self.api.submit(f"/models/{parent}/try/", text="the cat"))
        subset = send(f"corpora/{self.corpus}/subset/", {"name": "Few", "lines": 5})
        send(f"jobs/{subset['job']['id']}/cancel/")

        waiting = {job.function.rpartition(".")[2]: job.pk for job in jobs(state="queued")}
        assert set(waiting) == {
            *("score_testset", "clean_corpus", "derive_corpus", "help_with_shards", "train_model"),
            *("fetch_model", "translate_testset", "measure_perplexity", "try_text"),
            *("score", "copy_model"),
        }, waiting
        self.notes["helpers"] = [waiting.pop("help_with_shards")]
        self.notes["waiting"] = waiting
        self.notes["cancelled"] = subset["job"]["id"]
        self.notes["jobs"] = [job.pk for job in jobs()]
        self.notes["translation"] = {"testset": testset, "system": "Later", "metric": "cer"}


if __name__ == "__main__":
    main(Filler)
