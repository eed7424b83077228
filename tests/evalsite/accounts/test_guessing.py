import logging

import pytest
from django.core.cache import caches
from django.db import OperationalError

from campaigns.collecting.raters import revoke
from evalsite.accounts.guessing import MOST_GUESSES
from evalsite.accounts.models import new_secret
from tests.builders import ApiClient, make_campaign, make_testset


@pytest.fixture
def rater(project):
    caches["guesses"].clear()
    yield make_campaign(make_testset(project)).participants.first()
    caches["guesses"].clear()


def ask(token, **request):
    return ApiClient(token).get("/api/v1/rate/next/", **request).status_code


@pytest.mark.parametrize("path", ["/r/{}/", "/join/{}/", "/setup/{}/", "/reset/MQ/{}/"])
def test_guessing_is_turned_away_while_raters_at_that_address_go_on(rater, client, path, caplog):
    tries = [client.get(path.format(new_secret())).status_code for _ in range(MOST_GUESSES + 1)]
    assert tries == [404] * MOST_GUESSES + [429]
    assert (ask(new_secret()), ask(new_secret(), REMOTE_ADDR="192.0.2.7")) == (429, 401)
    assert client.get(rater.get_absolute_url()).status_code == ask(rater.token) == 200
    assert caplog.text.count("Guessing of links or tokens from 127.0.0.1") == 1


def test_a_revoked_raters_retries_are_not_guesses(rater):
    revoke(rater)
    assert {ask(rater.token) for _ in range(MOST_GUESSES + 5)} == {401}


@pytest.mark.parametrize("proxies", [0, 1])
def test_a_forged_forwarding_header_does_not_escape_the_limit(rater, settings, proxies):
    settings.PROXIES = proxies
    for n in range(MOST_GUESSES + 1):
        status = ask(new_secret(), HTTP_X_FORWARDED_FOR=f"198.51.100.{n}, 192.0.2.7")
    assert status == 429
    assert ask(new_secret(), HTTP_X_FORWARDED_FOR="192.0.2.8") == (401 if proxies else 429)


@pytest.mark.parametrize("failure", [RuntimeError, OperationalError])
def test_the_log_of_a_failure_holds_no_secret(rater, client, caplog, monkeypatch, failure):
    def fail(*arguments, **options):
        raise failure(f"{rater.token} at redis://:hunter2@broker/0")

    monkeypatch.setattr("campaigns.web.rating.views.render_for_rater", fail)
    client.raise_request_exception = False
    assert client.get(rater.get_absolute_url()).status_code >= 500
    console = next(each for each in logging.getLogger().handlers if each.name == "console")
    log = "\n".join(map(console.format, caplog.records))
    assert "/r/[secret]/" in log and rater.token not in log and "hunter2" not in log
