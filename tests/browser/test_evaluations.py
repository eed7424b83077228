"""Several languages at once: WMT24 as it was published, and two weeks of a company's versions."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import evalsite
from tests.browser.steps import assert_accessible

LANGUAGES = {"de": "German", "fr": "French", "cs": "Czech"}
SIZE = 24
DOCS = Path(__file__).resolve().parents[2] / "docs"


def start_evaluation(page, name):
    page.get_by_label("Project name").fill(name)
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Evaluate several languages").click()
    page.get_by_label("Name", exact=True).fill(name)
    return int(re.search(r"/projects/(\d+)/", page.url)[1])


def heat_map(page):
    """Each system's cells, after its mean rank."""
    rows = page.locator("#scores .heat-map tbody tr")
    rows.first.wait_for()
    return {
        row.locator("th bdi").inner_text(): row.locator("td").all_text_contents()[1:]
        for row in rows.all()
    }


def test_both_pairs_of_wmt24_come_in_one_upload_and_one_table(shared, page):
    folder = shared / "data" / "wmt24"
    start_evaluation(page, "WMT24")
    page.get_by_label("Folder", exact=True).set_input_files(folder / "txt")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("13 systems on 2 language pairs")
    assert_accessible(page)
    page.get_by_label("Baseline").select_option("GPT-4")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Import ratings").click()
    page.get_by_label("Files").set_input_files(sorted((folder / "humeval").iterdir()))
    page.get_by_label("Protocol").select_option("esa")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import", exact=True).click()

    expected = json.loads((folder / "expected.json").read_text())["measured"]
    for key, query in (("mean", ""), ("domain_mean", "domain-mean")):
        if query:
            page.get_by_label("Convention").select_option(query)
            page.get_by_role("button", name="Show").click()
            expect(page.locator("#scores")).to_contain_text("means over domains")
        table = heat_map(page)
        for column, pair in enumerate(("en-hi", "en-ja")):
            shown = {name: cells[column] for name, cells in table.items()}
            scores = {n: float(cell.rstrip("↑↓")) for n, cell in shown.items() if cell != "missing"}
            assert scores == pytest.approx({s["name"]: s[key] for s in expected[pair]}, abs=0.006)
    assert table["TranssionMT"][1] == "missing" and table["IKUN-C"][0].endswith("↓↓")
    assert_accessible(page)
    page.locator("#scores .heat-map tbody tr", has_text="IKUN-C").get_by_role("link").first.click()
    expect(page.get_by_role("heading", name="WMT24 en-hi")).to_be_visible()


def strings(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    text = "".join(";".join(row) + "\n" for row in rows)
    return {"name": "strings.csv", "mimeType": "text/csv", "buffer": text.encode()}


def rate_everything(site, links, score):
    """Simulated raters. Returns the translations that they were shown."""
    shown = []
    for link in links:
        with site.api(link.rstrip("/").rpartition("/")[2]) as api:
            while (reply := api.get("rate/next/")).status_code == 200:
                item = reply.json()
                shown.append(text := item["candidates"][0]["text"])
                answer = {"key": "1", "scores": [score(text)]}
                api.post(f"rate/{item['assignment']}/", json=answer).raise_for_status()
    return shown


def launch_week(page, name):
    page.get_by_role("link", name="New campaigns").click()
    page.get_by_role("link", name="Direct assessment").click()
    assert_accessible(page)
    page.locator("summary", has_text="Name").click()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Review the plan").click()
    plan = page.locator("form.card").inner_text()
    assert_accessible(page)
    page.get_by_role("button", name="Launch all").click()
    expect(page.get_by_text("Launched 3 campaigns")).to_be_visible()
    return plan


def test_the_second_week_rates_only_what_changed(page, site):
    client = evalsite.Client(site.url, site.token)
    project = start_evaluation(page, "Weekly")
    people = [{"name": f"{name} rater", "languages": [tag]} for tag, name in LANGUAGES.items()]
    client.post(f"projects/{project}/people/", people=people)
    source = [f"Source string {n}" for n in range(SIZE)]
    old = {tag: [f"{tag} old {n}" for n in range(SIZE)] for tag in LANGUAGES}
    page.get_by_label("Or files").set_input_files(strings({"en": source} | old))
    page.get_by_label("System’s name").fill("v1")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="New campaigns").wait_for()
    evaluation = int(re.search(r"/evaluations/(\d+)/", page.url)[1])

    def rate_week(harshness):
        def score(text):
            tag, kind, number = text.split()
            change = {"de": 20, "fr": -20}[tag] if kind == "new" else 0
            return 60 + int(number) % 5 + change - harshness

        campaigns = client.get(f"evaluations/{evaluation}/campaigns/")
        links = [link for campaign in campaigns for link in client.launch(campaign["id"]).values()]
        return rate_everything(site, links, score)

    launch_week(page, "Week 1")
    assert sorted(rate_week(harshness=0)) == sorted(text for own in old.values() for text in own)

    new = {tag: list(texts) for tag, texts in old.items()}
    for tag in ("de", "fr"):
        new[tag][::2] = [f"{tag} new {n}" for n in range(0, SIZE, 2)]
    page.get_by_role("link", name="Add a system").click()
    page.get_by_label("System outputs").set_input_files(strings(new))
    page.get_by_label("System’s name").fill("v2")
    page.get_by_label("Next version of").select_option("v1")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Save").click()
    assert "Reuse saves 64 screens" in launch_week(page, "Week 2")
    shown = rate_week(harshness=12)
    changed = {text for own in new.values() for text in own if "new" in text}
    assert changed <= set(shown) and len(shown) == len(changed) + 2 * 4
    page.reload()
    expect(page.get_by_text("104 of 104 ratings are in")).to_be_visible()

    page.get_by_role("link", name="Results").click()
    expect(page.locator(".conclusion")).to_have_text(
        "v2 is better than v1 for German, and worse for French. "
        "For Czech, they cannot be told apart."
    )
    table = {name: [float(c.rstrip("↑↓")) for c in row] for name, row in heat_map(page).items()}
    assert [b - a for a, b in zip(table["v1"], table["v2"], strict=True)] == pytest.approx(
        [10, -10, 0]
    )
    page.get_by_role("img", name="score by version").scroll_into_view_if_needed()
    expect(page.get_by_role("img", name="score by version")).not_to_have_js_property(
        "naturalWidth", 0
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="one-page report").click()
    report = Path(download.value.path()).read_text("utf-8")
    assert "A loss: French" in report and "French rater" not in report


def test_the_manuals_python_page_runs(site, monkeypatch):
    monkeypatch.chdir(DOCS / "example")
    monkeypatch.setenv("EVALSITE_URL", site.url)
    monkeypatch.setenv("EVALSITE_TOKEN", site.token)
    examples = re.findall(
        r"```python\n(.+?)```", (DOCS / "researcher/python.md").read_text("utf-8"), re.S
    )
    names = {}
    exec("".join(examples), names)
    assert names["csv"].startswith(b"\xef\xbb\xbfrater,") and b"<svg" in names["chart"]
    assert list(names["links"]) == ["one", "two"]
    with pytest.raises(evalsite.ApiError, match=r"400: .*Did you mean metric"):
        names["site"].evaluation(names["evaluation"]["id"], metrik="chrf")
