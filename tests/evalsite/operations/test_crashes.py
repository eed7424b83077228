from tests.evalsite.operations.crashes import kill_under_load
from tests.running_site import RunningSite


def test_a_killed_site_restarts_with_each_acknowledged_rating_once(tmp_path):
    with RunningSite(tmp_path, "--no-workers") as site:
        outcome = kill_under_load(site, kills=2)
    assert outcome.acknowledged >= 80
    assert (outcome.lost, outcome.surplus, outcome.miscounted) == (0, 0, 0)
