"""Post-editing, whole documents, the tutorial and the open link, each from creation to export."""

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import answer, assert_accessible, current_item

SOURCE = [
    "The town library reopens on Monday after two years of repairs.",
    "It now has a reading garden on its roof.",
    "Entry is free for everyone.",
    "Boil the potatoes for twenty minutes.",
    "Then peel them and cut them into thin slices.",
    "Serve the salad while it is still warm.",
]
OUTPUTS = {
    "careful": [
        "Die Stadtbibliothek öffnet am Montag nach zwei Jahren Sanierung wieder.",
        "Sie hat jetzt einen Lesegarten auf dem Dach.",
        "Der Eintritt ist für alle frei.",
        "Die Kartoffeln zwanzig Minuten kochen.",
        "Dann schälen und in dünne Scheiben schneiden.",
        "Den Salat noch warm servieren.",
    ],
    "hasty": [
        "Die Stadt Bücherei öffnet Montag nach zwei Jahre Reparaturen.",
        "Es hat nun einen lesenden Garten auf seinem Dach.",
        "Eintrag ist frei für jeden.",
        "Siede die Kartoffeln für zwanzig Minuten.",
        "Dann pelle sie und schneide sie in dünne Schnitten.",
        "Diene dem Salat, während es noch warm ist.",
    ],
}
MEMORY = "en\tde\n" + "".join(f"Please note: {line}\tAlt {n}\n" for n, line in enumerate(SOURCE))
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def testset(site):
    def document(name, lines):
        segments = "".join(f'<seg id="{n}">{line}</seg>\n' for n, line in enumerate(lines, 1))
        return f'<doc docid="{name}">\n{segments}</doc>\n'

    source = f"<srcset>\n{document('library', SOURCE[:3])}{document('salad', SOURCE[3:])}</srcset>"
    fields = {"name": "Two documents", "source_lang": "en", "target_lang": "de"}
    with site.api(site.token) as api:
        made = api.post("testsets/", data=fields, files={"source": ("source.sgm", source.encode())})
        pk = made.raise_for_status().json()["id"]
        for name, lines in OUTPUTS.items():
            file = {"file": ("output.txt", "\n".join(lines).encode())}
            api.post(
                f"testsets/{pk}/outputs/", data={"system": name}, files=file
            ).raise_for_status()
    return pk


def open_form(page, testset, protocol):
    page.goto(f"/testsets/{testset}/campaigns/new/?protocol={protocol}")
    steps.unfold(page)


def click(page, name):
    page.get_by_role("button", name=name).click()


def launch(page):
    """Returns the campaign's id and its raters' links."""
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("ratings are in")).to_be_visible()
    buttons = page.get_by_role("button", name="Copy link").all()
    return page.url.split("/")[-2], [button.get_attribute("data-copy") for button in buttons]


def test_post_editing(site, testset, page, new_page):
    open_form(page, testset, "postedit")
    page.get_by_label("hasty").uncheck()
    page.get_by_label("Raters", exact=True).fill("2")
    page.get_by_label("Raters per screen").fill("2")
    assert_accessible(page)
    click(page, "Review the plan")
    file = {"name": "memory.tsv", "mimeType": "text/plain", "buffer": MEMORY.encode()}
    page.get_by_label("TMX").set_input_files(file)
    click(page, "Add the memory")
    expect(page.locator("main")).to_contain_text("for 6 of the test set’s 6 segments")
    assert_accessible(page)
    campaign, links = launch(page)

    for link, translator in zip(links, (new_page(), new_page(**PHONE)), strict=True):
        translator.goto(link)
        translate_all(translator)
    rows = steps.stored_ratings(site, campaign)
    assert sorted(row["system"] for row in rows) == sorted(["scratch", "memory", "careful"] * 4)
    for row in rows:
        assert (row["edited"], float(row["keystrokes"])) == (f"{row['target']}ok 中文", 4)
        assert bool(row["match"]) == (row["system"] == "memory")

    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text("Translators were fastest")).to_be_visible()
    assert_accessible(page)
    page.goto(f"/campaigns/{campaign}/")
    page.get_by_role("link", name="Save as a reference").click()
    assert_accessible(page)
    click(page, "Save the reference")
    expect(page.get_by_text("covers 6 of the 6 segments")).to_be_visible()


