"""Every kind of upload through a real server, where the work and its answer cross processes."""

import sqlite3
from contextlib import closing

from tests.running_site import RunningSite, wait_for


def count_projects(site):
    """Hidden ones too. `site.query` would start a process each time."""
    with closing(sqlite3.connect(site.home / "data" / "evalsite.sqlite3", timeout=60)) as database:
        return database.execute("SELECT count(*) FROM accounts_project").fetchone()[0]


def test_uploads_and_their_refusals_come_back_from_the_pool(tmp_path):
    def post(path, files, **fields):
        files = {key: (f"{key}.txt", text.encode()) for key, text in files.items()}
        return api.post(path, data=fields, files=files)

    with RunningSite(tmp_path) as site, site.api(site.run("token", "researcher").strip()) as api:
        texts = {"source": "one two\nthree\n", "reference": "eins zwei\ndrei\n"}
        refused = post("testsets/", texts, name="Small")
        assert "Name the source language" in refused.json()["source_lang"][0]
        testset = post("testsets/", texts, name="Small", source_lang="en", target_lang="de").json()
        path = f"testsets/{testset['id']}"

        output = post(f"{path}/outputs/", {"file": "zwei eins\ndrei\n"}, system="A").json()
        assert (output["system"], output["coverage"]) == ("A", 2)
        scores = post(f"{path}/scores/", {"file": "system,segment,own\nA,1,0.5\n"})
        assert scores.json()["metrics"] == {"own": ["A"]}
        aligned = post(f"outputs/{output['id']}/alignments/", {"file": "0-1 1-0\n0-0\n"})
        assert aligned.status_code == 201
        ratings = {"file": "rater,segment,system,score\nr,1,A,50\n"}
        imported = post("imports/", ratings, name="Old", protocol="da", testset=testset["id"])
        assert (imported.json()["ratings"], imported.json()["testset"]) == (1, testset["id"])

        plan = {"name": "Edits", "testset": testset["id"], "outputs": [output["id"]]}
        plan |= {"protocol": "postedit", "raters": ["a", "b", "c"], "raters_per_item": 2}
        path = f"campaigns/{api.post('campaigns/', json=plan).json()['id']}"
        memory = post(f"{path}/memory/", {"file": "source\ttarget\nthree\tdrei\n"})
        assert memory.json() == {"entries": 1, "matches": 1}
        reference = api.post(f"{path}/reference/", json={"name": "Edited"})
        assert "no finished translation" in reference.json()["detail"]

        projects = count_projects(site)
        site.query(
            "HiddenProject.objects.create(project=Project.objects.create(), writer='dead').pk"
        )
        wait_for(lambda: count_projects(site) == projects, "the worker to tidy up")
