"""Pages that poll keep their place, and outlast a sign-out and a server that is away."""

from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.fixtures import PASSWORD
from tests.browser.steps import assert_accessible, launch_by_api

POLL = 5000  # Milliseconds, on a clock that the tests wind forward.


@pytest.fixture
def campaign(page, site):
    """Returns its address, and a function that adds a rating."""
    names = [f"A rater with a long name {n}" for n in range(12)]
    lines = [f"Sentence {n}" for n in range(12)]
    pk, (link, *_) = launch_by_api(site, lines, {"system": lines}, raters=names)

    def rate():
        with site.api(link.rstrip("/").split("/")[-1]) as api:
            item = api.get("rate/next/").json()["assignment"]
            api.post(f"rate/{item}/", json={"key": "key", "scores": [50]}).raise_for_status()

    return f"/campaigns/{pk}/", rate


def open_page(page, address):
    page.clock.install()
    page.goto(address)


def poll_until(page, text):
    """One poll may be under way with older news, so the clock is wound until they arrive."""
    for _ in range(600):
        page.clock.run_for(POLL)
        expect(page.locator(".htmx-request")).to_have_count(0)
        if page.get_by_text(text).first.is_visible():
            return
    raise AssertionError(f"The page never said: {text}")


def sign_in(page):
    page.get_by_label("Username").fill("researcher")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_progress_keeps_its_place_and_outlasts_the_servers_absence(page, campaign):
    address, rate = campaign
    page.set_viewport_size({"width": 390, "height": 500})
    open_page(page, address)
    button = page.get_by_role("button", name="Copy link").nth(8)
    page.keyboard.press("Tab")  # So that the focus is a keyboard's.
    button.focus()
    place = "[scrollY, document.querySelector('.scroll').scrollLeft]"
    before = page.evaluate(place)
    assert all(before)

    rate()
    poll_until(page, "1 of 12 ratings")
    page.route(f"**{address}*", lambda route: route.abort())
    poll_until(page, "The server did not answer")
    expect(page.locator("#request-failed")).to_be_in_viewport()
    page.unroute(f"**{address}*")
    rate()
    poll_until(page, "2 of 12 ratings")
    expect(page.locator("#request-failed")).to_be_hidden()
    expect(button).to_be_focused()
    assert page.evaluate(place) == before


def test_a_page_pauses_at_a_sign_out_and_goes_on_after_a_sign_in(new_page, campaign):
    address, rate = campaign
    page = new_page()
    open_page(page, address)
    sign_in(page)
    page.locator("[name=raters]").fill("Typed before")
    other_tab = page.context.new_page()
    other_tab.goto("/")
    other_tab.get_by_role("button", name="Sign out").click()
    expect(other_tab.get_by_label("Password")).to_be_visible()
    poll_until(page, "You are signed out")
    expect(page.get_by_label("Password")).to_have_count(0)
    expect(page.get_by_role("link", name="sign in again")).to_have_attribute(
        "href", f"/login/?next={address}"
    )
    assert_accessible(page)
    page.evaluate("window.sent = 0; addEventListener('htmx:beforeSend', () => window.sent++)")
    page.clock.run_for(2 * POLL)
    assert page.evaluate("window.sent") == 0

    sign_in(other_tab)
    rate()
    page.clock.run_for(POLL)
    expect(page.get_by_text("1 of 12 ratings")).to_be_visible()
    expect(page.locator("#signed-out")).to_be_hidden()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("rowheader", name="Typed before")).to_be_visible()


def job_page(number):
    """Like a job's page, in which a notice and a card appear, the log grows and the job ends."""
    polling = 'hx-get="/news" hx-trigger="every 5s" hx-swap="outerHTML"' if number < 4 else ""
    log = "\n".join(f"Line {n}" for n in range(100 + 10 * number))
    return f"""<div {polling}>
      {'<p class="notice">New</p>' * (number % 2)}
      <form action="/{"cancel" if polling else "retry"}"><button>Act</button></form>
      {'<section class="card"><h2>Curves</h2></section>' * (number > 1)}
      <details><summary>{number} settings</summary>Inside</details>
      <section class="card"><h2>Log</h2><pre tabindex="0">{log}</pre></section>
      <p>Answer {number}.</p>
    </div>"""


def test_a_log_and_a_fold_keep_their_state_while_the_page_around_them_changes(page):
    numbers = count(1)
    page.route("**/news", lambda route: route.fulfill(body=job_page(next(numbers))))
    open_page(page, "/")
    insert = "html => { const main = document.querySelector('main'); main.innerHTML = html; "
    page.evaluate(insert + "htmx.process(main); }", job_page(0))
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    page.get_by_text("settings").click()
    log = page.locator("pre")
    log.evaluate("log => log.scrollTop = 200")
    poll_until(page, "Curves")
    assert log.evaluate("log => log.scrollTop") == 200

    log.evaluate("log => log.scrollTop = log.scrollHeight")
    page.get_by_role("button", name="Act").focus()
    poll_until(page, "Answer 4.")
    assert log.evaluate("log => log.scrollHeight - log.scrollTop - log.clientHeight") < 2
    expect(page.get_by_text("Inside")).to_be_visible()
    expect(page.get_by_role("button", name="Act")).not_to_be_focused()  # It is another action now.
    page.clock.run_for(3 * POLL)
    expect(page.locator(".htmx-request")).to_have_count(0)
    assert next(numbers) == 5


def test_a_page_that_the_server_asks_to_reload_changes_in_place(page):
    page.route("**/news", lambda route: route.fulfill(status=204, headers={"HX-Refresh": "true"}))
    open_page(page, "/")
    page.get_by_label("Project name").fill("Typed before")
    notice = '<p hx-get="/news" hx-trigger="every 5s" hx-swap="outerHTML">Scoring</p>'
    insert = "(main, html) => { main.insertAdjacentHTML('afterbegin', html); htmx.process(main); }"
    page.locator("main").evaluate(insert, notice)
    page.clock.run_for(POLL)
    expect(page.get_by_text("Scoring")).to_have_count(0)
    expect(page.get_by_label("Project name")).to_have_value("Typed before")
    expect(page.get_by_label("Project name")).to_be_focused()


def test_the_list_of_jobs_shows_new_ones_by_itself(page, site):
    with site.api(site.token) as api:
        fields = {"name": "Polled", "source_lang": "de", "target_lang": "en"}
        made = api.post("testsets/", data=fields, files={"source": b"a"}).json()
        open_page(page, f"/projects/{made['project']}/jobs/")
        for name in ("human", "machine"):
            fields = {"system": name, "is_reference": name == "human"}
            path = f"testsets/{made['id']}/outputs/"
            api.post(path, data=fields, files={"file": b"b"}).raise_for_status()
    poll_until(page, "Score Polled")
