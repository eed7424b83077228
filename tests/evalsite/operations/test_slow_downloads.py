import pytest

from tests.evalsite.operations.slow_readers import READERS, open_campaign_with_media, slow_readers
from tests.running_site import RunningSite, wait_for


@pytest.fixture
def site(tmp_path):
    with RunningSite(tmp_path, "--no-workers") as site:
        yield site


def test_stalled_downloads_leave_the_server_free_for_ratings(site):
    with site.api(site.run("token", "researcher").strip()) as api:
        token = open_campaign_with_media(api, 2)
    with site.api(token) as api:
        item = api.get("rate/next/").json()
        with slow_readers(site.port, token, item) as statuses:
            saved = api.post(f"rate/{item['assignment']}/", json={"key": "k", "scores": [50]})
        assert saved.status_code == 201
        assert statuses["picture", 200] == statuses["player", 206] == READERS
        assert statuses["whole", 200] == READERS - statuses["whole", 503] == 2
        clip = site.url + item["media"][1]["url"]
        wait_for(lambda: api.get(clip).status_code == 200, "the turns of those who hung up")
