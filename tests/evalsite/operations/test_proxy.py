"""The manual's set-up: HTTPS from nginx, with its configuration file."""

import re
import ssl

import httpx

from tests.evalsite.operations.simulated_raters import open_campaign
from tests.evalsite.operations.slow_readers import open_campaign_with_media
from tests.running_site import RunningSite, wait_for
from tests.servers import Nginx


def test_the_deployment_check_is_clean(tmp_path):
    site = RunningSite(tmp_path, env={"EVALSITE_URL": "https://mt.example.org"})
    assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING")


def test_a_site_behind_nginx(tmp_path):
    site = RunningSite(tmp_path, "--no-workers")
    with Nginx(site.port) as nginx:
        site.env["EVALSITE_URL"] = nginx.url
        trust = ssl.create_default_context(cafile=nginx.certificate)
        browser = httpx.Client(base_url=nginx.url, verify=trust, timeout=120)
        with site:
            for port in (site.port, nginx.plain_port):
                plain = httpx.get(f"http://127.0.0.1:{port}/login/")
                assert plain.headers["Location"].startswith("https://localhost")

            link = re.search(rf"{nginx.url}/setup/(\w+)/", site.log.read_text())
            page = browser.get(link[0])
            assert "max-age" in page.headers["Strict-Transport-Security"]
            form = dict.fromkeys(["password1", "password2"], "a long passphrase")
            form |= {"username": "admin", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            signed_in = browser.post(link[0], data=form, headers={"Origin": nginx.url})
            assert signed_in.status_code == 302
            assert all("Secure" in each for each in signed_in.headers.get_list("Set-Cookie"))

            token = {"Authorization": f"Token {site.run('token', 'admin').strip()}"}
            address = f"{nginx.url}/api/v1/"
            api = httpx.Client(base_url=address, headers=token, verify=trust, timeout=120)
            campaign, _ = open_campaign(api, 3, raters=1)
            rater = api.post(f"campaigns/{campaign}/launch/").json()["raters"][0]
            assert rater["url"].startswith(nginx.url)
            assert browser.get(rater["url"]).status_code == 200
            project = api.get(f"campaigns/{campaign}/").json()["project"]
            people = api.post(f"projects/{project}/people/", json={"people": [{"name": "A"}]})
            personal = people.json()[0]["url"]
            assert browser.get(f"{personal}{campaign}/", follow_redirects=True).status_code == 200

            token = open_campaign_with_media(api, 1)
            assert "Secure" in browser.get(f"/r/{token}/").headers["Set-Cookie"]
            item = api.get("rate/next/", headers={"Authorization": f"Token {token}"}).json()
            part = browser.get(item["media"][1]["url"], headers={"Range": "bytes=8-11"})
            assert (part.status_code, part.content) == (206, b"WAVE")
        assert browser.get(rater["url"], headers={"Referer": rater["url"]}).status_code == 502

        wait_for(lambda: '/r/[secret]" 502' in (nginx.folder / "evalsite.log").read_text(), "nginx")
        logs = "".join(log.read_text() for log in nginx.folder.glob("*.log"))
        assert link[1] not in logs and rater["token"] not in logs + site.log.read_text()
        assert "/p/[secret]" in logs and personal.split("/")[-2] not in logs + site.log.read_text()