def translate_all(page):
    box, methods, checked = page.locator(".editor textarea"), None, False
    while item := current_item(page):
        methods = methods or page.context.new_cdp_session(page)
        if not box.input_value():
            page.keyboard.press("Control+Enter")
            expect(page.get_by_role("alert")).to_have_text("The translation is empty.")
        # The second half of a double click on the item before must not save this one.
        page.locator("#submit").dispatch_event("click", {"detail": 2})
        page.keyboard.press("Control+End")
        page.keyboard.type("ok \n")  # Enter alone neither saves nor breaks the line.
        composing = {"text": "zhong", "selectionStart": 5, "selectionEnd": 5}
        methods.send("Input.imeSetComposition", composing)
        methods.send("Input.insertText", {"text": "中文"})
        if page.locator(".match").count() and not checked:
            assert "".join(page.locator(".match mark").all_text_contents()) == "Pleasenote:"
            assert_accessible(page)
            page.reload()  # The text and the count of keys come back.
            checked = current_item(page) == item
        page.keyboard.press("Control+Enter")
        expect(page.locator(f"[data-assignment='{item}']")).to_have_count(0)
    assert checked


def test_whole_documents_after_a_required_tutorial(site, testset, page, new_page):
    open_form(page, testset, "sxs-adequacy")
    page.get_by_label("Raters", exact=True).fill("1")
    page.get_by_label("Whole documents").check()
    page.get_by_label("Also score each document").check()
    assert_accessible(page)
    click(page, "Review the plan")
    write_tutorial(page)
    campaign, (link,) = launch(page)

    (rater := new_page()).goto(link)
    current_item(rater)
    rater.keyboard.type("16\n")
    expect(rater.locator("#verdict")).to_contain_text("Change yours")
    assert_accessible(rater)
    rater.keyboard.type("61\n")
    expect(rater.locator("#verdict")).to_contain_text("That agrees")
    rater.keyboard.press("Enter")
    expect(rater.locator("#count")).to_have_text("0 of 8 done")

    rater.locator(".segment").nth(1).click()  # The third segment first.
    expect(rater.locator("#above .segment")).to_have_count(2)
    answer(rater, "33")
    rater.get_by_role("button", name="The document as a whole").click()
    expect(rater.locator(".whole")).to_be_visible()
    assert_accessible(rater)
    answer(rater, "44")
    answer(rater, "11")
    expect(rater.locator(".status")).to_have_text(["✓ 1 · 1", "✓ 3 · 3", "✓ 4 · 4"])
    assert_accessible(rater)
    rater.keyboard.press("b")
    expect(rater.locator("#above .segment")).to_have_count(0)
    answer(rater, "55")
    rater.locator("#below .segment").first.click()  # A change is saved by moving on, too.
    expect(rater.locator("#above .segment")).to_have_count(2)
    current_item(rater)
    rater.keyboard.type("66")
    rater.locator("#above .segment").nth(1).click()
    expect(rater.locator("#above .segment")).to_have_count(1)
    answer(rater, "22")
    expect(rater.locator(".status")).to_have_text([""] * 3)  # The next document.
    rows = steps.stored_ratings(site, campaign)
    scores = {(row["kind"], (int(row["segment"]) - 1) % 3): float(row["score"]) for row in rows}
    assert scores == {("system", 0): 5, ("system", 1): 2, ("system", 2): 6, ("document", 0): 4}


def write_tutorial(page):
    page.get_by_role("link", name="Tutorial").click()
    page.get_by_label("Source").fill("The dog barks.")
    page.get_by_label("Translation A").fill("Der Hund bellt.")
    page.get_by_label("Translation B").fill("Der Hund miaut.")
    page.get_by_label("Explanation").fill("B has the dog mew, which changes the meaning.")
    click(page, "Go on to the expected answer")
    current_item(page)
    page.keyboard.type("62\n")
    click(page, "Require it")
    expect(page.get_by_text("Required:")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Back to the campaign").click()


def test_a_german_crowd_worker_on_a_phone(site, testset, page, new_page):
    open_form(page, testset, "da")
    page.get_by_label("Crowd workers").fill("3")
    page.get_by_label("Segments rated twice").fill("0")
    page.get_by_label("Controls (%)").fill("20")
    click(page, "Review the plan")
    expect(page.get_by_text("too few degraded items")).to_be_visible()
    campaign, _ = launch(page)

    worker = new_page(locale="de-DE", **PHONE)
    worker.goto(page.get_by_label("Crowd link").input_value() + "?PROLIFIC_PID=5f3a")
    assert_accessible(worker)
    click(worker, "Beginnen")
    expect(worker.locator("#count")).to_have_text("0 von 5 erledigt")
    assert_accessible(worker)
    while answer(worker, "50"):
        pass
    expect(worker.locator("#code")).to_be_visible()
    code = worker.locator("#code").text_content()
    assert_accessible(worker)
    worker.get_by_role("link", name="English").click()
    expect(worker.locator("#ending")).to_contain_text(f"sent you here:{code}")

    page.reload()
    expect(page.get_by_text("1 got a completion code")).to_be_visible()
    assert_accessible(page)
    kinds = [row["kind"] for row in steps.stored_ratings(site, campaign) if row["rater"] == "5f3a"]
    assert sorted(kinds) == ["degraded", *["system"] * 4]
