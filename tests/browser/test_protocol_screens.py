"""Criteria, ranking, ESA and MQM, each from the campaign's form to its export."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import assert_accessible, current_item

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def create(site, page):
    """Makes a campaign for one rater through the form, and returns that rater's link."""

    def create(protocol, source, outputs, fields=(), checked=(), languages=("de", "en")):
        with site.api(site.token) as api:
            data = {"name": protocol, "source_lang": languages[0], "target_lang": languages[1]}
            files = {"source": ("source.txt", "\n".join(source))}
            testset = api.post("testsets/", data=data, files=files).json()["id"]
            for system, lines in outputs.items():
                files = {"file": ("output.txt", "\n".join(lines))}
                api.post(f"testsets/{testset}/outputs/", data={"system": system}, files=files)
        page.goto(f"/testsets/{testset}/")
        page.get_by_role("link", name="New campaign").click()
        page.get_by_role("heading", name=protocol, exact=True).click()
        steps.unfold(page)
        for label, value in {"Raters": "1", **dict(fields)}.items():
            page.get_by_label(label, exact=True).fill(value)
        for label in checked:
            page.get_by_label(label).check()
        assert_accessible(page)
        page.get_by_role("button", name="Review the plan").click()
        page.get_by_role("button", name="Launch").click()
        return page.get_by_role("button", name="Copy link").first.get_attribute("data-copy")

    return create


def opened(page, link):
    page.goto(link)
    current_item(page)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page):
    steps.answer(page, "")


def exported(page, *headings):
    page.get_by_role("link", name="Results").click()
    for heading in headings:
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
    assert_accessible(page)
    campaign = page.url.split("/")[-3]
    return steps.read_csv(page.request.get(f"/campaigns/{campaign}/ratings.csv").body())


def marks(row):
    """What a row's offsets point at in its own texts."""
    return [
        (None if s["start"] is None else row[s["side"]][s["start"] : s["end"]], s["severity"])
        for s in json.loads(row["spans"])
    ]


def ends_of(page, words):
    """Points just inside the first and the last character of these words, wherever they stand."""
    return page.evaluate(
        """words => {
          const text = [...document.querySelectorAll(".markable .sentence")]
            .find(({ textContent }) => textContent.includes(words));
          const point = (offset, atEnd) => {
            const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
            while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
            const range = new Range();
            range.setStart(walker.currentNode, offset);
            range.setEnd(walker.currentNode, offset + 1);
            const { left, right, top, bottom } = range.getBoundingClientRect();
            return [atEnd === (text.dir === "rtl") ? left + 1 : right - 1, (top + bottom) / 2];
          };
          const start = text.textContent.indexOf(words);
          return [point(start, false), point(start + words.length - 1, true)];
        }""",
        words,
    )


def click(page, word):
    page.mouse.click(*ends_of(page, word)[0])


