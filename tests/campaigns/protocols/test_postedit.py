"""A post-edit is stored as it was written, and a plan holds only what can be answered."""

import pytest

from campaigns.protocols.postedit import LONGEST_TEXT, PROTOCOL
from evalsite.common.errors import InputError
from tests.browser.steps import read_csv
from tests.builders import make_campaign, make_draft, make_testset
from tests.campaigns.answers import work

STRINGS = [
    "Eins\nZwei",
    "Eins\r\n\r\nZwei\r\n",
    "\n\tName: ",
    " a\rb\u2028c",
    "Eins\n-zwei\r\ndrei",
]
NO_SCRATCH = {"options": {"scratch": False, "lowest_match": 50}}


def stored(edited, offer, source="One"):
    settings = PROTOCOL.default_settings()
    return PROTOCOL.read_answers({"edited": edited}, [offer], settings, source)[0]["edited"]


def as_in_a_text_box(text):
    return text.replace("\r\n", "\n").replace("\r", "\n")


@pytest.mark.parametrize(
    ("source", "offer", "edited", "expected"),
    [
        ("One", "Eins\r\nZwei", "Eins\n\nDrei\t4", "Eins\r\n\r\nDrei\t4"),
        ("One\nTwo", "", "Eins\r\n  Zwei\n", "Eins\n  Zwei"),
        ("One\nTwo\n", "Eins Zwei", "Eins\nZwei\n", "Eins\nZwei\n"),
        ("Name: ", "", " Name: ", "Name: "),
        ("One", "\tEins", "\tZwei ", "\tZwei"),
        ("One", "Eins", " Eins \r\n\n zwei  drei\n", "Eins zwei  drei"),
    ],
)
def test_line_breaks_and_outer_spaces_stay_where_the_string_has_them(
    source, offer, edited, expected
):
    assert stored(edited, offer, source) == expected


@pytest.mark.parametrize("language", ["de", "zh"])
def test_an_unchanged_string_is_the_same_in_the_exports_and_has_no_edits(project, api, language):
    strings = [*STRINGS, "他说：&amp;quot;好&amp;quot;。", "它的's 价格是1.,5元..."]
    testset = make_testset(project, len(strings), outputs={"a": strings}, target_lang=language)
    campaign = make_campaign(testset, "postedit", raters=1, settings=NO_SCRATCH)
    rater, path = campaign.participants.get(), f"/api/v1/campaigns/{campaign.pk}/"
    work(rater, lambda item: {"edited": as_in_a_text_box(item["candidates"][0]["text"])})

    reference = api.post(f"{path}reference/", {"name": "PE"}).json()["id"]
    assert testset.outputs.get(pk=reference).texts == strings
    rows = read_csv(b"".join(api.get(f"{path}ratings.csv").streaming_content))
    assert len(rows) == len(strings) and all(row["edited"] == row["target"] for row in rows)
    assert api.get(f"{path}results/").json()["systems"][0]["hter"] == 0


def test_the_longest_text_can_be_answered():
    text = "🌊" * LONGEST_TEXT
    assert stored(text, text) == text
    with pytest.raises(InputError, match="at most 20,000 characters"):
        stored(f"{text}!", text)


@pytest.mark.parametrize("where", ["beta", "the source"])
def test_a_plan_with_a_text_too_long_to_answer_is_refused(project, where):
    short, long = ["Satz"] * 4, ["Satz", "Satz", "x" * (LONGEST_TEXT + 1), "Satz"]
    source, beta = (long, short) if where == "the source" else (short, long)
    testset = make_testset(project, 4, source=source, outputs={"alpha": short, "beta": beta})
    with pytest.raises(InputError, match=f"Segment 3 has 20,001 characters in {where}, but post-"):
        make_draft(testset, "postedit")
    assert make_draft(testset, "esa")
