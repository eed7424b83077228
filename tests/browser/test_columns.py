"""ESA and MQM with several translations side by side, and a campaign's own marks."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.paragraphs import ARABIC, ENGLISH, GERMAN, systems
from tests.browser.steps import answer, assert_accessible, current_item
from tests.browser.test_layout import LAPTOP, PHONE, SMALL_PHONE, assert_sound, out_of_sight
from tests.browser.test_protocol_screens import click, create, drag, opened, press, save

__all__ = ["create"]

IGNORES = "Ignores <the> instructions"
SOURCE = "The old ferry leaves on Monday."
FERRY = {
    "alpha": ["🌊 Die alte Fähre fährt am Dienstag ab."],
    "beta": ["Am Montag geht die alte Fähre."],
    "gamma": ["Das betagte Schiff legt am Dienstag los."],
}
TOUCH = {"has_touch": True, "is_mobile": True}


@pytest.fixture
def start(site, new_page):
    """Gives the rater's page, and a function for what is stored by segment and system."""

    def started(protocol, source, outputs, languages=("en", "de"), page=None, marks=(), **plan):
        plan["options"] = {"per_screen": len(outputs), "marks": list(marks)}
        campaign, (link,) = steps.launch_by_api(site, source, outputs, protocol, languages, **plan)

        def stored():
            rows = [row for row in steps.stored_ratings(site, campaign) if row["kind"] == "system"]
            return {(int(row["segment"]), row["system"]): said(row) for row in rows}

        return opened(new_page(**page or {}), link), stored

    return started


def said(row):
    """The score, then each error's words, category and severity."""
    errors = [
        (row[s["side"]][s["start"] : s["end"]] if s["end"] else "", s["category"], s["severity"])
        for s in json.loads(row["spans"] or "[]")
    ]
    return [row["score"] and float(row["score"]), *(" ".join(filter(None, e)) for e in errors)]


def card(page, words):
    return page.locator(".candidate").filter(has=page.locator(".sentence", has_text=words))


def word(page, words, text):
    return card(page, words).locator(".word").get_by_text(text, exact=True)


def turn_to(page, words):
    """By keyboard, wherever that translation stands."""
    for _ in steps.shown_translations(page):
        if words in page.locator(".markable:focus .sentence").text_content():
            return
        press(page, "t")
    raise AssertionError(words)


def test_an_error_in_shared_words_is_marked_in_each_translation_that_has_them(start):
    page, stored = start("esa", [SOURCE], FERRY, marks=[IGNORES])
    turn_to(page, "🌊")
    press(page, "Home", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "n")
    expect(card(page, "Montag").locator(".twin")).to_have_text(["alte", " ", "Fähre"])
    expect(card(page, "Schiff").locator(".twin")).to_have_count(0)
    press(page, "a", "m")
    expect(page.locator("mark.major")).to_have_text(["alte Fähre"] * 2)

    word(page, "Schiff", "Dienstag").click(modifiers=["Shift"])
    expect(page.locator("mark.minor")).to_have_text(["Dienstag"] * 2)
    word(page, "Schiff", "legt").click(modifiers=["Shift"])  # Only this one has it.
    press(page, "q", "q")
    own = card(page, "Schiff").get_by_role("listitem").filter(has_text=IGNORES)
    own.get_by_role("button", name="Mark it in").click()
    card(page, "🌊").get_by_role("listitem").filter(has_text=IGNORES).get_by_label("Remove").click()
    assert_accessible(page)

    page.reload()
    scores = {FERRY["alpha"][0]: "40", FERRY["beta"][0]: "100", FERRY["gamma"][0]: "7"}
    first, second, third = (scores[text] for text in steps.shown_translations(page))
    page.keyboard.type(f"{first}\n\n")
    expect(page.locator("#problem")).to_contain_text("Translation B needs a score")
    answer(page, f"{second}\n{third}")
    assert stored() == {
        (1, "alpha"): [40, "alte Fähre major", "Dienstag minor"],
        (1, "beta"): [100, "alte Fähre major", f"{IGNORES} major"],
        (1, "gamma"): [7, "legt minor", "Dienstag minor", f"{IGNORES} major"],
    }

    press(page, "b")
    current_item(page)
    word(page, "🌊", "Dienstag").click()  # Once saved, each error stands alone.
    save(page)
    assert [stored()[1, name][2] for name in ("alpha", "gamma")] == [
        "Dienstag major",
        "Dienstag minor",
    ]


