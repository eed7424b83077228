"""From an uploaded corpus to a rating of the trained system's output."""

from playwright.sync_api import expect

from tests.browser import steps
from tests.mtcore.nmt import toy

SOURCES, REFERENCES = toy.sides(3, seed=9)


def file(name, lines):
    return {"name": name, "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}


def test_a_researcher_trains_a_system_and_has_it_rated(page, new_page, site):
    page.get_by_label("Project name").fill("Training")
    page.get_by_role("button", name="Create project").click()
    testset = upload_testset(site, page.url.rstrip("/").rsplit("/", 1)[1])
    upload_corpus(page)
    train(page)

    page.get_by_label("Try a sentence").fill(SOURCES[0])
    page.get_by_role("button", name="Translate").click()
    expect(page.locator("#trial")).to_contain_text(REFERENCES[0])
    steps.assert_accessible(page)
    page.get_by_role("link", name="Toy system").click()
    expect(page.locator("main")).to_contain_text("No segment reached the length limit")
    page.get_by_role("link", name="Animals").click()
    expect(page.get_by_role("row", name="Toy system").first).to_contain_text("100.0")

    with site.api(site.token) as api:
        outputs = api.get(f"testsets/{testset}/").json()["outputs"]
        ids = [output["id"] for output in outputs if not output["is_reference"]]
        draft = {"name": "DA", "testset": testset, "outputs": ids, "protocol": "da", "controls": 0}
        campaign = api.post("campaigns/", json=draft | {"raters": ["one"]}).json()["id"]
        (rater,) = api.post(f"campaigns/{campaign}/launch/").json()["raters"]
    screen = new_page()
    screen.goto(rater["url"])
    while steps.current_item(screen):
        steps.answer(screen, "90")
    rows = steps.stored_ratings(site, campaign)
    assert {(row["system"], row["target"]) for row in rows} == {
        ("Toy system", t) for t in REFERENCES
    }


def upload_testset(site, project):
    fields = {"name": "Animals", "project": project, "source_lang": "en", "target_lang": "de"}
    texts = {"source": SOURCES, "reference": REFERENCES}
    files = {key: (f"{key}.txt", "\n".join(lines).encode()) for key, lines in texts.items()}
    with site.api(site.token) as api:
        return api.post("testsets/", data=fields, files=files).raise_for_status().json()["id"]


def upload_corpus(page):
    sources, targets = toy.sides(1200)
    page.get_by_role("link", name="Corpora").click()
    page.get_by_role("link", name="Add a corpus").click()
    page.get_by_label("Name", exact=True).fill("Toy corpus")
    page.get_by_label("Source language").fill("English")
    page.get_by_label("Target language").fill("de")
    page.get_by_label("Source file").set_input_files(file("train.en", sources))
    page.get_by_label("Target file").set_input_files(file("train.de", targets))
    steps.assert_accessible(page)
    page.get_by_role("button", name="Add and clean").click()
    expect(page.locator(".lead")).to_contain_text(f"kept {len(set(sources)):,} of 1,200 lines")


def train(page):
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Name", exact=True).fill("Toy system")
    page.get_by_label("Minutes").fill("")
    page.get_by_text("More settings").click()
    settings = {"Steps": "200", "Batch tokens": "192", "Learning rate": "0.003", "Dropout": "0"}
    for label, value in settings.items():
        page.get_by_label(label, exact=True).fill(value)
    steps.assert_accessible(page)
    page.get_by_role("button", name="Train").click()
    for name in ("The training loss", "Validation BLEU went"):
        expect(page.get_by_role("img", name=name)).to_be_visible()
    expect(page.get_by_role("heading", name="Sample translations")).to_be_visible()
    page.get_by_role("link", name="See the result").click()
