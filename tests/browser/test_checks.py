"""From a glossary's upload to the failures that it finds and the terms that raters see."""

from playwright.sync_api import expect

from tests.browser.steps import assert_accessible, current_item

SOURCE = "Open the folder {name} and save <b>all files</b>.\nGoodbye"
TEXTS = {
    "fluent": "Öffnen Sie das Verzeichnis {Name} und speichern Sie <b>alle Dateien.\nTschüss",
    "careful": "Ordner {name} öffnen, <b>alle Dateien</b> speichern.\nAde",
}
LONG_NOTE = "To write something to a disk, and never to rescue it"
GLOSSARY = "English;German;Forbidden;Note\nfolder;Ordner|Mappe;Verzeichnis;<i>On disk\n"
GLOSSARY += f"save;speichern;;{LONG_NOTE}\nfile;Datei;;\n"


def test_a_glossary_is_checked_and_shown_to_raters(site, page):
    with site.api(site.token) as api:
        fields = {"name": "Strings", "source_lang": "en", "target_lang": "de"}
        testset = api.post("testsets/", data=fields, files={"source": SOURCE.encode()}).json()["id"]
        path = f"testsets/{testset}/outputs/"
        outputs = [
            api.post(path, data={"system": name}, files={"file": text.encode()}).json()["id"]
            for name, text in TEXTS.items()
        ]
    page.goto(f"/testsets/{testset}/glossary/")
    file = {"name": "terms.csv", "mimeType": "text/csv", "buffer": GLOSSARY.encode()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Add glossary").click()
    expect(page.get_by_text("The glossary has 3 terms, found in 1 of 2 segments.")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="See which systems keep to it").click()
    headline = "fluent fails the check of terminology in 1 of 2 segments"
    expect(page.locator(".lead")).to_contain_text(headline, timeout=60_000)
    page.get_by_role("link", name="See the segments that fail").click()
    expect(page.locator("article mark.failure")).to_have_text(["</b>", "Verzeichnis", "{Name}"])
    expect(page.locator(".findings li")).to_have_count(3)
    assert_accessible(page)

    def rate(protocol, **plan):
        draft = {"name": protocol, "testset": testset, "outputs": outputs, "protocol": protocol}
        draft |= {"raters": ["one"], "selection": [1]} | plan
        with site.api(site.token) as api:
            campaign = api.post("campaigns/", json=draft).raise_for_status().json()["id"]
            link = api.post(f"campaigns/{campaign}/launch/").json()["raters"][0]["url"]
        page.goto(link)
        current_item(page)
        return page.locator(".terms")

    first = "folder: Ordner / Mappe do not use: Verzeichnis (<i>On disk)"
    lines = [first, "save: speichern", "file: Datei", f"save: {LONG_NOTE}"]
    expect(rate("esa").locator("li")).to_have_text(lines)
    assert_accessible(page)
    covered = rate("adequacy-fluency", options={"fluency_first": True})
    expect(covered).to_be_hidden()
    for _ in outputs:
        page.keyboard.press("3")
    page.keyboard.press("Enter")
    expect(covered).to_be_visible()
