"""“All saved” is true, and no answer is dropped or replaced unseen, in any tab or on any device."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.browser.rated_campaign import RatedCampaign
from tests.browser.steps import answer, assert_accessible, close_offline, current_item

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
FLUENCY_FIRST = {"protocol": "adequacy-fluency", "options": {"fluency_first": True}}


@pytest.fixture
def launch(site):
    return partial(RatedCampaign, site)


def box(page):
    return page.locator("#stage").get_by_role("textbox")


def click(page, name):
    current_item(page)
    page.get_by_role("button", name=name).click()


def move(page, control):
    """Click something that leads to another item, and wait for it."""
    item = current_item(page)
    control.click()
    left = f"[data-assignment='{item}']" if item else "#ending:not([hidden])"
    expect(page.locator(left)).to_have_count(0)
    return current_item(page)


def go_back(page):
    return move(page, page.locator("#back"))


def expect_saved(page, is_saved=True):
    expect(page.locator("#saved")).to_have_text("✓ All saved" if is_saved else "● Not saved yet")


def expect_choice(page, saved, own):
    expect(page.locator("#notice .versions ul")).to_have_text([saved, own])
    expect_saved(page, False)


@pytest.mark.parametrize(("choice", "score"), [("Keep the saved", 80), ("Use this answer", 30)])
def test_a_draft_does_not_replace_an_answer_from_another_device(launch, new_page, choice, score):
    campaign = launch()
    laptop = campaign.open(new_page())
    laptop.keyboard.type("30")
    answer(campaign.open(new_page()), "80")
    laptop.keyboard.press("b")
    expect_choice(laptop, "80", "30")
    current_item(laptop)
    laptop.keyboard.press("Enter")
    expect(laptop.get_by_role("alert")).to_contain_text("Choose which")
    assert campaign.scores() == [80]
    click(laptop, choice)
    expect(laptop.locator("#count")).to_have_text("1 done")
    expect_saved(laptop)
    assert campaign.scores() == [score]


def test_two_tabs_show_one_draft_and_follow_its_answer(launch, new_page):
    campaign = launch()
    first = campaign.open(new_page())
    second = campaign.open(first.context.new_page())
    first.keyboard.type("30")
    expect(box(second)).to_have_value("30")
    expect_saved(second, False)
    box(second).fill("80")
    following = answer(second, "")
    expect(box(first)).to_have_value("80")
    expect(first.locator("#notice")).to_contain_text("saved meanwhile")
    expect_saved(first)
    assert answer(first, "") == following
    assert campaign.scores() == [80]


def test_an_offline_answer_does_not_replace_a_later_one(launch, new_page):
    campaign = launch()
    laptop = campaign.open(new_page())
    laptop.context.set_offline(True)
    laptop.keyboard.type("10\n")
    expect(laptop.get_by_role("alert")).to_contain_text("kept in this browser")
    expect_saved(laptop, False)
    close_offline(laptop)
    phone = campaign.open(new_page(**PHONE))
    box(phone).fill("95")
    phone.get_by_role("button", name="Save and next").tap()
    expect(phone.locator("#count")).to_have_text("1 done")

    laptop.context.set_offline(False)
    laptop = campaign.open(laptop.context.new_page())
    expect_choice(laptop, "95", "10")
    assert campaign.scores() == [95]
    assert_accessible(laptop)
    campaign.open(laptop)  # The choice waits.
    click(laptop, "Use this answer")
    expect_saved(laptop)
    assert campaign.scores() == [10]


def test_an_answer_whose_reply_was_lost_is_no_conflict_once_it_is_revised(launch, new_page):
    campaign = launch()
    laptop = campaign.open(new_page())
    laptop.route("**/rate/*/", lambda route: (route.fetch(), route.abort()))
    laptop.keyboard.type("10\n")
    expect(laptop.get_by_role("alert")).to_contain_text("No connection")
    close_offline(laptop)
    go_back(phone := campaign.open(new_page()))
    answer(phone, "95")
    expect_saved(campaign.open(laptop.context.new_page()))
    assert campaign.scores() == [95]


def test_going_back_saves_a_revision_and_keeps_an_incomplete_one_in_sight(launch, new_page):
    campaign = launch(4)
    page = campaign.open(new_page())
    for score in ("10", "20", "90"):
        current = answer(page, score)
    page.keyboard.type("7")  # A first answer waits until the rater comes back to it.
    go_back(page)
    page.keyboard.type("5")
    second = go_back(page)
    assert campaign.scores() == [10, 20, 5]
    box(page).fill("")
    go_back(page)
    expect_saved(page, False)
    expect(page.locator("#others")).to_contain_text("not saved: 2")

    assert current_item(campaign.open(page)) == current
    expect(box(page)).to_have_value("7")
    answer(page, "")
    expect(page.locator("#ending h1")).to_have_text("Not everything is saved")
    click(page, "List them")
    assert move(page, page.locator("#unsaved-items button")) == second
    click(page, "Discard it")
    expect(box(page)).to_have_value("20")
    expect_saved(page)
    assert campaign.scores() == [10, 20, 5, 7]


def test_a_score_off_the_scale_is_not_called_saved(launch, new_page):
    page = launch().open(new_page())
    page.keyboard.type("101")
    expect_saved(page, False)
    box(page).fill("")
    expect_saved(page)


def test_clicking_another_segment_saves_a_whole_answer_and_marks_half_of_one(launch, new_page):
    campaign = launch(systems="ab", document=3, protocol="sxs-adequacy")
    page = campaign.open(new_page())
    page.keyboard.type("45")
    move(page, page.locator("#below .segment").first)
    expect_saved(page)
    assert sorted(campaign.scores()) == [4, 5]
    page.keyboard.type("3")
    move(page, page.locator("#below .segment").first)
    expect(page.locator(".status")).to_have_text(["✓ 4 · 5", "● Draft"])
    expect_saved(page, False)
    move(page, page.locator("#above .segment").last)
    expect(page.locator("#stage input:checked")).to_have_value("3")


def test_a_post_edit_stays_when_the_rater_clicks_the_next_segment(launch, new_page):
    campaign = launch(document=3, protocol="postedit", options={"scratch": False})
    page = campaign.open(new_page())
    box(page).fill("Mein Text.")
    move(page, page.locator("#below .segment").first)
    expect(page.locator("#above .target")).to_have_text("Mein Text.")
    page.keyboard.press("ArrowLeft")  # Merely looking at a suggestion does not accept it.
    move(page, page.locator("#below .segment").first)
    expect_saved(page)
    assert [row["edited"] for row in campaign.rows()] == ["Mein Text."]


def test_a_flag_keeps_the_scores_and_unflagging_brings_them_back(launch, new_page):
    campaign = launch(systems="ab", protocol="sxs-adequacy")
    answer(campaign.open(new_page()), "4f")
    given = {(row["position"], row["score"], row["given_with_flag"]) for row in campaign.rows()}
    assert given == {("1", "", '{"score": 4}'), ("2", "", "")}
    go_back(phone := campaign.open(new_page()))
    expect(phone.locator("#stage input:checked")).to_have_value("4")
    expect_saved(phone)
    answer(phone, "f2")
    given = {(row["position"], row["score"], row["given_with_flag"]) for row in campaign.rows()}
    assert given == {("1", "4", ""), ("2", "2", "")}


def test_a_reason_that_is_typed_after_flagging_is_a_comment_and_leaves_the_score(launch, new_page):
    campaign = launch()
    page = campaign.open(new_page())
    page.keyboard.type("40fsource is cut off")
    move(page, page.locator("#submit"))
    (row,) = campaign.rows()
    assert (row["given_with_flag"], row["comment"]) == ('{"score": 40}', "source is cut off")


def test_a_score_that_is_begun_before_its_item_has_come_is_not_saved_by_halves(launch, new_page):
    campaign = launch()
    page, held = campaign.open(new_page()), []
    page.route("**/api/v1/rate/*/", lambda route: held.append(route), times=1)
    page.keyboard.type("50\n")
    expect(page.locator("#work")).to_have_css("opacity", "0.45")
    # The rest is typed as the item arrives, so that the test's own speed does not matter.
    page.evaluate("""() => {
        const type = (key) => document.activeElement.dispatchEvent(
            new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
        const typing = setInterval(() => {
            type("5");
            if (document.querySelector("#work[inert]")) return;
            clearInterval(typing);
            type("Enter");
        }, 20);
    }""")
    expect(page.locator("#problem")).to_contain_text("what you typed was not taken")
    held[0].continue_()
    current_item(page)
    page.wait_for_timeout(700)
    expect(box(page)).to_have_value("")
    answer(page, "85")
    assert campaign.scores() == [50, 85]


def test_escape_keeps_an_error_that_has_a_category(launch, new_page):
    page = launch(protocol="mqm").open(new_page())
    for key in ("Home", "Space", "1", "1", "Escape"):
        page.keyboard.press(key)
    expect(page.locator(".found")).to_contain_text("Mistranslation")
    expect_saved(page, False)


def test_a_flag_keeps_a_post_edit_and_an_error_without_a_category(launch, new_page):
    page = launch(protocol="postedit", options={"scratch": False}).open(new_page())
    box(page).fill("Halb fertig")
    click(page, "Broken item")
    move(page, page.locator("#submit"))
    go_back(page)
    expect(box(page)).to_have_value("Halb fertig")

    (campaign := launch(protocol="mqm")).open(page)
    page.keyboard.press("Home")
    answer(page, "mf")
    (span,) = json.loads(campaign.rows()[0]["given_with_flag"])["spans"]
    assert (span["end"], span["severity"], span["category"]) == (4, "major", None)
    go_back(page)
    expect(page.locator("mark.major")).to_have_text("Text")
    expect_saved(page)


def test_after_closing_a_refused_answer_waits_and_old_items_are_read_only(launch, new_page):
    campaign = launch(protocol="esa")
    page = campaign.open(new_page())
    answer(page, "10")
    campaign.set_state("closed")
    assert answer(page, "20") is None
    for _ in ("before a reload", "after it"):
        expect(page.locator("#ending")).to_contain_text("closed")
        expect(page.locator("#ending")).to_contain_text("Not everything that you entered is saved")
        expect_saved(page, False)
        campaign.open(page)

    go_back(page)
    expect(page.locator("#notice")).to_contain_text("can only be read")
    expect(box(page)).to_be_disabled()
    expect(page.get_by_role("button", name="Broken item")).to_be_disabled()
    expect(page.get_by_role("button", name="Save and next")).to_have_count(0)
    page.locator(".markable .word").first.click()
    page.keyboard.type("5mf")
    expect(box(page)).to_have_value("10")
    expect(page.locator("mark, .flagged")).to_have_count(0)
    assert_accessible(page)
    click(page, "Your items")
    move(page, page.locator("#unsaved-items button"))
    expect(page.locator("#notice")).to_contain_text("came too late")
    expect(box(page)).to_have_value("20")
    assert campaign.scores() == [10]

    campaign.set_state("open")
    expect_saved(campaign.open(page))
    assert campaign.scores() == [10, 20]


def test_the_page_of_a_deleted_campaign_claims_nothing(launch, page, new_page):
    campaign = launch()
    idle, working = campaign.open(new_page()), campaign.open(new_page())
    page.goto(f"/campaigns/{campaign.pk}/delete/")
    page.locator("main form button").click()
    page.wait_for_url("**/projects/*/")
    go_back(idle)
    expect(idle.locator("#saved")).to_be_empty()
    answer(working, "50")
    expect_saved(working, False)
    page.goto(campaign.link)
    for each in (idle, working, page):
        expect(each.locator(".ending")).to_contain_text("the campaign was deleted")
        assert "kept" not in each.locator("body").inner_text()


def test_what_the_released_page_stored_is_neither_lost_nor_forced(launch, new_page, site):
    campaign = launch(5, document=5)
    with site.api(campaign.token) as api:
        first = api.get("rate/next/").json()["assignment"]
        ids = [item["assignment"] for item in api.get(f"rate/{first}/page/").json()]
        for assignment in ids[:3]:
            api.post(f"rate/{assignment}/", json={"key": "phone", "scores": [95]})
    page = campaign.open(new_page())
    rest = {"comment": "", "flagged": False, "seconds": 3}
    stored = {
        f"outbox:{ids[0]}": {"scores": [10], "key": "late", **rest},
        f"draft:{ids[0]}": {"scores": [10], **rest},
        f"draft:{ids[1]}": {"scores": [None], **rest},  # It was only looked at.
        f"draft:{ids[2]}": {"scores": [30], **rest},
        f"outbox:{ids[3]}": {"scores": [40], "key": "new", **rest},
        f"draft:{ids[4]}": {"scores": [50], **rest},
    }
    page.evaluate(
        """stored => {
          const { storage } = JSON.parse(document.getElementById("config").textContent);
          const [site, rater] = storage.match(/\\d+/g);
          for (const [key, value] of Object.entries(stored))
            localStorage.setItem(`evalsite:${site}:${rater}:${key}`, JSON.stringify(value));
        }""",
        stored,
    )
    campaign.open(page)
    for own in ("10", "30"):
        expect_choice(page, "95", own)
        move(page, page.get_by_role("button", name="Keep the saved"))
    expect(box(page)).to_have_value("50")
    answer(page, "")
    expect_saved(page)
    assert campaign.scores() == [95, 95, 95, 40, 50]


def test_a_browser_that_stores_nothing_says_so_when_it_matters(launch, new_page):
    page = new_page()
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('Full'); }")
    campaign = launch()
    campaign.open(page).context.set_offline(True)
    page.keyboard.type("61\n")
    expect(page.get_by_role("alert")).to_contain_text("Leave this page open")
    page.context.set_offline(False)
    expect_saved(page)
    assert campaign.scores() == [61]


def test_the_list_leads_to_any_item_and_back_to_the_current_one(launch, new_page, site):
    campaign = launch(54)
    with site.api(campaign.token) as api:
        items = [api.get("rate/next/").json()]
        for number in range(1, 53):
            body = {"key": "key", "scores": [number], "flagged": number == 2}
            items.append(api.post(f"rate/{items[-1]['assignment']}/", json=body).json()["next"])
    page = campaign.open(new_page(**PHONE))
    rows = page.locator("#saved-items button")
    click(page, "Your items")
    expect(rows).to_have_count(50)
    assert_accessible(page)
    click(page, "Earlier items")
    expect(rows).to_have_text([f"2{items[1]['source']}Broken", f"1{items[0]['source']}✓ Saved"])
    move(page, rows.last)
    box(page).fill("77")

    click(page, "Your items")
    page.get_by_label("Only flagged").check()
    expect(rows).to_have_count(1)
    page.get_by_label("Number").fill("40")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("Item 40 of your 52")
    click(page, "Your items")
    assert move(page, page.locator("#current")) == str(items[-1]["assignment"])
    expect_saved(page)
    assert campaign.scores()[:3] == [77, None, 3]


def test_the_counter_has_a_target_only_for_a_share(launch, new_page):
    campaign = launch(4, raters=["one", "two"], dealing="shares")
    page = campaign.open(new_page())
    answer(page, "1")
    expect(page.locator("#count")).to_have_text("1 of 2 done")

    (campaign := launch(1, raters=["one", "two"])).open(page)
    expect(page.locator("#count")).to_have_text("0 done")
    expect(page.locator("#progress")).to_be_hidden()
    answer(page, "1")
    expect(page.locator("#ending h1")).to_contain_text("All done")
    page.goto(campaign.links[1])
    expect(page.locator("#ending h1")).to_have_text("There is no work for you here")
    expect(page.locator("#count")).to_be_empty()


def test_a_required_practice_item_with_fluency_first_can_be_corrected(launch, new_page):
    practice = {
        "source": "The dog barks.",
        "texts": ["Der Hund miaut.", "Hund bellen."],
        "expected": {"scores": [{"adequacy": 1, "fluency": 5}, {"adequacy": 4, "fluency": 1}]},
        "explanation": "A reads well, and is wrong.",
    }
    campaign = launch(tutorial=[practice], tutorial_required=True, **FLUENCY_FIRST)
    page = campaign.open(new_page())
    page.keyboard.type("11\n14\n")
    expect(page.locator("#verdict")).to_contain_text("Change yours")
    page.get_by_role("group", name="A, Fluency").first.get_by_role("radio").last.check()
    page.locator("#submit").click()
    expect(page.locator("#verdict")).to_contain_text("That agrees")
    page.locator("#submit").dispatch_event("click", {"detail": 2})  # The rest of a double click.
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.locator("#count").text_content() == "Practice 1 of 1"
    expect(page.locator("#verdict")).to_contain_text("A reads well")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("0 done")


def test_with_fluency_first_no_source_is_seen_before_its_turn(launch, new_page):
    page = launch(context_of=3, **FLUENCY_FIRST).open(new_page())
    page.keyboard.type("3\n")
    expect(page.locator(".passage")).to_contain_text("Source")
    assert page.content().count("Source ") == 1
    page.reload()
    expect(page.locator("#notice")).to_contain_text("not saved")
    assert page.get_by_role("button", name="Discard").count() == 0  # The fluency score is final.

    launch(document=3, **FLUENCY_FIRST).open(page)
    answer(page, "f")
    page.keyboard.type("3")
    move(page, page.locator("#below .segment").first)
    click(page, "Your items")
    expect(page.locator("#items li")).to_have_count(2)
    assert "Source " not in page.content()
    move(page, page.locator("#unsaved-items button"))
    expect(page.locator("#stage input:checked")).to_be_enabled()
    assert "Source " not in page.content()
