"""Each protocol in Firefox: one item by keys with a reload halfway, and one by mouse."""

import json

import pytest

from tests.browser.firefox import running_firefox
from tests.browser.paragraphs import ARABIC, ENGLISH, GERMAN, systems
from tests.browser.steps import launch_by_api, stored_ratings
from tests.running_site import wait_for

LAPTOP = (1366, 640)


@pytest.fixture(scope="module")
def firefox():
    with running_firefox() as rater:
        rater.resize(*LAPTOP)
        yield rater


@pytest.fixture
def start(site, firefox):
    """Opens a campaign on two paragraphs. Returns a function that ends it and gives the export."""

    def open_campaign(protocol, count=1, texts=GERMAN, **plan):
        languages = ("en", "ar" if texts is ARABIC else "de")
        outputs = systems(texts[:2], count)
        campaign, (link,) = launch_by_api(site, ENGLISH[:2], outputs, protocol, languages, **plan)
        firefox.open(f"{link}?language=de")
        for size in [(320, 568), LAPTOP]:
            firefox.resize(*size)
            assert firefox.layout_faults() == []

        def finish():
            assert firefox.item() == "end"
            wait_for(lambda: firefox.texts("#saved") == ["✓ Alles gespeichert"], "saving", 120)
            return stored_ratings(site, campaign)

        return finish

    firefox.errors.clear()
    yield open_campaign
    assert not firefox.errors


def shown(firefox):
    return firefox.texts(".candidate .sentence")


def scores(rows):
    return {row["target"]: float(row["score"]) for row in rows}


def marks(rows):
    return {
        row["target"]: [
            (row[span["side"]][span["start"] : span["end"]], span["severity"], span["category"])
            for span in json.loads(row["spans"])
        ]
        for row in rows
    }


def click_point(firefox, scale, value):
    firefox.all(f".scale input[value='{value}']")[scale].click()


def test_direct_assessment(start, firefox):
    finish = start("da", texts=ARABIC)
    (first,) = shown(firefox)
    firefox.type("73")
    firefox.reload()
    firefox.save_by_key()
    (second,) = shown(firefox)
    firefox.click("[type=range]")
    firefox.save_by_click()
    assert scores(finish()) == {first: 73, second: 50}


@pytest.mark.parametrize("protocol", ["sxs-adequacy", "sxs-fluency", "ranking"])
def test_two_translations_on_a_row_of_points(start, firefox, protocol):
    finish = start(protocol, 2)
    first = shown(firefox)
    firefox.type("2")
    firefox.reload()
    firefox.type("1")
    firefox.save_by_key()
    second = shown(firefox)
    click_point(firefox, 0, 1)
    click_point(firefox, 1, 2)
    firefox.save_by_click()
    assert scores(finish()) == dict(zip(first + second, [2, 1, 1, 2], strict=True))


def test_fluency_before_adequacy(start, firefox):
    finish = start("adequacy-fluency", options={"fluency_first": True})
    (first,) = shown(firefox)
    assert firefox.texts(".passage .sentence") == []
    firefox.type("4", firefox.keys.ENTER)
    firefox.reload()
    assert firefox.texts(".passage .sentence")[0] in ENGLISH
    firefox.type("2")
    firefox.save_by_key()
    (second,) = shown(firefox)
    click_point(firefox, 0, 5)
    firefox.click(".passage button")
    click_point(firefox, 1, 3)
    firefox.save_by_click()
    assert {(row["target"], row["criterion"]): float(row["score"]) for row in finish()} == {
        (first, "fluency"): 4,
        (first, "adequacy"): 2,
        (second, "fluency"): 5,
        (second, "adequacy"): 3,
    }


def test_error_span_annotation(start, firefox):
    finish = start("esa")
    (first,) = shown(firefox)
    firefox.type(firefox.keys.HOME, firefox.keys.RIGHT, "m")
    firefox.reload()
    firefox.type("35")
    firefox.save_by_key()
    (second,) = shown(firefox)
    words = firefox.all(".candidate .word")
    firefox.drag(words[1], words[3])
    firefox.click("[type=range]")
    firefox.save_by_click()
    rows = finish()
    assert scores(rows) == {first: 35, second: 50}
    assert marks(rows) == {
        first: [(first.split()[1], "major", "")],
        second: [(" ".join(second.split()[1:4]), "minor", "")],
    }


def test_mqm(start, firefox):
    finish = start("mqm", texts=ARABIC)
    (first,) = shown(firefox)
    firefox.type(firefox.keys.HOME, firefox.keys.LEFT, " 11m")
    firefox.reload()
    firefox.save_by_key()
    (second,) = shown(firefox)
    firefox.click(".passage .word", "will")
    assert firefox.layout_faults() == []
    firefox.click(".palette button", "Auslassung")
    firefox.click(".palette button", "Leicht")
    firefox.save_by_click()
    assert marks(finish()) == {
        first: [(first.split()[1], "major", "Accuracy/Mistranslation")],
        second: [("will", "minor", "Accuracy/Omission")],
    }


def test_post_editing(start, firefox):
    finish = start("postedit", options={"scratch": False})
    keys = firefox.keys

    def with_control(key):
        firefox.actions().key_down(keys.CONTROL).send_keys(key).key_up(keys.CONTROL).perform()

    (first,) = shown(firefox)
    with_control("a")
    firefox.type("Für die Fähre")
    firefox.reload()
    firefox.move_on(lambda: with_control(keys.ENTER))
    (second,) = shown(firefox)
    firefox.type("Unsinn ")
    firefox.click(".editor button")  # Restores the suggestion.
    firefox.save_by_click()
    edits = {row["target"]: row["edited"] for row in finish()}
    assert edits == {first: "Für die Fähre", second: second}


def test_a_whole_document(start, firefox):
    finish = start("da", documents=["ferry"] * 2, by_document=True, scores_document=True)
    firefox.move_on(lambda: firefox.click("#below .segment"))
    firefox.type("20")
    firefox.save_by_key()
    firefox.type("10")
    firefox.reload()
    firefox.save_by_key()
    firefox.type("90")
    firefox.save_by_key()
    rows = finish()
    assert {row["source"]: float(row["score"]) for row in rows if row["kind"] == "system"} == {
        ENGLISH[0]: 10,
        ENGLISH[1]: 20,
    }
    assert [float(row["score"]) for row in rows if row["kind"] == "document"] == [90]


def test_a_document_in_columns(start, firefox):
    plan = {"documents": ["ferry"] * 2, "by_document": True, "options": {"per_screen": 2}}
    finish = start("esa", 2, **plan)
    first = shown(firefox)
    columns = [text.rect["x"] for text in firefox.all("#stage .sentence")]
    assert [text.rect["x"] for text in firefox.all(".closed .text")] == pytest.approx(
        columns, abs=1
    )
    firefox.click(".candidate .word", "Fähre")
    firefox.type("a10", firefox.keys.ENTER, "20")
    firefox.move_on(lambda: firefox.click("#below .track"))
    second = shown(firefox)
    firefox.type(firefox.keys.ENTER, "40")
    firefox.save_by_key()
    rows = finish()
    assert [scores(rows)[text] for text in first + second] == pytest.approx([10, 20, 50, 40], abs=1)
    assert [marks(rows)[text] for text in first] == [[("Fähre", "minor", "")]] * 2