def test_words_are_shared_only_where_their_place_is_beyond_doubt(start):
    page, _ = start("esa", [SOURCE], FERRY)
    cases = [
        ("der Hund und der Kater", (13, 16), "ein Hund und der Tiger", [13, 16]),
        ("der Hund bellt", (0, 3), "oder Hunde bellen", None),
        ("heute kam er zu uns", (0, 5), "er kam zu uns heute", [14, 19]),
        ("ja er kam zu uns", (0, 2), "er kam zu uns ja ja", None),
        ("die alte Fähre", (4, 14), "die alte rote Fähre", None),
        ("die alte Fähre", (6, 8), "eine alte Fähre", [7, 9]),
        ("a b", (1, 2), "a b c", None),
        ("昨日は東京に行った", (3, 5), "東京へ向かった", [0, 2]),
    ]
    found = page.evaluate(
        """async (cases) => {
          const { Comparison } = await import("/static/rater/diff.js");
          return cases.map(([a, [start, end], b]) => {
            const twin = new Comparison([a, b], "de").twin(0, { start, end }, 1);
            return twin && [twin.start, twin.end];
          });
        }""",
        cases,
    )
    assert found == [case[-1] for case in cases]


def test_mqm_errors_belong_to_the_chosen_translations_also_in_the_source(start):
    outputs = {"alpha": ["قال إن البيت صغير."], "beta": ["ذكر أن البيت ضخم."], "gamma": ["لا شيء."]}
    page, stored = start("mqm", ["𠮷田说房子很大。"], outputs, ("zh", "ar"), marks=[IGNORES])
    word(page, "ضخم", "ذكر").click()  # Left blank, so it was not meant.
    drag(page, "البيت صغير")
    expect(page.locator("mark.active")).to_have_text("البيت صغير")
    expect(page.locator(".sharing button:disabled")).to_have_count(2)
    press(page, *"11m")
    word(page, "ضخم", "البيت").click()
    press(page, *"a21n")

    drag(page, "房子")
    to_first = page.locator(".sharing").get_by_label(
        card(page, "صغير").locator("h2").text_content()
    )
    to_first.click()
    page.locator(".sharing").get_by_label(card(page, "ضخم").locator("h2").text_content()).click()
    expect(page.locator(".sharing [aria-pressed=true]")).to_have_count(1)
    assert_accessible(page)
    press(page, *"12m", "s")
    expect(page.locator(".passage mark")).to_have_text("房子")
    turn_to(page, "ضخم")
    expect(page.locator(".passage mark")).to_have_count(0)
    press(page, "q")
    expect(page.locator(".groups")).to_be_hidden()
    press(page, "n")
    page.locator("#submit").click()
    name = card(page, "شيء").locator("h2").text_content()
    expect(page.locator("#problem")).to_contain_text(f"{name}: Mark an error")
    answer(page, "0")
    grammar = "البيت Fluency/Grammar minor"
    assert stored() == {
        (1, "alpha"): [
            11,
            "房子 Accuracy/Omission major",
            grammar,
            "البيت صغير Accuracy/Mistranslation major",
        ],
        (1, "beta"): [2, grammar, f"{IGNORES} minor"],
        (1, "gamma"): [0],
    }


def test_in_a_document_systems_keep_their_columns_and_a_repeated_text_is_rated_once(start):
    outputs = {
        "alpha": ["Erster Satz hier.", "Guten Tag.", "Bis bald."],
        "beta": ["Ein Satz dort.", "Guten Tag.", "Bis bald."],
    }
    plan = {"documents": ["d"] * 3, "by_document": True, "scores_document": True}
    page, stored = start("esa", ["First.", "Hello.", "Bye."], outputs, **plan)
    left, right = outputs if "Erster" in steps.shown_translations(page)[0] else reversed(outputs)
    click(page, "Satz")
    answer(page, "80\n60")

    starts = "nodes => nodes.map((node) => Math.round(node.getBoundingClientRect().left))"
    columns = page.locator("#stage .sentence").evaluate_all(starts)
    assert page.locator(".closed .text").evaluate_all(starts) == columns * 2
    expect(page.locator("#above mark")).to_have_text("Satz")
    expect(page.locator("#above .head")).to_have_text(["1 ✓", "A 80", "B 60"])
    differing = page.locator("#above .differs").first
    expect(differing).to_have_css("box-shadow", "none")
    press(page, "d")
    expect(differing).not_to_have_css("box-shadow", "none")

    expect(page.locator("#stage h2").last).to_contain_text("same as A")
    click(page, "Tag")
    expect(page.locator("#stage mark")).to_have_text(["Tag"] * 2)
    assert_accessible(page)
    page.keyboard.type("90")
    page.locator("#below .target").nth(1).click()  # It saves, and leads into that translation.
    expect(page.locator("#above .segment")).to_have_count(2)
    current_item(page)
    page.keyboard.type("8t85")  # The first one's 8 must not make them the same again.
    save(page)
    press(page, *"70", "Enter")
    expect(page.locator("#problem")).to_be_empty()
    answer(page, "50")
    assert stored() == {
        (1, left): [80, "Satz minor"],
        (1, right): [60],
        (2, left): [90, "Tag minor"],
        (2, right): [90, "Tag minor"],
        (3, left): [85],
        (3, right): [8],
    }