def drag(page, words):
    start, end = ends_of(page, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def swipe(page, words):
    (x, y), (last_x, _) = ends_of(page, words)
    touch = page.context.new_cdp_session(page)
    for step in range(6):
        point = {"x": x + (last_x - x) * step / 5, "y": y}
        event = {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        touch.send("Input.dispatchTouchEvent", event)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_fluency_is_scored_before_the_source_is_shown(create, page, new_page):
    outputs = {"alpha": ["The house is red."], "beta": ["House green is."]}
    link = create("Adequacy and fluency", ["Das Haus ist rot."], outputs, checked=["fluency first"])
    rater = opened(new_page(), link)
    good = [text.startswith("The") for text in steps.shown_translations(rater)]
    press(rater, "3", "Enter")
    expect(rater.locator("#problem")).to_contain_text("Translation B, Fluency")
    assert "Haus" not in rater.content()
    assert_accessible(rater)
    press(rater, "ArrowUp", *("5" if is_good else "2" for is_good in good), "Enter")
    expect(rater.locator(".passage")).to_contain_text("Das Haus ist rot.")
    rater.reload()
    fluency = rater.get_by_role("group", name="A, Fluency")
    expect(fluency.get_by_role("radio").first).to_be_disabled()
    assert_accessible(rater)
    steps.answer(rater, "".join("4" if is_good else "1" for is_good in good))
    rows = exported(page, "Adequacy", "Fluency")
    assert {(row["system"], row["criterion"]): float(row["score"]) for row in rows} == {
        ("alpha", "adequacy"): 4,
        ("alpha", "fluency"): 5,
        ("beta", "adequacy"): 1,
        ("beta", "fluency"): 2,
    }


def test_ranks_are_given_by_keyboard_and_by_touch(create, page, new_page):
    outputs = {f"system{n}": [f"Text {n} of one.", f"Text {n} of two."] for n in range(6)}
    link = create("Ranking", ["Eins.", "Zwei."], outputs)
    rater = opened(new_page(color_scheme="dark"), link)
    given = dict(zip(steps.shown_translations(rater), [2, 1, 2, 5, 3], strict=True))
    press(rater, *"2125", "Enter")
    expect(rater.locator("#problem")).to_contain_text("Translation E needs a rank")
    press(rater, "3")
    expect(rater.locator(".order")).to_contain_text("B > A = C > E > D")
    assert_accessible(rater)
    save(rater)

    phone = opened(new_page(**PHONE), link)
    for index, text in enumerate(steps.shown_translations(phone)):
        given[text] = 5 - index
        phone.locator(".candidate").nth(index).get_by_role("radio").nth(4 - index).tap()
    assert_accessible(phone)
    phone.get_by_role("button", name="Save and next").tap()
    expect(phone.locator("#ending")).to_contain_text("All done")
    assert {row["target"]: float(row["score"]) for row in exported(page)} == given
    expect(page.locator("main")).to_contain_text("Expected wins")


def test_esa_spans_are_marked_by_mouse_keyboard_and_touch(create, page, new_page):
    text = "🌊 The cafe\u0301 👩‍🍳 opens very late today."
    link = create("Error span annotation", ["Eins.", "Zwei.", "Drei."], {"alpha": [text] * 3})
    rater = opened(new_page(), link)
    drag(rater, " opens ver")
    click(rater, "today")
    click(rater, "The")
    click(rater, "today")
    rater.get_by_role("listitem").filter(has_text="The").get_by_label("Remove").click()
    rater.get_by_role("button", name="Missing").click()
    assert_accessible(rater)
    rater.reload()
    expect(rater.locator("mark")).to_have_text(["opens ver", "today"])
    steps.answer(rater, "40")

    press(rater, *["ArrowRight"] * 3, "Shift+ArrowRight", "m", "End", "Space", "Delete")
    press(rater, "Home", *["Control+ArrowRight"] * 8, "Control+Shift+ArrowRight", "n", "Enter")
    expect(rater.locator("#problem")).to_contain_text("needs a score")
    steps.answer(rater, "7")

    phone = opened(new_page(color_scheme="dark", **PHONE), link)
    phone.touchscreen.tap(*ends_of(phone, "The")[0])
    swipe(phone, "pens ve")
    expect(phone.locator("mark")).to_have_text(["The", "opens very"])
    assert_accessible(phone)
    phone.get_by_role("textbox", name="Score").fill("100")
    save(phone)
    assert {float(row["score"]): marks(row) for row in exported(page, "Errors")} == {
        40: [("opens ver", "minor"), ("today", "major"), (None, "minor")],
        7: [("cafe\u0301 👩‍🍳", "major"), ("fe\u0301", "minor")],
        100: [("The", "minor"), ("opens very", "minor")],
    }


def test_mqm_errors_are_classified_in_chinese_and_arabic(create, page, new_page):
    source, target = "𠮷田说房子很大。", "قال إن البيت صغير جدًا."
    weights = {"Weights": "Major 10\nMinor 1"}
    link = create("MQM", [source] * 2, {"alpha": [target] * 2}, weights, languages=("zh", "ar"))
    rater = opened(new_page(), link)
    drag(rater, "صغير جد")
    rater.get_by_role("button", name="Mistranslation").click()
    assert_accessible(rater)
    press(rater, "Enter")
    expect(rater.locator("#problem")).to_contain_text("needs a severity")
    rater.get_by_role("button", name="Major").click()
    click(rater, "قال")  # Left without a category, so it was not meant.
    drag(rater, "房子")
    press(rater, *"12n", "s", "Home", "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "n", *"21")
    expect(rater.locator(".errors li")).to_have_count(3)
    save(rater)
    press(rater, "Enter")
    expect(rater.locator("#problem")).to_contain_text("No errors")
    steps.answer(rater, "0")
    press(rater, "b")
    expect(rater.get_by_role("button", name="No errors")).to_have_attribute("aria-pressed", "true")
    current_item(rater)
    press(rater, "b")
    expect(rater.locator(".passage mark")).to_have_text("房子")

    first, second = exported(page, "Error categories")
    assert marks(first) == [("房子", "minor"), ("البيت صغير", "minor"), ("صغير جدً", "major")]
    categories = [span["category"] for span in json.loads(first["spans"])]
    assert categories == ["Accuracy/Omission", "Fluency/Grammar", "Accuracy/Mistranslation"]
    assert (float(first["score"]), float(second["score"]), second["spans"]) == (12, 0, "[]")
    page.locator("#errors > summary").click()
    page.get_by_role("link", name="See them on the text").click()
    expect(page.locator(".target mark")).to_have_text(["البيت", "صغير", "جدً"])
    assert_accessible(page)


def test_the_screen_gives_the_offsets_of_the_shared_case(shared, site, new_page):
    case = json.loads((shared / "cases/table_span_offsets/expected.json").read_text())["segments"]
    spans = {segment["target"]: segment["span"] for segment in case}
    source = [segment["source"] for segment in case]
    campaign, (link,) = steps.launch_by_api(site, source, {"alpha": list(spans)}, "mqm")
    rater = opened(new_page(), link)
    while current_item(rater):
        click(rater, spans[steps.shown_translations(rater)[0]]["text"])
        steps.answer(rater, "11m")
    rows = steps.stored_ratings(site, campaign)
    assert len(rows) == len(case)
    for row in rows:
        (span,) = json.loads(row["spans"])
        assert all(span[key] == spans[row["target"]][key] for key in ("side", "start", "end"))
