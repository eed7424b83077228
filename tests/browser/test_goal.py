"""A researcher sizes a campaign, gives it a goal, and watches the worker stop it."""

from random import Random

from playwright.sync_api import expect

from tests.browser.steps import assert_accessible

QUALITY = {"baseline": 50, "tuned": 80, "large": 62, "tiny": 25}
SIZE = 150


def upload(api):
    def file(text):
        return ("text.txt", "\n".join(f"{text} sentence {n}" for n in range(SIZE)).encode())

    fields = {"name": "News", "source_lang": "en", "target_lang": "de"}
    testset = api.post("testsets/", data=fields, files={"source": file("source")}).json()["id"]
    for name in QUALITY:
        api.post(f"testsets/{testset}/outputs/", data={"system": name}, files={"file": file(name)})
    return testset


def rate(api, count):
    random = Random(count)
    item = api.get("rate/next/").json()
    for _ in range(count):
        if item:
            score = QUALITY.get(item["candidates"][0]["text"].split()[0], 0)
            body = {"key": "key", "scores": [score + random.randint(0, 15)]}
            item = api.post(f"rate/{item['assignment']}/", json=body).json()["next"]


def test_from_the_power_planner_to_the_automatic_stop(page, site):
    with site.api(site.token) as api:
        testset = upload(api)
    page.goto(f"/testsets/{testset}/campaigns/new/?protocol=da")
    page.get_by_text("How many ratings do I need?").click()
    expect(page.get_by_text("between any two of 4 systems")).to_be_visible()
    page.get_by_label("large").uncheck()
    expect(page.get_by_text("between any two of 3 systems")).to_be_visible()
    page.get_by_label("large").check()
    page.get_by_label("Pay per hour").fill("40")
    page.get_by_label("Difference to detect").fill("10")
    expect(page.get_by_text("a difference of 10 between any two of 4")).to_be_visible()
    expect(page.get_by_text("Total cost")).to_be_visible()

    page.locator("summary", has_text="A goal").click()
    expect(page.get_by_label("Budget (ratings)")).to_be_hidden()
    page.get_by_label("Find the best system").check()
    page.locator("[name=raters]").fill("one")
    page.get_by_role("button", name="Review the plan").click()
    expect(page.get_by_text("A goal needs a budget")).to_be_visible()
    page.get_by_label("Budget (ratings)").fill("400")
    expect(page.get_by_label("Pay per hour")).to_have_value("40")
    expect(page.get_by_text("a difference of 10 between any two of 4")).to_be_visible()
    expect(page.get_by_alt_text("The chance of detecting")).to_be_attached()
    assert_accessible(page)
    page.get_by_role("button", name="Review the plan").click()
    expect(page.get_by_role("heading", name="The goal")).to_be_visible()
    expect(page.get_by_text("Segments to draw from")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    page.get_by_role("link", name="Goal").click()
    expect(page.get_by_text("There are no ratings yet.")).to_be_visible()

    with site.api(site.token) as api:
        (rater,) = api.post(f"campaigns/{page.url.split('/')[-3]}/launch/").json()["raters"]
    with site.api(rater["token"]) as api:
        rate(api, 50)
        expect(page.get_by_text("Still open: tuned leads")).to_be_visible()
        rate(api, 130)
        expect(page.get_by_text("stopped by itself")).to_be_visible()
    expect(page.get_by_text("Decided: tuned is the best system.", exact=True)).to_be_visible()
    assert_accessible(page)
