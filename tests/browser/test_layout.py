"""The rater's screens, measured on a laptop and on phones, in German and with Arabic text."""

import pytest
from playwright.sync_api import expect

from tests.browser.paragraphs import ARABIC, ENGLISH, GERMAN, systems
from tests.browser.steps import LAYOUT_FAULTS, answer, assert_accessible, current_item
from tests.browser.steps import launch_by_api as launch

# What the browsers' own bars leave of each screen.
LAPTOP, PHONE, SMALL_PHONE = (1366, 640), (390, 664), (320, 568)
ABOVE_A_KEYBOARD = (320, 270)
PARAGRAPH, SENTENCE = [2], [3]
PROTOCOLS = {
    "da": (1, GERMAN, {}),
    "sxs-adequacy": (2, GERMAN, {}),
    "sxs-fluency": (2, ARABIC, {}),
    "adequacy-fluency": (2, ARABIC, {}),
    "ranking": (2, GERMAN, {}),
    "esa": (1, ARABIC, {}),
    "mqm": (1, GERMAN, {}),
    "postedit": (1, ARABIC, {"options": {"scratch": False}}),
}
_OUT_OF_SIGHT = """nodes => nodes.filter((node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const seen = (y) => node.contains(document.elementFromPoint((left + right) / 2, y));
    return !seen(top + 3) || !seen(bottom - 3);
}).map((node) => node.outerHTML.slice(0, 80))"""


@pytest.fixture
def link_to(site):
    def launched(protocol, selection=PARAGRAPH, **plan):
        count, texts, own = PROTOCOLS[protocol]
        languages = ("en", "ar" if texts is ARABIC else "de")
        plan = own | {"language": "de"} | ({"selection": selection} if selection else {}) | plan
        return launch(site, ENGLISH, systems(texts, count), protocol, languages, **plan)[1][0]

    return launched


@pytest.fixture
def visit(new_page):
    def opened(link, size, **options):
        viewport, is_phone = {"width": size[0], "height": size[1]}, size != LAPTOP
        page = new_page(viewport=viewport, has_touch=is_phone, is_mobile=is_phone, **options)
        page.goto(link)
        current_item(page)
        return page

    return opened


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    settle(page)


def fold_instructions(page):
    expect(page.locator("#instructions")).to_have_attribute("open", "")
    page.locator("#instructions summary").click()
    settle(page)


def assert_sound(page, *sizes):
    for size in sizes:
        resize(page, size)
        assert page.evaluate(LAYOUT_FAULTS) == [], size


def out_of_sight(page, selector):
    """Those of these elements that the rater cannot see whole without scrolling."""
    assert page.locator(selector).count()
    return page.locator(selector).evaluate_all(_OUT_OF_SIGHT)


def type_size(page):
    script = "node => parseFloat(getComputedStyle(node).fontSize)"
    return page.locator(".candidate .sentence").first.evaluate(script)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_paragraph_is_seen_with_its_controls_on_a_laptop_and_works_on_phones(
    link_to, visit, protocol
):
    link = link_to(protocol)
    laptop = visit(link, LAPTOP)
    expect(laptop.locator("#instructions .by-keys")).to_be_visible()
    expect(laptop.locator("#instructions .by-taps")).to_be_hidden()
    fold_instructions(laptop)
    assert out_of_sight(laptop, ".sentence, #stage :is(input, button):visible") == []
    assert type_size(laptop) >= 16
    assert_sound(laptop, LAPTOP)

    phone = visit(link, PHONE, color_scheme="dark")
    expect(phone.locator("#instructions .by-taps")).to_be_visible()
    assert "Enter" not in phone.locator("body").inner_text()
    assert_sound(phone, PHONE, SMALL_PHONE)
    assert_accessible(phone)


def test_the_type_fits_each_item_and_the_scale_stays_put(site, visit):
    source = [ENGLISH[2], ENGLISH[1] * 2, ENGLISH[1] * 5]
    target = [GERMAN[2], GERMAN[1] * 2, GERMAN[1] * 5]
    _, (link,) = launch(site, source, {"alpha": target})
    page = visit(link, LAPTOP)
    fold_instructions(page)
    sizes, places = {}, []
    while current_item(page):
        sizes[len(page.locator(".candidate .sentence").text_content())] = type_size(page)
        places.append(page.get_by_role("slider").bounding_box())
        assert out_of_sight(page, "#stage input") == []
        answer(page, "50")
    assert [sizes[len(text)] for text in target] == [20.8, 16, 16]
    assert all(place == pytest.approx(places[0], abs=2) for place in places)


def test_a_chosen_size_holds_for_every_campaign_in_the_browser(link_to, visit):
    page = visit(link_to("da", SENTENCE), LAPTOP)
    for _ in range(3):
        page.get_by_role("button", name="Größere Schrift").click()
    assert type_size(page) == 32
    page.keyboard.type("40")  # The keys still go to the score.
    expect(page.get_by_role("textbox")).to_have_value("40")
    page.goto(link_to("mqm"))
    current_item(page)
    assert type_size(page) == 32
    assert_sound(page, LAPTOP, SMALL_PHONE)
    page.get_by_role("button", name="Auto").click()
    page.reload()
    current_item(page)
    assert type_size(page) == 16


