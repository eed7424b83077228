"""Chromium, and one running site that the browser tests share."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.running_site import RunningSite

PATIENCE = 120_000  # Tests wait for conditions, so only a failure takes this long.
PASSWORD = "a long passphrase"
# The shell is the same engine without the browser's own windows, which take most of a test's time.
_CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")


@pytest.fixture(scope="module")
def browser():
    # Per module, because Django's ORM refuses to run while Playwright's event loop is open.
    path = next(filter(None, map(shutil.which, _CHROMIUMS)), None)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        if not path and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("Chromium is not installed.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """It ends with the browser tests, since even idle workers look for work every second."""
    # Torch's threads spin while they wait, which is slow beside another test worker.
    with RunningSite(tmp_path_factory.mktemp("site"), env={"OMP_NUM_THREADS": "1"}) as running:
        running.token = running.run("token", "researcher").strip()
        running.cookies = None
        yield running


@pytest.fixture
def new_page(browser, site):
    """Opens pages as new visitors. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page, site):
    """A page on which the site's first researcher is signed in."""
    page = new_page()
    if site.cookies:
        page.context.add_cookies(site.cookies)
        page.goto("/")
        return page
    page.goto(site.printed_link("setup"))
    page.get_by_label("Username").fill("researcher")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("heading", name="Projects")).to_be_visible()
    site.cookies = page.context.cookies()
    return page
