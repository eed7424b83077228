import gzip

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import answer, current_item, launch_by_api, stored_ratings

SOURCE = ["First of them.", "The second one is a good deal longer than the first. " * 3, "Third."]
ONE = {"alpha": ["Erster.", "Zweiter Satz.", "Dritter."]}
TWO = {"alpha": ["ein rotes Haus"], "beta": ["ein blaues Haus"]}


@pytest.fixture
def start(site, new_page):
    def open_first_item(source=SOURCE, outputs=ONE, page=None, **plan):
        campaign, (link,) = launch_by_api(site, source, outputs, **plan)
        page = page or new_page()
        page.goto(link)
        current_item(page)
        return page, lambda: stored_ratings(site, campaign)

    return open_first_item


def test_no_score_is_suggested_and_a_missing_one_is_named(start):
    page, stored = start(["A red house."], TWO, protocol="sxs-adequacy")
    assert page.locator("input:checked").count() == 0
    page.keyboard.type("4")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Translation B needs a score from 0 to 6.")
    assert stored() == []


def test_a_score_off_the_scale_is_not_sent(start):
    page, stored = start()
    page.keyboard.type("101")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 100")
    assert stored() == []


def test_a_click_in_the_middle_of_the_slider_counts(start):
    page, _ = start()
    page.get_by_role("slider").click()
    expect(page.get_by_role("textbox")).to_have_value("50")


def test_a_rater_goes_back_and_revises(start):
    page, stored = start()
    answer(page, "10")
    third = answer(page, "20")
    for number in (2, 1):
        page.keyboard.press("b")
        expect(page.locator("#count")).to_have_text(f"Item {number} of your 2")
        current_item(page)
    expect(page.get_by_role("textbox")).to_have_value("10")
    answer(page, "90")
    assert answer(page, "") == third
    assert sorted(float(row["score"]) for row in stored()) == [20, 90]


def test_a_broken_item_is_flagged_with_a_comment(start):
    page, stored = start()
    page.keyboard.type("fc=cut off, 5 words")
    page.keyboard.press("Escape")
    answer(page, "")
    (row,) = stored()
    assert (row["flagged"], row["score"], row["comment"]) == ("1", "", "'=cut off, 5 words")


def test_a_reload_keeps_the_draft(start):
    page, _ = start()
    item = current_item(page)
    page.keyboard.type("73")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    page.reload()
    assert current_item(page) == item
    expect(page.get_by_role("textbox")).to_have_value("73")


def test_an_answer_given_offline_survives_a_closed_tab(start):
    page, stored = start()
    link, context = page.url, page.context
    context.set_offline(True)
    page.keyboard.type("61\n")
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    steps.close_offline(page)
    context.set_offline(False)
    assert stored() == []
    (page := context.new_page()).goto(link)
    expect(page.locator("#count")).to_have_text("1 done")
    assert [float(row["score"]) for row in stored()] == [61]


def test_a_lost_reply_and_a_double_click_store_one_rating(start):
    page, stored = start()
    keys = []
    page.on("request", lambda r: r.method == "POST" and keys.append(r.post_data_json["key"]))
    page.route("**/rate/*/", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.type("61")
    page.get_by_role("button", name="Save and next").dblclick()
    expect(page.locator("#count")).to_have_text("1 done")
    expect(page.get_by_role("status")).to_contain_text("All saved")
    assert len(keys) == 2 and len(set(keys)) == 1
    assert len(stored()) == 1


def test_time_away_is_not_counted(start, new_page):
    (page := new_page()).clock.install()
    page, stored = start(page=page)
    page.clock.run_for("30:00")
    answer(page, "50")
    assert 55 < float(stored()[0]["seconds"]) < 180


def test_text_appears_exactly_as_given(start):
    source, target = "<b>bold</b> &amp;  two spaces", "<img src=x> مرحبا 👩🏽‍🔬 &lt;"
    page, stored = start([source], {"alpha": [target]}, languages=("en", "ar"))
    assert page.locator(".sentence").all_inner_texts() == [source, target]
    expect(page.locator(".candidate .sentence")).to_have_attribute("dir", "rtl")
    answer(page, "5")
    assert (stored()[0]["source"], stored()[0]["target"]) == (source, target)


def test_differences_are_marked_on_request(start):
    page, _ = start(["A red house."], TWO, protocol="sxs-adequacy")
    expect(page.locator("mark").first).to_have_css("border-bottom-width", "0px")
    page.keyboard.press("d")
    expect(page.locator("mark").first).to_have_css("border-bottom-width", "2px")
    assert sorted(page.locator("mark").all_text_contents()) == ["blaues", "rotes"]


def test_controls_stay_in_place_between_items(start):
    page, _ = start()
    answer(page, "1")  # The instructions fold away.
    before = page.get_by_role("slider").bounding_box()
    answer(page, "2")
    assert page.get_by_role("slider").bounding_box() == before


@pytest.mark.parametrize("protocol", ["da", "sxs-adequacy", "sxs-fluency"])
def test_the_screen_is_accessible_on_a_phone_in_the_dark(start, new_page, protocol):
    page = new_page(viewport={"width": 340, "height": 700}, color_scheme="dark")
    start(["A red house."], TWO, page, protocol=protocol, highlight=True)
    steps.assert_accessible(page)


def test_the_page_is_small_and_gives_nothing_away(start, new_page):
    page, responses = new_page(), []
    page.on("response", lambda response: responses.append(response))
    start(["A red house."], TWO, page, protocol="sxs-fluency")
    bodies = [response.body() for response in responses]
    assert sum(len(gzip.compress(body)) for body in bodies) < 46_000
    assert b"rotes" in b"".join(bodies)
    for secret in (b"red house", b"alpha", b"beta"):
        assert secret not in b"".join(bodies)
