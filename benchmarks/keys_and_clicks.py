"""Makes WMT24's marks and scores on our screen and on Pearmut's, and counts the keys and clicks.

python -m benchmarks.keys_and_clicks WMT24_FOLDER PEARMUT_ENVIRONMENT [--documents 5]

The environment is one with Python 3.12 and pearmut==1.1.6. Both tools run on loopback, the page
counts the presses, and what each tool has stored must equal the ratings.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.wmt24_documents import Document, Mark, Rated, rated_documents
from tests.browser import steps
from tests.running_site import RunningSite, free_port, wait_for

WINDOW = {"width": 1920, "height": 1080}
COUNTER = """window.presses = {};
for (const type of ["mousedown", "keydown"]) {
  presses[type] = 0;
  addEventListener(type, ({ isTrusted }) => (presses[type] += isTrusted), true);
}"""
# A point inside the start or the end of a stretch of a text, which is first brought into view.
# Without an inset it is the middle of the element there, which in Pearmut is one character.
POINT = """(text, [from, to, atEnd, inset]) => {
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let done = 0; walker.nextNode(); done += walker.currentNode.length) {
    const { length } = walker.currentNode;
    if (from >= done && from < done + length) range.setStart(walker.currentNode, from - done);
    if (to > done && to <= done + length) range.setEnd(walker.currentNode, to - done);
  }
  const { top, bottom } = range.getBoundingClientRect();
  if (top < 150 || bottom > innerHeight - 250) scrollBy(0, top - 200);
  const box = [...range.getClientRects()].filter(({ width }) => width).at(atEnd ? -1 : 0);
  inset ??= box.width / 2;
  return [atEnd ? box.right - inset : box.left + inset, (box.top + box.bottom) / 2];
}"""
WORDS = """([text, language]) =>
  [...new Intl.Segmenter(language, { granularity: "word" }).segment(text)]
    .filter(({ segment }) => segment.trim())
    .map(({ index, segment }) => [index, index + segment.length])"""
COLUMNS = """() => [...document.querySelectorAll(".candidate .sentence")].map((open, column) => {
  const rows = [...document.querySelectorAll(".closed")];
  const closed = rows.map((row) => row.querySelectorAll(".target")[column]);
  return [open, ...closed].map(({ textContent }) => textContent);
})"""

Stored = list[dict[str, tuple[int, list[Mark]]]]


def check(stored: Stored, document: Document) -> None:
    for number, (found, row) in enumerate(zip(stored, document.rows, strict=True), 1):
        for system, rated in row.items():
            wanted = (rated.score, rated.marks)
            assert found[system] == wanted, (document.name, number, system, found[system], wanted)


def in_whole_words(marks: list[Mark], words: list[list[int]]) -> list[Mark]:
    """Both tools can make such marks. Pearmut refuses one that overlaps another."""
    kept: list[Mark] = []
    for start, end, severity in marks:
        touched = [(a, b) for a, b in words if start is not None and a < end and start < b]
        if touched:
            start, end = touched[0][0], touched[-1][1]
            if not any(a is not None and a < end and start < b for a, b, _ in kept):
                kept.append(Mark(start, end, severity))
        elif start is None and all(mark.start is not None for mark in kept):
            kept.append(Mark(None, None, severity))
    return sorted(kept, key=str)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def click_on_slider(page: Page, slider, score: int, thumb: int) -> None:
    """One press. If it lands beside the score, it is dragged there before it is let go."""
    slider.evaluate("node => node.scrollIntoView({ block: 'center' })")
    box = slider.bounding_box()
    x, y = box["x"] + thumb / 2 + (box["width"] - thumb) * score / 100, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for _ in range(40):
        if (value := int(slider.input_value())) == score:
            break
        x += 1 if value < score else -1
        page.mouse.move(x, y)
    page.mouse.up()


def mark_here(page: Page, card, mark: Mark) -> None:
    if mark.start is None:
        for _ in range(2 if mark.severity == "major" else 1):
            card.get_by_role("button", name="Missing O").click()
        return
    text = card.locator(".sentence")
    page.mouse.move(*text.evaluate(POINT, [mark.start, mark.end, False, 1]))
    page.mouse.down()
    page.mouse.move(*text.evaluate(POINT, [mark.start, mark.end, True, 1]), steps=2)
    page.mouse.up()
    if mark.severity == "major":
        page.keyboard.press("m")


def rate_here(page: Page, site: RunningSite, document: Document) -> tuple[Counter[str], Stored]:
    systems = list(document.rows[0])
    outputs = {system: [row[system].text for row in document.rows] for system in systems}
    plan = {"by_document": True, "options": {"per_screen": len(systems)}}
    names, languages = ["d1"] * len(document.rows), ("en", document.language)
    campaign, (link,) = steps.launch_by_api(
        site, document.source, outputs, "esa", languages, documents=names, **plan
    )
    page.goto(link)
    steps.current_item(page)
    order = [
        next(name for name in systems if outputs[name] == texts) for texts in page.evaluate(COLUMNS)
    ]
    for index, row in enumerate(document.rows):
        if index:
            open_next_segment(page, row[order[0]])
        for card, system in zip(page.locator(".candidate").all(), order, strict=True):
            answer_here(page, card, row[system])
    page.locator("#submit").click()
    page.locator("#ending").wait_for()
    stored: Stored = [{} for _ in document.rows]
    with site.api(site.token) as api:
        lines = api.get(f"campaigns/{campaign}/ratings.jsonl").content.splitlines()
    for rating in map(json.loads, lines):
        row, system = int(rating["segment"]) - 1, rating["system"]
        marks = [stored_mark(span, outputs[system][row]) for span in rating["spans"]]
        stored[row][system] = (round(rating["score"]), sorted(marks, key=str))
    return Counter(page.evaluate("presses")), stored


def stored_mark(span: dict, text: str) -> Mark:
    if span["start"] is None:
        return Mark(None, None, span["severity"])
    return Mark(*(utf16_length(text[: span[end]]) for end in ("start", "end")), span["severity"])


def open_next_segment(page: Page, first: Rated) -> None:
    """By a click on its first translation: on the score if it is flawless, else on the text."""
    item = steps.current_item(page)
    if first.marks:
        page.locator("#below .target").first.click()
    else:
        bar = page.locator("#below .track").first
        x = 11 + (bar.bounding_box()["width"] - 22) * first.score / 100
        bar.click(position={"x": x, "y": 8})
    page.locator(f"[data-assignment='{item}']").wait_for(state="detached")
    steps.current_item(page)


def answer_here(page: Page, card, rated: Rated) -> None:
    """A repeated text has the first one's answer by now, which WMT's other rater may not share."""
    while card.locator(".errors li").count():
        card.get_by_label("Remove").first.click()
    for mark in rated.marks:
        mark_here(page, card, mark)
    if card.get_by_role("textbox").input_value() != str(rated.score):
        click_on_slider(page, card.get_by_role("slider"), rated.score, thumb=22)


@contextmanager
def pearmut(environment: Path, home: Path, documents: list[Document]) -> Iterator[str]:
    """Its own `run` command listens on every address, so its application is served directly."""
    files = []
    for number, document in enumerate(documents):
        items = [
            {"src": source, "tgt": {system: rated.text for system, rated in row.items()}}
            for source, row in zip(document.source, document.rows, strict=True)
        ]
        info = {"assignment": "task-based", "protocol": "cESA", "users": ["rater"]}
        files.append(home / f"d{number}.json")
        campaign = {"info": info, "campaign_id": f"d{number}", "data": [[items]]}
        files[-1].write_text(json.dumps(campaign))
    options = {"cwd": home, "env": {"PATH": os.environ["PATH"]}, "stdout": subprocess.DEVNULL}
    subprocess.run([environment / "bin/pearmut", "add", *files], check=True, **options)
    port = free_port()
    serve = [environment / "bin/uvicorn", "pearmut.app:app", "--host", "127.0.0.1", "--port"]
    server = subprocess.Popen([*serve, str(port), "--log-level", "warning"], **options)

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return bool(httpx.get(f"http://127.0.0.1:{port}/"))
        return False

    try:
        wait_for(answers, "Pearmut")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def mark_in_pearmut(page: Page, card, mark: Mark) -> None:
    if mark.start is None:
        card.locator(".special_token").first.click()
    else:
        for at_end in (False, True):
            point = card.locator(".output_tgt").evaluate(POINT, [mark.start, mark.end, at_end])
            page.mouse.click(*point)
    page.locator(".span_toolbox_parent").last.locator(f".error_{mark.severity}").click()
    page.mouse.move(0, 0)
    page.locator(".span_toolbox_parent").last.wait_for(state="hidden")


def rate_in_pearmut(
    page: Page, url: str, home: Path, number: int, document: Document
) -> tuple[Counter[str], Stored]:
    page.goto(f"{url}/annotate?campaign_id=d{number}&user_id=rater")
    for index, row in enumerate(document.rows):
        for system, rated in row.items():
            card = page.locator(".output_block").nth(index).locator(f"[data-model='{system}']")
            for mark in rated.marks:
                mark_in_pearmut(page, card, mark)
            click_on_slider(page, card.get_by_role("slider"), rated.score, thumb=16)
    page.locator("#button_next").click()
    log = home / f"data/annotations/d{number}.jsonl"
    wait_for(lambda: log.exists() and log.read_text().endswith("\n"), "Pearmut's annotations", 30)
    stored: Stored = []
    for row, given in zip(document.rows, json.loads(log.read_text())["annotation"], strict=True):
        stored.append({})
        for system, rated in row.items():
            marks = [
                Mark(span["start_i"], span["end_i"] + 1, span["severity"])
                if span["start_i"] < utf16_length(rated.text)
                else Mark(None, None, span["severity"])
                for span in given[system]["error_spans"]
            ]
            # A word's last combining sign has no width, so a click lands on the letter before it.
            stored[-1][system] = (given[system]["score"], in_whole_words(marks, rated.words))
    return Counter(page.evaluate("presses")), stored


@contextmanager
def counting_page(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport=WINDOW) as context:
        context.add_init_script(COUNTER)
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda to: to.abort())
        yield context.new_page()


def compare(browser: Browser, documents: list[Document], environment: Path, home: Path) -> None:
    with counting_page(browser) as page:
        for document in documents:
            for rated in (rated for row in document.rows for rated in row.values()):
                rated.words = page.evaluate(WORDS, [rated.text, document.language])
                rated.marks = in_whole_words(rated.marks, rated.words)
    print("| Document | Segments | Errors | Evalsite's clicks | Keys | Pearmut's clicks | Keys |")
    with RunningSite(home) as site, pearmut(environment, home / "pearmut", documents) as url:
        site.token = site.run("token", "researcher").strip()
        for number, document in enumerate(documents):
            with counting_page(browser) as page:
                ours, stored = rate_here(page, site, document)
            check(stored, document)
            with counting_page(browser) as page:
                theirs, stored = rate_in_pearmut(page, url, home / "pearmut", number, document)
            check(stored, document)
            errors = sum(len(rated.marks) for row in document.rows for rated in row.values())
            counts = [each[kind] for each in (ours, theirs) for kind in ("mousedown", "keydown")]
            cells = [f"{document.language} {document.name}", len(document.rows), errors, *counts]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wmt24", type=Path)
    parser.add_argument("environment", type=Path)
    parser.add_argument("--documents", type=int, default=5, help="For each language pair.")
    options = parser.parse_args()
    random = Random(1)
    documents = [
        document
        for language in ("hi", "ja")
        for document in random.sample(
            rated_documents(options.wmt24, language, random), options.documents
        )
    ]
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        (Path(folder) / "pearmut").mkdir()
        browser = playwright.chromium.launch(executable_path=chromium)
        compare(browser, documents, options.environment.resolve(), Path(folder))


if __name__ == "__main__":
    main()
