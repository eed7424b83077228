"""A site that has moved from SQLite to PostgreSQL and Redis, with workers of its own."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.evalsite.operations.crashes import kill_under_load
from tests.evalsite.operations.simulated_raters import SimulatedRaters, open_campaign
from tests.running_site import RunningSite, kill_outright, wait_for
from tests.servers import Postgres, Redis

ROOT = Path(__file__).resolve().parents[3]


def exports(api, campaign):
    paths = (f"campaigns/{campaign}/{name}" for name in ("ratings.csv", "results/"))
    return [api.get(path).raise_for_status().text for path in paths]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Follows the manual's steps for moving a site."""
    home = tmp_path_factory.mktemp("cluster")
    with_waiting_job = "tests.evalsite.operations.waiting_job"
    env = {"PYTHONPATH": str(ROOT), "DJANGO_SETTINGS_MODULE": with_waiting_job}
    site = RunningSite(home, "--no-workers", env=env)
    with Postgres("fsync=off") as postgres, Redis() as redis:
        with site:
            api = site.api(site.run("token", "researcher").strip())
            campaign, tokens = open_campaign(api, 1000, raters=4, raters_per_item=2)
            with SimulatedRaters(site.port, tokens) as load:
                load.wait_for_more(60)
            on_sqlite = exports(api, campaign)
        site.run("backup", "site.zip")
        url = postgres.new_database()
        settings = f"DATABASE_URL={url}\nEVALSITE_BROKER_URL={redis.url}\n"
        (home / "data" / "settings.env").write_text(settings)
        site.run("restore", "site.zip")
        with site:
            yield SimpleNamespace(**locals())


@pytest.fixture
def start_worker(cluster):
    workers = []
    yield lambda: workers.append(cluster.site.spawn("worker")) or workers[-1]
    for worker in workers:
        if worker.poll() is None:
            kill_outright(worker)


def sql(cluster, statement, *values):
    import psycopg

    with psycopg.connect(cluster.url) as database:
        return database.execute(statement, values).fetchone()[0]


def health(cluster):
    return cluster.site.get("/healthz")


def test_the_move_keeps_ratings_results_and_tokens(cluster):
    assert health(cluster).json()["database"] == {"engine": "postgresql", "ok": True}
    ratings, results = exports(cluster.api, cluster.campaign)
    assert ratings == cluster.on_sqlite[0] and ratings.count("\n") > 60
    assert json.loads(results) == json.loads(cluster.on_sqlite[1])


def test_a_job_outlasts_its_broker_its_worker_and_its_database(cluster, start_worker, tmp_path):
    def attempts():
        return (tmp_path / "attempts").read_text().split()

    def job_has(column):
        return sql(cluster, f"SELECT {column} FROM mtcore_job WHERE id = %s", job)

    (tmp_path / "attempts").touch()
    cluster.redis.kill()
    first = start_worker()
    arguments = ("Wait", "wait", {"folder": str(tmp_path)})
    queue = "__import__('importlib').import_module('mtcore.jobs.queue')"
    job = cluster.site.query(f"{queue}.submit(Project.objects.get(), *{arguments}).pk")
    with SimulatedRaters(cluster.site.port, cluster.tokens) as load:
        load.wait_for_more(20)
    wait_for(lambda: health(cluster).json()["workers"], "the worker")
    assert not load.failures and job_has("state") == "queued"

    cluster.redis.start()
    wait_for(attempts, "the job to start")
    second = start_worker()
    wait_for(lambda: len(health(cluster).json()["workers"]) == 2, "the second worker")
    cluster.site.query(f"[{queue}._wake(Job.objects.get(pk={job})) for _ in range(4)]")

    cluster.postgres.kill()
    assert health(cluster).status_code == cluster.api.get("campaigns/").status_code == 503
    wait_for(lambda: "No heartbeat" in cluster.site.log.read_text(), "the worker to notice")
    cluster.postgres.start()
    assert attempts() == ["1"] and cluster.api.get("campaigns/").status_code == 200

    kill_outright(first)
    sql(cluster, "UPDATE mtcore_job SET heartbeat = now() - interval '1 minute' RETURNING id")
    wait_for(lambda: attempts() == ["1", "2"], "the other worker to take over")

    second.terminate()
    second.wait(60)
    assert (job_has("state"), job_has("crashes")) == ("queued", 1)
    (tmp_path / "finish").touch()
    start_worker()
    wait_for(lambda: job_has("state") == "done", "the job to end")
    assert attempts() == ["1", "2", "3"]
    assert sql(cluster, "SELECT count(*) FROM mtcore_system WHERE name LIKE %s", "made by%") == 1


def test_two_web_processes_killed_with_the_database_lose_no_rating(cluster):
    site = cluster.site
    site.options += ["--processes", "2"]
    outcome = kill_under_load(site, kills=2, database=cluster.postgres)
    assert outcome.acknowledged >= 80
    assert (outcome.lost, outcome.surplus, outcome.miscounted) == (0, 0, 0)
