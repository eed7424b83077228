"""A finger or a mouse gives only the answer that it was aimed at."""

import pytest
from playwright.sync_api import expect

from tests.browser.fingers import Finger, middle
from tests.browser.steps import current_item, launch_by_api
from tests.browser.test_protocol_screens import PHONE, press

SOURCE = "The committee met on Tuesday, and it agreed to put off the vote until next spring. " * 3
TARGET = "Der Ausschuss tagte am Dienstag und beschloss, die Wahl bis zum Frühjahr zu vertagen."
WORDS = TARGET.replace(",", "").rstrip(".").split()
SMALL_PHONE = PHONE | {"viewport": {"width": 390, "height": 664}}


@pytest.fixture
def start(site, new_page):
    def open_first_item(protocol, device=SMALL_PHONE, systems=1, **plan):
        outputs = {f"system{n}": [TARGET + "!" * n] * 2 for n in range(systems)}
        _, (link,) = launch_by_api(site, [SOURCE] * 2, outputs, protocol, **plan)
        page = new_page(**device)
        page.goto(link)
        current_item(page)
        return page

    return open_first_item


def low_on_the_screen(page, locator):
    """Scrolls it to just above the footer, where whatever opens below it has to move the page."""
    locator.evaluate("node => node.scrollIntoView({ block: 'end' })")
    return middle(locator)


def word(page, text):
    return page.locator(".candidate .word").get_by_text(text, exact=True)


def test_a_tap_on_a_word_chooses_no_category(start):
    page = start("mqm")
    finger = Finger(page)
    for number, text in enumerate(WORDS):
        finger.tap(low_on_the_screen(page, word(page, text)), times=1 + number % 2)
        assert page.locator(".errors li").all_text_contents() == [f"{text} No severity yet×"]
        expect(page.locator("mark.active")).to_be_in_viewport()
        press(page, "Escape")


@pytest.mark.parametrize("by_touch", [True, False])
def test_opening_a_finished_mark_leaves_it_as_it_is(start, by_touch):
    page = start("mqm", SMALL_PHONE if by_touch else {"viewport": {"width": 900, "height": 600}})
    for text in WORDS[::3]:
        word(page, text).click()
        press(page, *"21n")
    marked = page.locator(".errors li").all_text_contents()
    assert len(marked) == 5
    finger = Finger(page)
    for text in WORDS[::3]:
        point = low_on_the_screen(page, word(page, text))
        if by_touch:
            finger.tap(point)
        else:
            page.mouse.dblclick(*point)
        assert page.locator(".errors li").all_text_contents() == marked
        expect(page.locator("mark.active")).to_have_text(text)
        press(page, "Escape")


@pytest.mark.parametrize("by_touch", [True, False])
def test_a_double_press_removes_one_error(start, by_touch):
    page = start("esa", SMALL_PHONE if by_touch else {})
    for text in ("Der", "die", "bis"):
        word(page, text).click()
    # Equally wide, so that the next one's button comes to lie where this one's was.
    page.locator(".errors").evaluate("list => (list.style.display = 'grid')")
    page.locator(".errors").evaluate("list => (list.style.direction = 'rtl')")
    point = low_on_the_screen(page, page.get_by_label("Remove").first)
    if by_touch:
        Finger(page).tap(point, times=2)
    else:
        page.mouse.dblclick(*point)
    assert page.locator(".errors li").all_text_contents() == ["die Minor×", "bis Minor×"]


def test_two_quick_taps_on_a_word_still_make_an_error_major(start):
    page = start("esa")
    Finger(page).tap(low_on_the_screen(page, word(page, "Dienstag")), times=2)
    assert page.locator(".errors li").all_text_contents() == ["Dienstag Major×"]


def test_a_double_tap_that_shows_the_source_gives_no_score(start):
    page = start("adequacy-fluency", systems=3, options={"fluency_first": True})
    press(page, *"345")
    # Whatever the layout, a score is what comes to lie under the finger.
    page.get_by_role("button", name="Show it").evaluate(
        """button => addEventListener("click", ({ clientX, clientY }) => {
          const { style } = document.querySelector(".points label:has(:enabled)");
          const place = `left: ${clientX - 9}px; top: ${clientY - 9}px`;
          style.cssText = `position: fixed; z-index: 9; ${place}`;
        }, { once: true })"""
    )
    Finger(page).tap(low_on_the_screen(page, page.get_by_role("button", name="Show it")), times=2)
    expect(page.locator(".passage")).to_contain_text("committee")
    assert page.locator(":checked:enabled").count() == 0


