"""Placeholders, and the differences between texts."""

import json
from random import Random

import pytest
from playwright.sync_api import expect
from rapidfuzz.distance import LCSseq

from mtcore.files.limits import MOST_CHARACTERS
from tests.browser import steps
from tests.browser.steps import current_item, launch_by_api, launch_table
from tests.browser.test_protocol_screens import press

PLACEHOLDERS = [
    *("%(name)s", "%(count)d", "%s", "%d", "%1$s", "%.2f", "%@", "%lld", "%1", "%%", "%USER%"),
    *("{0}", "{}", "{name}", "{0:N2}", "{n, number}", "{{name}}", "{{ a.b }}", "${n}", "%{n}"),
    *("{ $user }", "{% url %}", "$NAME$", "<b>", "</b>", "<br />", '<x id="1"/>', "<g1>", "</0>"),
    *("<a href='/a?b=c' class=d>", "&amp;", "&#160;", "&#x2F;"),
]
PROSE = [
    *("50% sure", "a < b", "a < b and c > d", "a <b and c> d", "100 % die", "50%ige", "5%-os"),
    *("20%discount", "%50", "%2,5", "R&D; AT&T", "$5 or $6", "{a, b, c}", "I <3 you >.<"),
    *("<me@example.org>", "example.org/my%20site/caf%C3%A9", "example.org/%d0%bf"),
]
ARABIC = 'مرحبا %(name)s %(count)s لديك <x id="1"/> رسائل {0}.'
INSIDE = ["%(name)s", "%(count)s", '<x id="1"/>', "{0}"]
# For each placeholder, the left edge of each of its characters.
EDGES = """(node, placeholders) => {
  const edges = [];
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (let at = 0; at < walker.currentNode.length; at++) {
      const range = new Range();
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      edges.push(range.getBoundingClientRect().left);
    }
  }
  return placeholders.map((own) => edges.slice(node.textContent.indexOf(own)).slice(0, own.length));
}"""


@pytest.fixture
def start(site, new_page):
    def open_first_item(source, outputs, protocol, languages=("ar", "ar"), **plan):
        campaign, (link,) = launch_by_api(site, source, outputs, protocol, languages, **plan)
        page = new_page(viewport={"width": 1800, "height": 900})
        page.goto(link)
        current_item(page)
        return page, campaign

    return open_first_item


def assert_readable(text):
    """Each placeholder runs from left to right, and they follow each other from right to left."""
    edges = text.evaluate(EDGES, INSIDE)
    assert all(own == sorted(own) for own in edges)
    assert edges[0][0] > edges[1][0]
    assert text.text_content() == ARABIC
    copy = "node => (getSelection().selectAllChildren(node), getSelection().toString())"
    assert text.evaluate(copy).strip() == ARABIC


def test_placeholders_are_told_from_prose(start):
    page, _ = start(["One"], {"alpha": ["Eins"]}, "da")
    find = """async ([texts, language]) => {
      const { placeholdersIn } = await import("/static/placeholders.js");
      return texts.map((t) => placeholdersIn(t, language).map((p) => t.slice(p.start, p.end)));
    }"""
    in_sentences = [f"مرحبا {placeholder}." for placeholder in PLACEHOLDERS]
    assert page.evaluate(find, [in_sentences, "ar"]) == [[own] for own in PLACEHOLDERS]
    assert page.evaluate(find, [PROSE, "en"]) == [[]] * len(PROSE)
    assert page.evaluate(find, [["%5 indirim, %dx%d"], "tr"]) == [["%d", "%d"]]


def test_placeholders_are_whole_in_sources_context_and_differences(start):
    outputs = {"alpha": [ARABIC] * 2, "beta": [ARABIC.replace("count", "total")] * 2}
    page, _ = start([ARABIC] * 2, outputs, "sxs-adequacy", context=True, highlight=True)
    assert sorted(page.locator("mark").all_text_contents()) == ["%(count)s", "%(total)s"]
    texts = page.locator("#stage .text", has_text="count").all()
    assert len(texts) == 3
    for text in texts:
        assert_readable(text)


def test_placeholders_are_whole_in_the_rows_of_a_document(site, new_page):
    rows = [{"document": "one", "source": "Hello", "alpha": ARABIC}] * 2
    _, link = launch_table(site, rows, "ar", protocol="da", by_document=True)
    page = new_page(viewport={"width": 1800, "height": 900})
    page.goto(link)
    current_item(page)
    expect(page.locator(".segment .target .placeholder")).to_have_text(INSIDE)
    expect(page.locator(".segment .placeholder").first).to_have_css("direction", "ltr")


def test_a_placeholder_is_marked_as_one_unit(start, site, page):
    rater, campaign = start([ARABIC], {"alpha": [ARABIC]}, "mqm")
    text = rater.locator(".candidate .sentence")
    text.get_by_text('<x id="1"/>').click()
    press(rater, *"11m")
    box = text.get_by_text("%(name)s").bounding_box()
    rater.mouse.move(box["x"] + 20, box["y"] + box["height"] / 2)
    rater.mouse.down()
    rater.mouse.move(box["x"] + 50, box["y"] + box["height"] / 2, steps=2)
    rater.mouse.up()
    press(rater, *"11n", "Control+ArrowLeft", "Control+ArrowLeft", *"21n")
    assert_readable(text)
    steps.answer(rater, "")
    (row,) = steps.stored_ratings(site, campaign)
    assert [ARABIC[s["start"] : s["end"]] for s in json.loads(row["spans"])] == INSIDE[:3]

    page.set_viewport_size({"width": 1800, "height": 900})
    page.goto(f"/campaigns/{campaign}/errors/")
    expect(page.locator(".text.target .placeholder")).to_have_text(INSIDE)
    assert_readable(page.locator(".text.source"))


def test_a_right_to_left_post_edit_is_repeated_with_its_placeholders_whole(start):
    page, _ = start(["Hello"], {"alpha": ["مرحبا"]}, "postedit", options={"scratch": False})
    expect(page.locator(".reading")).to_be_empty()
    page.locator(".editor textarea").fill(ARABIC)
    assert_readable(page.locator(".reading .text"))


def test_differences_are_marked_in_the_longest_text(start):
    words = [f"w{n % 997:03}" for n in range(MOST_CHARACTERS // 5)]
    changed = ["diff" if n % 2000 == 7 else word for n, word in enumerate(words)]
    outputs = {"alpha": [" ".join(words)], "beta": [" ".join(changed)]}
    page, _ = start(["Long"], outputs, "sxs-fluency", ("en", "de"), highlight=True)
    marked = page.locator("mark").all_text_contents()
    assert sorted(marked) == sorted(words[7::2000] + ["diff"] * 10)


def test_the_fewest_words_are_marked(start):
    page, _ = start(["One"], {"alpha": ["Eins"]}, "da")
    random = Random(1)
    pairs = [[random.choices("abcd", k=random.randrange(80)) for _ in "ab"] for _ in range(200)]
    unmarked = page.evaluate(
        """async (pairs) => {
          const { withDifferences } = await import("/static/rater/diff.js");
          const shown = (pair) => withDifferences(pair.map((words) => words.join(" ")), "en");
          return pairs.map((pair) => shown(pair).map((text) => {
            for (const mark of text.querySelectorAll("mark")) mark.remove();
            return text.textContent.replaceAll(" ", "");
          }));
        }""",
        pairs,
    )
    for pair, (left, right) in zip(pairs, unmarked, strict=True):
        assert left == right and len(left) == LCSseq.similarity(*pair)
