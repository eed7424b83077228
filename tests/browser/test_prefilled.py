"""A rater checks spans that an earlier campaign marked."""

import json

from playwright.sync_api import expect

from tests.browser.steps import answer, assert_accessible, current_item, stored_ratings

WRONG = {"side": "target", "start": 6, "end": 11, "severity": "major"}


def review(site, protocol, category, **plan):
    """Of three segments by two systems, in which the word after a wide character is marked."""
    rows = [
        {"document": "d", "source": f"The dog {n}", "alpha": f"🌊 Die Katze {n}"}
        | {"beta": f"🌊 Das Pferd {n}"}
        for n in (1, 2, 3)
    ]
    spans = [WRONG | {"category": category}]
    ratings = [
        {"rater": "r", "segment": n, "system": name, "score": 5, "spans": spans}
        for n in (1, 2, 3)
        for name in ("alpha", "beta")
    ]
    with site.api(site.token) as api:

        def post(path, **body):
            reply = api.post(path, **body)
            assert reply.is_success, reply.text
            return reply.json()

        def lines(records):
            return "rows.jsonl", "\n".join(map(json.dumps, records))

        fields = {"name": "Rows", "source_lang": "en", "target_lang": "de"}
        testset = post("testsets/", data=fields, files={"source": lines(rows)})
        fields = {"name": "Earlier", "protocol": protocol, "testset": testset["id"]}
        earlier = post("imports/", data=fields, files={"file": lines(ratings)})["id"]
        draft = fields | {"outputs": [o["id"] for o in testset["outputs"]], "raters": ["one"]}
        campaign = post("campaigns/", json=draft | {"prefill": earlier, "planted": 0} | plan)["id"]
        return campaign, post(f"campaigns/{campaign}/launch/")["raters"][0]["url"]


def outcomes(site, campaign):
    rows = stored_ratings(site, campaign)
    return [[span["outcome"] for span in json.loads(row["prefilled_spans"])] for row in rows]


def test_a_removed_suggestion_stays_removed_after_a_reload(site, new_page):
    campaign, link = review(site, "esa", "")
    page = new_page()
    page.goto(link)
    current_item(page)
    marks = page.locator("#stage .markable mark")
    assert marks.all_text_contents() in (["Katze"], ["Pferd"])
    expect(page.locator("#suggestions")).to_contain_text("only suggestions")
    expect(page.locator("#stage input[type=text]")).to_have_value("")
    expect(page.get_by_text("All saved")).to_be_visible()
    assert_accessible(page)
    marks.click()
    expect(marks).to_have_count(0)
    page.reload()
    current_item(page)
    expect(marks).to_have_count(0)
    answer(page, "90")
    answer(page, "40")
    assert outcomes(site, campaign) == [["removed"], ["kept"]]


def test_enter_goes_through_each_column_of_suggestions_and_accepts_none_unread(site, new_page):
    plan = {"by_document": True, "options": {"per_screen": 2}}
    campaign, link = review(site, "mqm", "Accuracy/Mistranslation", **plan)
    page = new_page()
    page.add_init_script("window.moment = 0; performance.now = () => window.moment")
    page.goto(link)
    first = current_item(page)
    assert sorted(page.locator("#stage .markable mark").all_text_contents()) == ["Katze", "Pferd"]
    page.evaluate("moment += 5000")
    current = page.locator("#stage .current h2")
    expect(current).to_have_text("Translation A")
    page.keyboard.press("Enter")
    expect(current).to_have_text("Translation B")
    second = answer(page, "")
    page.get_by_role("button", name="Save and next").click()
    expect(page.get_by_text("Translation B: Marks that are there already")).to_be_visible()
    expect(current).to_have_text("Translation B")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Translation B: Marks")).to_have_count(0)
    expect(page.get_by_text("only suggestions. Check each one.")).to_have_count(2)
    assert first != second == current_item(page)
    assert outcomes(site, campaign) == [["kept"], ["kept"]]