def test_a_click_on_a_closed_segments_bar_saves_opens_and_scores(start):
    outputs = {"alpha": ["Eins.", "Zwei."], "beta": ["Eins!", "Zwei!"]}
    page, stored = start("esa", ["One.", "Two."], outputs, documents=["d"] * 2, by_document=True)
    left, right = outputs if "." in steps.shown_translations(page)[0] else reversed(outputs)
    page.keyboard.type("10\n20")
    bar = page.locator("#below .track").last
    bar.click(position={"x": bar.bounding_box()["width"] - 3, "y": 8})
    expect(page.get_by_role("textbox", name="Translation B")).to_have_value("100")
    page.locator("#above .track").first.click()  # One that has its score only leads there.
    expect(page.locator("#below .head")).to_have_text(["2 ● Draft", "A", "B 100"])
    expect(page.get_by_role("textbox", name="Translation A")).to_have_value("10")
    save(page)
    answer(page, "30")
    assert stored() == {(1, left): [10], (1, right): [20], (2, left): [30], (2, right): [100]}


def test_practice_and_a_flag_with_several_translations(start):
    error = {"start": 0, "end": 4, "severity": "major"}
    practice = {"source": "Good", "texts": ["Gut", "Böse"], "explanation": "B says the opposite."}
    practice["expected"] = {"scores": [95, 10], "spans": [[], [error]]}
    page, stored = start("esa", [SOURCE], FERRY, marks=[IGNORES], tutorial=[practice])
    page.keyboard.type("90\n")
    press(page, "Home", "m", *"15", "Enter")
    expect(page.locator("#verdict")).to_contain_text("That agrees")
    expect(page.locator(".expected mark")).to_have_text("Böse")
    assert_accessible(page)
    save(page)
    page.keyboard.type("55ftext was cut")
    expect(page.locator("#comment")).to_have_value("text was cut")
    page.locator("#submit").click()
    expect(page.locator("#ending")).to_contain_text("All done")
    assert list(stored().values()) == [[""]] * 3
    press(page, "b")
    expect(page.get_by_role("textbox", name="Translation A")).to_have_value("55")


def test_a_mark_from_the_form_is_given_to_a_single_translation(create, page, new_page):
    fields = {"Your own marks": f"Too formal\n{IGNORES}\n"}
    link = create("Error span annotation", [SOURCE], {"alpha": FERRY["alpha"]}, fields)
    rater = opened(new_page(), link)
    press(rater, "o", "w", "w", "q", "q", "q")
    expect(rater.locator(".errors li")).to_have_text(
        ["Something is missing Minor×", f"{IGNORES} Major×"]
    )
    answer(rater, "30")
    page.get_by_role("link", name="Results").click()
    page.locator("#errors > summary").click()
    marks = page.locator("#errors table").last
    expect(marks.locator("th, td")).to_have_text(
        ["System", "Too formal", IGNORES, "alpha", "0.0%", "100.0%"]
    )


@pytest.mark.parametrize(
    ("protocol", "count", "texts"), [("esa", 4, GERMAN), ("mqm", 3, ARABIC)], ids=["esa", "mqm"]
)
def test_the_columns_fit_a_laptop_and_stack_on_phones(start, new_page, protocol, count, texts):
    plan = {"language": "de", "selection": [2], "marks": ["Anweisungen nicht befolgt"]}
    languages = ("en", "ar" if texts is ARABIC else "de")
    laptop = {"viewport": {"width": LAPTOP[0], "height": LAPTOP[1]}}
    page, _ = start(protocol, ENGLISH, systems(texts, count), languages, laptop, **plan)
    press(page, "i", "Home", "a")
    boxes = [text.bounding_box() for text in page.locator(".sentence").all()]
    assert [box["y"] for box in boxes] == pytest.approx([boxes[0]["y"]] * (count + 1), abs=1)
    assert (
        out_of_sight(
            page, "mark.active, .palette button" if protocol == "mqm" else "input[type=range]"
        )
        == []
    )
    assert_sound(page, LAPTOP, (1024, 700))

    size = {"viewport": {"width": PHONE[0], "height": PHONE[1]}}
    phone = opened(new_page(color_scheme="dark", **size, **TOUCH), page.url)
    assert len({text.bounding_box()["x"] for text in phone.locator(".candidate").all()}) == 1
    phone.locator(".candidate").last.locator(".word").nth(20).scroll_into_view_if_needed()
    assert out_of_sight(phone, ".passage h2") == []
    assert_sound(phone, PHONE, SMALL_PHONE)
    phone.locator(".candidate").last.locator(".word").nth(20).tap()
    assert out_of_sight(phone, "mark") == []
    assert_sound(phone, SMALL_PHONE, PHONE)
    assert_accessible(phone)
