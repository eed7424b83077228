"""WMT26's design from upload to results, on WMT24's English-Japanese texts.

The picture and the clip are generated, and the rater is simulated. They work in the browser on the
first page with a picture and the first with the clip, and through the API on the others.
"""

import json
from collections import Counter
from random import Random

from playwright.sync_api import expect

from tests.browser import steps
from tests.media_files import picture, video, zipped

BEST = "Claude-3.5"
IGNORES = "Ignores the instructions"
NOTES = {"social": "Keep the informal tone.", "speech": "Leave out hesitations."}
CLIPS = 11


def test_thirteen_systems_three_on_a_screen_with_a_goal_and_media(shared, site, page, new_page):
    folder = shared / "data/wmt24/txt"
    # With the human translation as the thirteenth system.
    files = [*sorted(folder.glob("system-outputs/en-ja/*")), folder / "references/en-ja.refA.txt"]
    outputs = {file.stem.removeprefix("en-ja."): file.read_text().split("\n")[1:] for file in files}
    lines = (folder / "metadata/en-ja.jsonl").read_text().splitlines()
    records = list(map(json.loads, lines))  # The first is the canary's, so an index is a number.
    sizes = Counter(record["docid"] for record in records if record["domain"] == "social")
    thread = min(sizes, key=sizes.get)
    posts = [n for n, record in enumerate(records) if record["docid"] == thread]
    talks = [n for n, record in enumerate(records) if record["domain"] == "speech"][:CLIPS]
    media = {f"assets/thread/thread_{n}-anon.png": picture(f"Post {n}") for n in posts}
    media["assets/talk.webm"] = video(page)
    for number in posts + talks:
        record = records[number]
        record |= {"screenshot": "assets/thread"} if number in posts else {"video": "talk.webm"}
        record["evaluation_instruction"] = NOTES[record["domain"]]

    upload(page, site, folder, files, records, media)
    link = launch(page, posts + talks)
    rater = SimulatedRater(new_page(viewport={"width": 1440, "height": 900}), link, outputs)
    with site.api(link.split("/")[-2]) as api:
        rater.work(api, posts)
    assert rater.in_browser == {"image": len(posts), "video": 1}

    page.get_by_role("link", name="Goal").click()
    # A dozen documents are too few to decide among thirteen.
    expect(page.get_by_text(f"Still open: {BEST} leads")).to_be_visible()
    steps.assert_accessible(page)
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("rowheader").first).to_have_text(BEST)
    steps.assert_accessible(page)
    with page.expect_download() as event:
        page.get_by_role("link", name="Download CSV").click()
    rows = steps.read_csv(event.value.path().read_bytes())
    assert {row["system"] for row in rows} == outputs.keys() and len(outputs) == 13
    assert {row["position"] for row in rows} == {"1", "2", "3"}
    for row in rows:
        row["text"] = outputs[row["system"]][int(row["segment"]) - 1]
        assert float(row["score"]) in rater.scores[row["text"]]
    marked = {row["text"]: json.loads(row["spans"]) for row in rows if row["spans"] != "[]"}
    assert marked.keys() == rater.marked and len(marked) > 1
    for spans in marked.values():
        assert {span["category"] for span in spans} == {"", IGNORES}


def upload(page, site, folder, outputs, records, media):
    def file(name, content):
        return {"name": name, "mimeType": "application/octet-stream", "buffer": content}

    steps.start_upload(page, site, "WMT24", ("en", "ja"))
    page.get_by_label("Source", exact=True).set_input_files(folder / "sources/en-ja.txt")
    metadata = "\n".join(map(json.dumps, records)).encode()
    page.get_by_label("Documents").set_input_files(file("metadata.jsonl", metadata))
    page.get_by_label("Pictures, audio and video").set_input_files(file("m.zip", zipped(media)))
    page.get_by_label("System outputs").set_input_files(outputs)
    page.get_by_role("button", name="Preview").click()
    preview = page.locator("#preview")
    expect(preview).to_contain_text(f"{len(media) - 1} pictures, 0 recordings and 1 video matched")
    expect(preview).to_contain_text("Raters will see these notes.")
    steps.assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("All the media files that segments name are uploaded.")).to_be_visible()
    steps.assert_accessible(page)


def launch(page, numbers):
    page.get_by_role("link", name="New campaign").click()
    page.get_by_role("link", name="Error span annotation").click()
    steps.unfold(page)
    page.get_by_label("Only these segments").fill(", ".join(map(str, numbers)))
    page.get_by_label("Rate whole documents").check()
    page.get_by_label("Translations per screen").fill("3")
    page.get_by_label("Your own marks").fill(IGNORES)
    page.get_by_label("Show the source text beside").uncheck()
    page.get_by_label("Find the best system").check()
    page.locator("[name=goal_budget]").fill(str(5 * len(numbers)))
    page.locator("[name=raters]").fill("simulated")
    steps.assert_accessible(page)
    page.get_by_role("button", name="Review the plan").click()
    expect(page.get_by_role("heading", name="The goal")).to_be_visible()
    steps.assert_accessible(page)
    page.get_by_role("button", name="Launch").click()
    return page.get_by_role("button", name="Copy link").get_attribute("data-copy")


class SimulatedRater:
    def __init__(self, page, link, outputs):
        self.page, self.link, self.best = page, link, set(outputs[BEST])
        self.random = Random(1)
        self.scores, self.marked, self.in_browser = {}, set(), Counter()

    def score(self, text):
        score = self.random.randint(90, 99) if text in self.best else self.random.randint(30, 60)
        self.scores.setdefault(text, set()).add(score)
        return score

    def work(self, api, posts):
        while (reply := api.get("rate/next/")).status_code == 200:
            item = reply.json()
            assert item["source"] == "" and "thread" not in reply.text and "talk" not in reply.text
            kind = item["media"][0]["kind"]
            if kind not in self.in_browser and len(item["candidates"]) == 3:
                self.rate_page(kind, len(posts) if kind == "image" else 1)
                continue
            scores = [self.score(each["text"]) for each in item["candidates"]]
            body = {"key": "k", "scores": scores, "spans": [[] for _ in scores], "seconds": 30}
            api.post(f"rate/{item['assignment']}/", json=body).raise_for_status()

    def rate_page(self, kind, segments):
        page = self.page
        page.goto(self.link)
        steps.current_item(page)
        expect(page.locator(".segment")).to_have_count(segments - 1)
        expect(page.locator(".note")).to_contain_text(
            NOTES["social" if kind == "image" else "speech"]
        )
        if kind == "video":
            page.keyboard.press("p")
            page.wait_for_function("() => document.querySelector('video').currentTime > 0")
            assert page.locator("video").evaluate("clip => clip.videoWidth") == 320
        else:
            page.wait_for_function("() => document.querySelector('.passage img').naturalWidth")
        self.mark_first_translation()
        steps.assert_accessible(page)
        for _ in range(segments):
            texts = steps.shown_translations(page)
            assert len(texts) == 3
            steps.answer(page, "\n".join(str(self.score(text)) for text in texts))
            self.in_browser[kind] += 1

    def mark_first_translation(self):
        """Its first word, and the campaign's own mark. An identical translation gets both too."""
        self.page.locator(".candidate .word").first.click()
        self.page.keyboard.press("q")
        self.marked.add(steps.shown_translations(self.page)[0])