def test_a_double_tap_saves_one_post_edit(start):
    page = start("postedit", options={"scratch": False})
    first, point, finger = current_item(page), middle(page.locator("#submit")), Finger(page)
    finger.tap(point)
    expect(page.locator(f"[data-assignment='{first}']")).to_have_count(0)
    second = current_item(page)
    page.evaluate("addEventListener('click', () => (window.pressed = true))")
    finger.tap_again(point)
    assert not page.evaluate("window.pressed")
    assert current_item(page) == second


def test_the_slider_takes_taps_and_sideways_drags_but_not_scrolling(start):
    page = start("da")
    slider, box, finger = page.get_by_role("slider"), page.get_by_role("textbox"), Finger(page)
    page.evaluate("document.querySelector('main').style.paddingBlock = '100vh'")

    def scroll_from(offset, right=0):
        x, y = low_on_the_screen(page, slider)
        before = page.evaluate("scrollY")
        finger.swipe((x + offset, y), right, down=-150)
        assert page.evaluate("scrollY") > before

    scroll_from(-60)
    assert box.input_value() == ""
    finger.tap(low_on_the_screen(page, slider))
    assert box.input_value() == "50"
    scroll_from(0, right=40)
    scroll_from(70)
    finger.swipe(low_on_the_screen(page, slider), right=-100, down=-85)  # A slanted thumb.
    finger.swipe(low_on_the_screen(page, slider), right=80, lifts=False)
    assert (box.input_value(), slider.input_value()) == ("50", "50")

    reach = slider.bounding_box()["width"] / 2 - 3
    finger.swipe(low_on_the_screen(page, slider), right=-reach, down=10)
    assert box.input_value() == "0"
    x, y = low_on_the_screen(page, slider)
    finger.tap((x + reach, y))
    assert box.input_value() == "100"
    page.reload()
    expect(box).to_have_value("100")


def test_the_slider_follows_a_mouse_the_keys_and_a_screen_reader(start):
    page = start("da", {"has_touch": True})
    slider, box = page.get_by_role("slider"), page.get_by_role("textbox")
    box.focus()
    press(page, "PageDown", "ArrowDown")  # These were meant to scroll.
    assert box.input_value() == ""
    x, y = low_on_the_screen(page, slider)
    Finger(page).tap((x, y))
    page.mouse.move(x - 50, y)
    page.mouse.down()
    page.mouse.move(0, y, steps=3)
    page.mouse.up()
    assert box.input_value() == "0"
    box.press("ArrowUp")
    assert box.input_value() == "1"
    Finger(page).tap(low_on_the_screen(page, slider))
    slider.fill("70")  # A screen reader sets the value, with no pointer and no key.
    assert box.input_value() == "70"
    slider.press("ArrowRight")
    assert box.input_value() == "71"


def test_scrolling_from_a_rank_gives_none(start):
    page = start("ranking", systems=4)
    rank = page.get_by_role("radio").nth(5)
    Finger(page).swipe(low_on_the_screen(page, rank), right=20, down=-120)
    assert page.locator(":checked").count() == 0


def test_scrolling_from_a_word_marks_nothing(start):
    page = start("esa")
    finger = Finger(page)
    for right, down in [(0, -120), (50, 120), (90, 75)]:
        finger.swipe(low_on_the_screen(page, word(page, "Ausschuss")), right, down)
        assert page.locator("mark").count() == 0


def test_a_touch_that_stops_a_moving_page_marks_nothing(start):
    page = start("esa")
    finger, first = Finger(page), word(page, "Ausschuss")
    finger.swipe(low_on_the_screen(page, first), down=-40)
    finger.tap_again(middle(first))
    assert page.locator("mark").count() == 0
    finger.tap(middle(first))
    expect(page.locator("mark")).to_have_text("Ausschuss")
