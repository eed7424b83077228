"""A key gives what the rater meant by it, on any keyboard and wherever they last clicked."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import current_item, launch_by_api, launch_table, stored_ratings
from tests.browser.test_protocol_screens import PHONE, press

TWO = {"alpha": ["ein rotes Haus"], "beta": ["ein blaues Haus"]}
ONE = {"alpha": ["ein rotes Haus"]}
EDITING = {"protocol": "postedit", "options": {"scratch": False}}


@pytest.fixture
def start(site, new_page):
    def open_first_item(outputs=ONE, device=None, **plan):
        source = ["a red house"] * len(outputs["alpha"])
        campaign, (link,) = launch_by_api(site, source, outputs, **plan)
        page = new_page(**device or {})
        page.goto(link)
        current_item(page)
        return page, lambda: stored_ratings(site, campaign)

    return open_first_item


def strike(page, key, code, **more):
    """A key of another layout, which Playwright's keyboard does not have."""
    session = page.context.new_cdp_session(page)
    event = {"key": key, "code": code, **({"text": key} if len(key) == 1 else {}), **more}
    session.send("Input.dispatchKeyEvent", {"type": "keyDown", **event})
    session.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})


def chosen(page):
    return page.locator(".candidate").evaluate_all(
        "cards => cards.map(card => card.querySelector(':checked')?.value)"
    )


@pytest.mark.parametrize("protocol", ["da", "esa"])
def test_a_score_is_typed_on_any_keyboard_after_a_click_on_the_source(start, protocol):
    page, _ = start(protocol=protocol)
    box = page.get_by_role("textbox")
    for digits, places, score in [
        ("75", "75", "75"),
        ("٤٢", "42", "42"),
        ("۹۰", "90", "90"),
        ("３８", "38", "38"),
        ("é-", "26", "26"),  # A French keyboard, without Shift.
    ]:
        box.fill("")
        page.get_by_text("a red house").click()
        for digit, place in zip(digits, places, strict=True):
            strike(page, digit, f"Digit{place}")
        assert (box.input_value(), page.get_by_role("slider").input_value()) == (score, score)
    box.fill("٦١")  # A phone's keyboard sends no keys.
    assert page.get_by_role("slider").input_value() == "61"


def test_a_tablet_with_a_keyboard_takes_digits(start):
    page, _ = start(device=PHONE)
    page.keyboard.type("64")
    assert page.get_by_role("textbox").input_value() == "64"


@pytest.mark.parametrize("protocol", ["sxs-adequacy", "ranking"])
def test_a_digit_goes_to_the_translation_that_was_clicked(start, protocol):
    page, _ = start(TWO, protocol=protocol)
    page.locator(".candidate .sentence").last.click()
    strike(page, "!", "Digit1", modifiers=8)  # With Shift.
    assert chosen(page) == [None, None]
    strike(page, "٢", "Digit2")
    assert chosen(page) == [None, "2"]
    page.locator(".candidate .sentence").first.click()
    page.get_by_text("a red house").click()
    press(page, "1")
    assert chosen(page) == ["1", "2"]


def test_marking_keys_work_after_a_click_elsewhere_and_go_by_their_letter(start):
    page, _ = start(protocol="mqm")
    page.get_by_text("rotes").click()
    page.locator(".task h1").click()
    press(page, *"21")
    strike(page, ",", "KeyM")  # A French keyboard has its M elsewhere.
    expect(page.locator(".errors li")).to_contain_text("Grammar · No severity yet")
    strike(page, "ь", "KeyM")
    expect(page.locator(".errors li")).to_contain_text("Grammar · Major")


def test_a_held_key_acts_once(start):
    page, _ = start()
    for key in "5c":
        for _ in range(3):
            page.keyboard.down(key)
        page.keyboard.up(key)
    assert page.get_by_role("textbox", name="Score").input_value() == "5"
    assert page.locator("#comment").input_value() == ""


def test_a_held_enter_presses_a_button_once(start):
    page, _ = start(protocol="esa")
    page.get_by_role("button", name="Missing").click()
    page.evaluate("window.clicks = 0; addEventListener('click', () => clicks++)")
    for button in (page.locator("#instructions summary"), page.get_by_title("Change")):
        button.focus()
        for _ in range(4):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
    assert page.evaluate("clicks") == 2


def test_after_a_click_on_the_source_a_translator_goes_on_writing(start):
    page, stored = start(**EDITING)
    box, source = page.locator(".editor textarea"), page.get_by_text("a red house")
    press(page, "End")
    source.click()
    expect(box).to_be_focused()  # Else an input method would miss the first key.
    source.dblclick(position={"x": 25, "y": 12})
    assert page.evaluate("getSelection().toString()").strip() == "red"
    press(page, "Enter")
    page.locator(".task h1").click()
    press(page, "Space")
    page.locator(".task h1").click()
    page.keyboard.type("für ")
    page.locator(".task h1").click()
    strike(page, "Dead", "Equal")
    expect(box).to_be_focused()
    page.keyboard.insert_text("é")
    page.get_by_role("button", name="Restore").focus()
    page.keyboard.type("bc")
    assert box.input_value() == "ein rotes Haus für ébc"
    expect(page.locator("#flag")).to_have_attribute("aria-pressed", "false")
    assert stored() == []
    press(page, "Alt+f")
    expect(page.locator("#flag")).to_have_attribute("aria-pressed", "true")


def test_a_text_that_is_too_long_is_kept_and_named(start):
    page, _ = start(**EDITING)
    box = page.locator(".editor textarea")
    box.select_text()
    page.keyboard.insert_text("Wort " * 4001)
    press(page, "Control+Enter")
    expect(page.locator("#problem")).to_contain_text("20005 characters. The limit is 20000.")
    assert len(box.input_value()) == 20_005


def test_a_string_keeps_its_lines_and_takes_new_ones(site, new_page):
    offers = {"kept": "\n Eins\r\n\tZwei ", "changed": "Eins\nZwei"}
    table = [{"source": f"{name}\nlines", "alpha": offer} for name, offer in offers.items()]
    campaign, link = launch_table(site, table, "de", **EDITING)
    (page := new_page()).goto(link)
    while item := current_item(page):
        if "changed" in page.locator(".passage .sentence").inner_text():
            press(page, "Control+End", "Enter", *"Drei")
        press(page, "Control+Enter")
        expect(page.locator(f"[data-assignment='{item}']")).to_have_count(0)
    rows = {row["source"].split()[0]: row for row in stored_ratings(site, campaign)}
    assert rows["kept"]["edited"] == rows["kept"]["target"]
    assert rows["kept"]["edited"].endswith(offers["kept"])
    assert rows["changed"]["edited"] == "Eins\nZwei\nDrei"
