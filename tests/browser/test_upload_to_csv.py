"""The main job from end to end, on WMT18's English-German test set."""

import pytest
import sacrebleu
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from mtcore.files.input_file import InputFile
from mtcore.testsets.formats import read
from tests.browser import steps

PROTOCOLS = ("Direct assessment", "Side-by-side adequacy", "Side-by-side fluency")


def test_a_researcher_gets_from_upload_to_csv(shared, page, new_page):
    folder = shared / "data" / "wmt18-ende"
    systems = sorted((folder / "systems").glob("*.de"))[:3]
    upload(page, folder, systems)
    testset = page.url
    (reference,) = read(InputFile.open(folder / "reference.de.sgm")).references.values()
    bleu = sacrebleu.corpus_bleu(InputFile.open(systems[0]).lines, [reference]).score
    expect(page.get_by_role("row", name=systems[0].stem)).to_contain_text(f"{bleu:.2f}")
    expect(page.locator("main")).to_contain_text("tok:13a")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    steps.assert_accessible(page)

    for protocol in PROTOCOLS:
        page.goto(testset)
        links = launch(page, protocol)
        given = [rate(new_page(), link, harshness) for harshness, link in enumerate(links)]
        page.get_by_role("link", name="Results").click()
        steps.assert_accessible(page)
        rows = download(page)
        assert {row["system"] for row in rows} == {system.stem for system in systems}
        assert {row["origlang"] for row in rows} == {"en"}
        for row in rows:
            assert float(row["score"]) == given[row["rater"] == "Rater 2"][row["target"]]
        page.get_by_role("heading", name="Agreement in detail").click()
        expect(page.get_by_role("row", name="Rater 1 and Rater 2")).to_contain_text(kappa(rows))


def upload(page, folder, systems):
    page.get_by_label("Project name").fill("WMT18")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Upload a test set").click()
    page.get_by_label("Name", exact=True).fill("newstest2018")
    page.get_by_label("Source language").fill("English")
    page.get_by_label("Target language").fill("de")
    page.get_by_label("Source", exact=True).set_input_files(folder / "source.en.sgm")
    page.get_by_label("References").set_input_files(folder / "reference.de.sgm")
    page.get_by_label("System outputs").set_input_files(systems)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("2,998 segments")
    steps.assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Translations and scores")).to_be_visible()


def launch(page, protocol):
    page.get_by_role("link", name="New campaign").click()
    page.get_by_role("link", name=protocol).click()
    steps.unfold(page)
    page.get_by_label("Sample size").fill("3")
    page.get_by_label("Raters", exact=True).fill("2")
    page.get_by_label("Raters per screen").fill("2")
    steps.assert_accessible(page)
    page.get_by_role("button", name="Review the plan").click()
    expect(page.locator(".lead")).to_contain_text("Each of 2 raters")
    page.get_by_role("button", name="Launch").click()
    buttons = page.get_by_role("button", name="Copy link")
    expect(buttons).to_have_count(2)
    steps.assert_accessible(page)
    return [button.get_attribute("data-copy") for button in buttons.all()]


def rate(page, link, harshness):
    page.goto(link)
    steps.current_item(page)
    steps.assert_accessible(page)
    given = {}
    while steps.current_item(page):
        texts = steps.shown_translations(page)
        given |= {text: max(len(text) % 7 - harshness * (len(text) % 2), 0) for text in texts}
        steps.answer(page, "".join(str(given[text]) for text in texts))
    expect(page.locator("#ending")).to_contain_text("All done")
    return given


def download(page):
    with page.expect_download() as event:
        page.get_by_role("link", name="Download CSV").click()
    return steps.read_csv(event.value.path().read_bytes())


def kappa(rows):
    scores = {(row["rater"], row["segment"], row["system"]): row["score"] for row in rows}
    first, second = ([scores[k] for k in sorted(scores) if k[0] == f"Rater {n}"] for n in (1, 2))
    assert len(first) == len(second) == 9
    return f"{cohen_kappa_score(first, second):.2f}".replace("-", "−")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_refused_upload_names_the_line_and_keeps_the_form(page, scheme):
    def file(name, lines):
        return {"name": name, "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}

    lines = ["Yes.", "A much longer sentence than the others.", "No.", "A middling one."]
    page.emulate_media(color_scheme=scheme)
    page.get_by_label("Project name").fill("Uploads")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Upload a test set").click()
    page.get_by_label("Name", exact=True).fill("Mine")
    page.get_by_label("Source language").fill("en")
    page.get_by_label("Target language").fill("de")
    page.get_by_label("Source", exact=True).set_input_files(file("source.txt", lines))
    page.get_by_label("System outputs").set_input_files(file("a.txt", [lines[0], *lines[2:]]))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("a.txt has 3 lines, but the source has 4")
    expect(page.locator("#preview")).to_contain_text("line 2")
    steps.assert_accessible(page)

    page.get_by_label("System outputs").set_input_files(file("a.txt", lines[::-1]))
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("System name").fill("Renamed")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
    expect(page.get_by_role("row", name="Renamed")).to_be_visible()


def test_the_api_page_loads_under_the_csp(new_page):
    page = new_page()
    page.goto("/api/v1/docs/")
    expect(page.locator("#api")).to_contain_text("/api/v1/rate/next/")
