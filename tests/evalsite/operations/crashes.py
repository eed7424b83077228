"""Killing a site under load. The tests do it briefly, and benchmarks/crashes.py at length."""

from collections import Counter
from dataclasses import dataclass
from random import Random

from tests.evalsite.operations.simulated_raters import SimulatedRaters, open_campaign
from tests.running_site import kill_outright


@dataclass
class Outcome:
    acknowledged: int
    lost: int
    surplus: int  # Stored twice, or stored with another score.
    miscounted: int  # The raters' running totals, less the stored ratings.
    retries_of_saved: int


def kill_under_load(site, kills, raters=8, ratings_between=40, database=None):
    """`database` is a PostgreSQL server that dies with the site."""
    random = Random(1)
    api = site.api(site.run("token", "researcher").strip())
    campaign, tokens = open_campaign(api, 2000 + 2 * kills * ratings_between, raters)
    with SimulatedRaters(site.port, tokens) as load:
        for _ in range(kills):
            load.wait_for_more(random.randint(ratings_between // 2, ratings_between))
            if database:
                database.kill()
            kill_outright(site.process)
            if database:
                database.start()
            site.start()
        load.wait_for_more(ratings_between)
    return compare(site, campaign, load)


def compare(site, campaign, load):
    judgements = f"Judgement.objects.filter(assignment__campaign={campaign})"
    rows, totals = site.query(
        f"[list({judgements}.values_list('assignment', 'key', 'answers')),"
        f" sum(rater.done for rater in Participant.objects.filter(campaign={campaign}))]"
    )
    stored = Counter((assignment, key, answers[0]["score"]) for assignment, key, answers in rows)
    acknowledged = Counter(load.acknowledged)
    return Outcome(
        acknowledged.total(),
        (acknowledged - stored).total(),
        (stored - acknowledged).total(),
        totals - stored.total(),
        load.retries_of_saved,
    )
