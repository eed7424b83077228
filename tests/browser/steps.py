"""Things that people do on the site, for the browser tests to string together."""

import csv
import io
import json
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import expect

_AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
# Every rule runs, but the elements that pass are not described.
_VIOLATIONS = "axe.run({ resultTypes: ['violations'] }).then((found) => found.violations)"
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")


def assert_accessible(page):
    page.wait_for_load_state()  # A click returns before the next page has its styles.
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE)  # The CSP forbids a script tag.
    violations = page.evaluate(_VIOLATIONS)
    assert not violations, [(v["id"], [node["html"] for node in v["nodes"]]) for v in violations]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def launch_by_api(
    site,
    source,
    outputs,
    protocol="da",
    languages=("en", "de"),
    project=None,
    documents=None,
    **plan,
):
    """A campaign on these lines of text. Returns its id and its raters' links."""

    def file(lines):
        return ("text.txt", "\n".join(lines).encode())

    with site.api(site.token) as api:

        def post(path, **body):
            return api.post(path, **body).raise_for_status().json()

        fields = {"name": "Texts", "source_lang": languages[0], "target_lang": languages[1]}
        fields |= {"project": project} if project else {}
        texts = {"source": file(source)} | ({"documents": file(documents)} if documents else {})
        testset = post("testsets/", data=fields, files=texts)["id"]
        path = f"testsets/{testset}/outputs/"
        ids = [
            post(path, data={"system": name}, files={"file": file(lines)})["id"]
            for name, lines in outputs.items()
        ]
        draft = {"name": "Campaign", "testset": testset, "outputs": ids, "protocol": protocol}
        campaign = post("campaigns/", json=draft | {"raters": ["one"]} | plan)["id"]
        return campaign, [rater["url"] for rater in post(f"campaigns/{campaign}/launch/")["raters"]]


def launch_table(site, rows, language, **plan):
    """A campaign for one rater, on rows that may hold documents and line breaks."""
    with site.api(site.token) as api:
        fields = {"name": "Rows", "source_lang": "en", "target_lang": language}
        files = {"source": ("rows.jsonl", "\n".join(map(json.dumps, rows)))}
        testset = api.post("testsets/", data=fields, files=files).raise_for_status().json()
        outputs = [output["id"] for output in testset["outputs"]]
        draft = {"name": "Rows", "testset": testset["id"], "outputs": outputs, "raters": ["one"]}
        campaign = api.post("campaigns/", json=draft | plan).raise_for_status().json()["id"]
        return campaign, api.post(f"campaigns/{campaign}/launch/").json()["raters"][0]["url"]


def unfold(page):
    """Open the campaign form's folds, but not the power planner, which would start to compute."""
    expect(page.get_by_role("button", name="Review the plan")).to_be_visible()
    for summary in page.locator(".folds > details:not([hx-get]) > summary").all():
        if summary.locator("..").get_attribute("open") is None:
            summary.click()


def start_upload(page, site, name, languages):
    """Open the form for a new test set, and name it. Returns the project's id."""
    with site.api(site.token) as api:
        fields = {"name": "First", "source_lang": "de", "target_lang": "en"}
        project = api.post("testsets/", data=fields, files={"source": b"a"}).json()["project"]
    page.goto(f"/projects/{project}/testsets/new/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Source language").fill(languages[0])
    page.get_by_label("Target language").fill(languages[1])
    return project


def preview_csv(page, label, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode("cp1252")}
    page.get_by_label(label, exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview").click()


def close_offline(page):
    """The emulation ends a moment before a closing tab does, which would then send its answers."""
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    page.close()


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def stored_ratings(site, campaign):
    with site.api(site.token) as api:
        return read_csv(api.get(f"campaigns/{campaign}/ratings.csv").content)


def current_item(page):
    """Waits until the rater can work. Returns the item's id, or None at the end."""
    page.locator("#work:not([inert]) [data-assignment], #ending:not([hidden])").wait_for()
    return page.locator("#stage").get_attribute("data-assignment")


def answer(page, keys):
    """Type scores and press Enter. Returns what `current_item` gives next."""
    item = current_item(page)
    page.keyboard.type(keys)
    page.keyboard.press("Enter")
    expect(page.locator(f"[data-assignment='{item}']")).to_have_count(0)
    return current_item(page)


def shown_translations(page):
    current_item(page)
    return page.locator(".candidate .sentence").all_text_contents()