@pytest.mark.parametrize("size", [LAPTOP, (800, 1000), PHONE, SMALL_PHONE], ids=str)
def test_the_marked_word_stays_in_sight_while_its_category_is_chosen(site, visit, size):
    _, (link,) = launch(site, [ENGLISH[1] * 3], {"alpha": [GERMAN[1] * 3]}, "mqm", language="de")
    page = visit(link, size)
    for side in (".candidate", ".passage"):
        for word in (0, 130, -2):
            page.locator(f"{side} .word").nth(word).click()
            expect(page.locator(".palette")).to_be_visible()
            settle(page)
            assert out_of_sight(page, "mark.active, .palette .row button") == [], (side, word)
            page.keyboard.type("63")
            assert out_of_sight(page, "mark.active") == [], (side, word)
            page.keyboard.type("n")
    page.locator(".errors button").first.click()  # The list is far below this word.
    settle(page)
    assert out_of_sight(page, "mark.active") == []
    assert_sound(page, size)


def test_a_short_original_stays_in_view_on_a_phone_and_covers_nothing(site, visit):
    _, (link,) = launch(site, ENGLISH[2:], systems(GERMAN[2:], 5), "ranking", language="de")
    page = visit(link, SMALL_PHONE)
    assert_sound(page, SMALL_PHONE)
    page.get_by_role("radio").last.scroll_into_view_if_needed()
    assert out_of_sight(page, ".passage .sentence") == []


@pytest.mark.parametrize(
    ("protocol", "scale", "points"),
    [
        ("da", "0-100", [0, 20, 40, 100]),
        ("da", "0-9", [0, 1, 8, 9]),
        ("sxs-fluency", "1-4", [1, 2, 3, 4]),
    ],
    ids=["slider", "ten points", "four points"],
)
def test_a_researchers_long_labels_stay_whole(link_to, visit, protocol, scale, points):
    words = [
        "Unverständlich",
        "Überarbeitungsbedürftig",
        "Zufriedenstellend",
        "Veröffentlichungsreif",
    ]
    labels = dict(zip(points, words, strict=True))
    page = visit(link_to(protocol, SENTENCE, scale=scale, labels=labels), PHONE)
    assert_sound(page, PHONE, SMALL_PHONE, LAPTOP)


def test_a_phones_keyboard_does_not_hide_what_is_typed(link_to, visit):
    page = visit(link_to("postedit", SENTENCE), SMALL_PHONE)
    page.get_by_role("button", name="Kommentar").tap()
    resize(page, ABOVE_A_KEYBOARD)
    for box in ("#comment", ".editor textarea"):
        page.locator(box).focus()
        page.keyboard.type("gut")
        assert out_of_sight(page, box) == []


def test_a_message_does_not_cover_the_control_that_it_asks_for(link_to, visit):
    page = visit(link_to("da"), SMALL_PHONE)
    page.locator("#submit").tap()
    expect(page.locator("#problem")).to_contain_text("Punktzahl")
    settle(page)
    assert out_of_sight(page, "#stage input") == []


def test_two_answers_and_the_list_of_items_on_phones(link_to, visit):
    link = link_to("sxs-adequacy", None)
    phone, laptop = visit(link, PHONE), visit(link, LAPTOP)
    answer(laptop, "23")
    phone.keyboard.type("45\n")
    expect(phone.locator(".versions")).to_be_visible()
    assert_sound(phone, PHONE, SMALL_PHONE)
    phone.locator("#list").tap()
    expect(phone.locator("#saved-items li")).to_have_count(1)
    assert_sound(phone, PHONE, SMALL_PHONE)
    assert_accessible(phone)


def test_practice_a_document_and_a_dead_link_on_phones(link_to, visit):
    practice = {"source": ENGLISH[2], "texts": [ARABIC[2], ARABIC[0]], "explanation": GERMAN[0]}
    link = link_to(
        "adequacy-fluency",
        None,
        options={"fluency_first": True},
        tutorial=[practice | {"expected": {"scores": [{"adequacy": 5, "fluency": 5}] * 2}}],
        documents=["first", "second", "second"],
        by_document=True,
        scores_document=True,
    )
    page = visit(link, PHONE)
    assert_sound(page, PHONE, SMALL_PHONE)
    page.keyboard.type("44\n33\n")
    expect(page.locator("#verdict")).to_be_visible()
    assert_sound(page, PHONE, SMALL_PHONE)
    assert_accessible(page)
    page.locator("#skip").tap()
    page.get_by_role("button", name="Das Dokument als Ganzes").wait_for()
    assert_sound(page, PHONE, SMALL_PHONE)
    page.get_by_role("button", name="Das Dokument als Ganzes").tap()
    expect(page.locator(".whole")).to_be_visible()
    assert_sound(page, PHONE, SMALL_PHONE)
    page.goto("/r/withdrawn/?language=de")
    assert_sound(page, SMALL_PHONE)
    assert_accessible(page)
