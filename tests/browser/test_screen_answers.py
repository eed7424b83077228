"""Drafts and conflicts rely on each screen's `read` and `write`."""

from itertools import product

import pytest

from campaigns.protocols import protocols
from tests.browser.steps import current_item, launch_by_api


def span(start, end, severity, side="target", **more):
    return {"side": side, "start": start, "end": end, "severity": severity, **more}


def criteria(*pairs, revealed):
    return {"scores": [{"fluency": f, "adequacy": a} for f, a in pairs], "revealed": revealed}


PAIRS = [{"scores": scores} for scores in ([None, None], [None, 2], [2, None], [1, 2])]
GRAMMAR = {"category": "Fluency/Grammar"}
# Each protocol's answers, from the untouched one over unfinished ones to a whole one.
ANSWERS = {
    "da": [{"scores": [None]}, {"scores": [0]}, {"scores": [73]}],
    "sxs-adequacy": PAIRS,
    "sxs-fluency": PAIRS,
    "ranking": PAIRS,
    "adequacy-fluency": [
        criteria((None, None), (None, None), revealed=False),
        criteria((None, None), (2, None), revealed=False),
        criteria((3, None), (2, None), revealed=False),
        criteria((3, None), (2, 5), revealed=True),
        criteria((1, 1), (4, 4), revealed=True),
    ],
    "esa": [
        {"scores": [None], "spans": [[]]},
        {"scores": [None], "spans": [[span(2, 5, "major"), span(None, None, "minor")]]},
        {"scores": [40], "spans": [[span(0, 1, "minor"), span(6, 8, "minor")]]},
    ],
    "mqm": [
        {"spans": [None]},
        {"spans": [[]]},
        {"spans": [[span(2, 5, None, category=None), span(6, 8, "major", category=None)]]},
        {"spans": [[span(0, 3, "minor", "source", **GRAMMAR), span(2, 5, None, **GRAMMAR)]]},
    ],
    "postedit": [
        {"edited": "🌊 ein {name} 0", "keystrokes": 0},
        {"edited": "", "keystrokes": 3},
        {"edited": "\n zwei\tZeilen\n", "keystrokes": 12},
    ],
}
OPTIONS = {"adequacy-fluency": {"fluency_first": True}, "postedit": {"scratch": False}}
# What a new screen reads and shows once these answers are written to it in turn.
AFTER = """async (sequences) => {
  const { config } = await import("/static/rater/page.js");
  const { draw } = await import(config.screen);
  return sequences.map(([item, ...answers]) => {
    const screen = draw(item);
    const holder = document.createElement("div");
    holder.append(...screen.nodes.filter(Boolean));
    for (const answer of answers) screen.write(answer);
    const inputs = [...holder.querySelectorAll("input, textarea")];
    const values = inputs.map(({ value, checked }) => [value, checked]);
    return [screen.read(), [holder.innerHTML.replace(/score-\\d+/g, ""), values]];
  });
}"""


@pytest.mark.parametrize("key", protocols())
def test_write_restores_what_read_gave_and_leaves_nothing_of_the_answer_before(site, new_page, key):
    texts = [f"🌊 ein {{name}} {n}" for n in range(2 if protocols()[key].side_by_side else 1)]
    outputs = {f"system{n}": [text] for n, text in enumerate(texts)}
    _, (link,) = launch_by_api(site, ["One"], outputs, key, options=OPTIONS.get(key, {}))
    (page := new_page()).goto(link)
    current_item(page)
    item = {"source": "One", "candidates": [{"text": text} for text in texts]}
    answers = ANSWERS[key]

    alone = page.evaluate(AFTER, [[item, answer] for answer in answers])
    assert [read for read, _ in alone] == answers
    in_turn = page.evaluate(AFTER, [[item, old, new] for old, new in product(answers, answers)])
    assert in_turn == alone * len(answers)
    cleared = page.evaluate(AFTER, [[item, old, {}] for old in answers])
    assert cleared == [alone[0]] * len(answers)
