"""Retakes the manual's pictures: `python docs/screenshots.py`.

It follows the researcher's walk-through in Chromium, on a throwaway site. The raters are
simulated: they score a translation by how much it resembles the reference.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from io import BytesIO
from pathlib import Path
from random import Random

import httpx
from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

DOCS = Path(__file__).resolve().parent
EXAMPLE = DOCS / "example"
SYSTEMS = [EXAMPLE / f"{name}.de" for name in ("t5-small", "flan-t5-base", "flan-t5-small")]
PASSWORD = "a long passphrase"
WIDTH = 1100
MARGIN = 12
TIMEOUT_SECONDS = 120


@contextmanager
def running_site() -> Iterator[str]:
    """Serves an empty site on loopback, and yields the link that sets up its first account."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    # The pictures must never be taken on, or add anything to, a site that is in use.
    own = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "EVALSITE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    with tempfile.TemporaryDirectory() as home:
        log = Path(home) / "serve.log"
        command = [sys.executable, "-m", "evalsite", "serve", "--demo", "--port", str(port)]
        with log.open("w") as output:
            server = subprocess.Popen(
                command, env=env | {"EVALSITE_HOME": home}, stdout=output, stderr=output
            )
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not answers(f"http://127.0.0.1:{port}/healthz"):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"The site did not start:\n{log.read_text()}")
                time.sleep(0.5)
            yield re.findall(r"http://\S+/setup/\S+", log.read_text())[0]
        finally:
            server.terminate()
            server.wait()


def answers(url: str) -> bool:
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


def save_picture(page: Page, name: str, down_to: Locator | None = None) -> None:
    """Saves the page as far as the end of an element. A palette keeps the file small."""
    page.mouse.move(0, 0)
    page.evaluate("window.scrollTo(0, 0)")
    page.wait_for_function("[...document.images].every(i => i.complete || i.loading == 'lazy')")
    picture = Image.open(BytesIO(page.screenshot(full_page=True))).convert("RGB")
    if down_to is not None and (box := down_to.bounding_box()):
        picture = picture.crop((0, 0, WIDTH, round(box["y"] + box["height"]) + MARGIN))
    picture = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(DOCS / "images" / f"{name}.png", optimize=True)


def card(page: Page, text: str) -> Locator:
    return page.locator(".card", has_text=text).first


def create_account_and_project(page: Page, setup_link: str) -> None:
    page.goto(setup_link)
    page.get_by_label("Username").fill("researcher")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.get_by_label("Project name").fill("First steps")
    page.get_by_role("button", name="Create project").click()


def upload_test_set(page: Page) -> None:
    page.get_by_role("link", name="Upload a test set").click()
    page.get_by_label("Name", exact=True).fill("Everyday texts")
    page.get_by_label("Source language").fill("en")
    page.get_by_label("Target language").fill("de")
    page.get_by_label("Source", exact=True).set_input_files(EXAMPLE / "source.en")
    page.get_by_label("References").set_input_files(EXAMPLE / "reference.de")
    page.get_by_label("System outputs").set_input_files(SYSTEMS)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("segments")
    save_picture(page, "upload", page.locator("#preview").get_by_text("Die Ferrisen"))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("columnheader", name="TER")).to_be_visible()
    expect(page.get_by_role("link", name="Scoring")).to_have_count(0)
    save_picture(page, "test-set", card(page, "Translations and scores"))


def start_campaign_form(
    page: Page, test_set_url: str, raters: int, protocol: str = "Direct assessment"
) -> None:
    page.goto(test_set_url)
    page.get_by_role("link", name="New campaign").click()
    page.get_by_role("link", name=protocol).click()
    names = [f"Simulated rater {number + 1}" for number in range(raters)]
    page.get_by_label("Raters", exact=True).fill("\n".join(names))


def launch(page: Page) -> list[str]:
    """Launches the draft that the page shows, and returns the raters' links."""
    page.get_by_role("button", name="Launch").click()
    buttons = page.get_by_role("button", name="Copy link")
    expect(buttons.first).to_be_visible()
    return [button.get_attribute("data-copy") or "" for button in buttons.all()]


def current_item(page: Page) -> str | None:
    page.locator("#work:not([inert]) [data-assignment], #ending:not([hidden])").wait_for()
    return page.locator("#stage").get_attribute("data-assignment")


def type_score(page: Page, random: Random) -> None:
    def lines(path: Path) -> list[str]:
        return path.read_text("utf-8").splitlines()

    shown = page.locator(".candidate .sentence").text_content() or ""
    references = lines(EXAMPLE / "reference.de")
    reference = next(references[lines(f).index(shown)] for f in SYSTEMS if shown in lines(f))
    score = 100 * SequenceMatcher(None, shown, reference).ratio() + random.gauss(0, 5)
    page.keyboard.type(str(min(100, max(0, round(score)))))


def rate_everything(page: Page, link: str, random: Random, picture_of_item: int = 0) -> int:
    """Returns how many items the rater got."""
    page.goto(link)
    number = 0
    while item := current_item(page):
        number += 1
        type_score(page, random)
        if number == picture_of_item:
            save_picture(page, "rater")
        page.keyboard.press("Enter")
        expect(page.locator(f"[data-assignment='{item}']")).to_have_count(0)
    return number


def run_campaign(page: Page, rater_page: Page, test_set_url: str) -> None:
    start_campaign_form(page, test_set_url, raters=2)
    page.get_by_label("Sample size").fill("10")
    page.get_by_text("Who rates what").click()
    page.get_by_label("Raters per screen").fill("2")
    page.get_by_role("button", name="Review the plan").click()
    expect(page.get_by_role("button", name="Launch")).to_be_visible()
    save_picture(page, "plan", card(page, "Raters per screen"))
    links = launch(page)
    save_picture(page, "progress", card(page, "Copy link"))

    random = Random(1)
    rate_everything(rater_page, links[0], random, picture_of_item=6)
    rate_everything(rater_page, links[1], random)

    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("heading", name="Head to head")).to_be_visible()
    page.wait_for_load_state("networkidle")
    save_picture(page, "results", page.locator("#agreement"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = download.value.path().read_text("utf-8-sig").splitlines()
    print(f"The export has {len(rows) - 1} ratings:", *rows[:3], sep="\n")


def run_goal(page: Page, rater_page: Page, test_set_url: str) -> None:
    start_campaign_form(page, test_set_url, raters=1)
    page.locator("summary", has_text="A goal").click()
    page.get_by_label("Find the best system").check()
    page.get_by_label("Budget (ratings)").fill("72")
    page.get_by_role("button", name="Review the plan").click()
    (link,) = launch(page)
    rated = rate_everything(rater_page, link, Random(1))
    page.get_by_role("link", name="Goal", exact=True).click()
    expect(page.locator("main")).to_contain_text(f"{rated} of 72")
    # The tables show what the planner last saw, which lags behind the ratings.
    while page.get_by_role("cell", name="24", exact=True).count() < 5:
        page.wait_for_timeout(1000)
        page.reload()
    save_picture(page, "goal", card(page, "All systems"))


def show_columns(page: Page, rater_page: Page, test_set_url: str) -> None:
    start_campaign_form(page, test_set_url, raters=1, protocol="Error span annotation")
    page.get_by_text("What raters see").click()
    page.get_by_label("Translations per screen").fill("3")
    page.get_by_role("button", name="Review the plan").click()
    (link,) = launch(page)
    rater_page.goto(link)
    while (item := current_item(rater_page)) and not rater_page.get_by_text("Passengers mit").all():
        rater_page.keyboard.type("50\n" * rater_page.locator(".candidate").count())
        expect(rater_page.locator(f"[data-assignment='{item}']")).to_have_count(0)
    words = rater_page.locator(".candidate .word")
    words.get_by_text("Passengers").first.click(modifiers=["Shift"])
    rater_page.keyboard.press("m")
    words.get_by_text("gefordert").first.click()
    save_picture(rater_page, "columns")


def show_evaluation(page: Page) -> None:
    page.get_by_role("link", name="Projects").click()
    page.get_by_role("link", name="Demo").click()
    page.get_by_role("link", name="Three models, two languages").click()
    page.get_by_label("Scores").select_option("chrf")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#scores")).to_contain_text("chrF; higher is better")
    save_picture(page, "evaluation", page.locator("#scores"))


def main() -> None:
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with running_site() as setup_link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, rater_page = (
            browser.new_page(viewport={"width": WIDTH, "height": 720}) for _ in range(2)
        )
        for each in (page, rater_page):
            each.set_default_timeout(TIMEOUT_SECONDS * 1000)
        create_account_and_project(page, setup_link)
        upload_test_set(page)
        test_set_url = page.url
        run_campaign(page, rater_page, test_set_url)
        run_goal(page, rater_page, test_set_url)
        show_columns(page, rater_page, test_set_url)
        show_evaluation(page)


if __name__ == "__main__":
    main()
