import random
from types import SimpleNamespace

import pytest

from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import open_translator
from mtcore.nmt.results import TooLong, Translation, check_lengths
from mtcore.nmt.sentences import BySentence, split_sentences
from mtcore.nmt.settings import Decoding
from tests.mtcore.nmt import toy


def bracketed(texts, languages=("en", "de")):
    def translate(sentences, decoding):
        check_lengths(sentences, 100)
        return [Translation(f"<{text}>", cut="cut" in text) for text in sentences]

    whole = SimpleNamespace(translate=translate, provenance={}, device="")
    return BySentence(whole, languages, lambda text: True).translate(texts, Decoding())


@pytest.mark.parametrize(
    ("languages", "text", "expected"),
    [
        (
            ("en", "de"),
            "St. Louis slept.  He ran!\n\nOh.",
            "<St. Louis slept.>  <He ran!>\n\n<Oh.>",
        ),
        (("en", "de"), "A title\n  and a line", "<A title>\n  <and a line>"),
        (("en", "de"), "1. Stir it. 2. Wait.", "1. <Stir it.> 2. <Wait.>"),
        (("en", "de"), "👍🏽 So good ❤️❤️", "👍🏽 <So good> ❤️❤️"),
        (("en", "de"), "😂😂", "😂😂"),
        (("en", "de"), "One.\n***\nTwo.", "<One.>\n***\n<Two.>"),
        (("de", "en"), "Am 3. Mai kam sie. Er ging.", "<Am 3. Mai kam sie.> <Er ging.>"),
        (("ja", "en"), "晴れです。雨です。", "<晴れです。> <雨です。>"),
        (("en", "zh-TW"), "It rains. It pours.\nOh.", "<It rains.><It pours.>\n<Oh.>"),
        (("en", "th"), "It rains. It pours.", "<It rains.> <It pours.>"),
        (("", ""), "It rains. It pours.", "<It rains.> <It pours.>"),
        (("en", "de"), "42", "<42>"),
    ],
)
def test_sentences_are_translated_alone_and_joined_as_they_were(languages, text, expected):
    assert bracketed([text], languages)[0].text == expected


def test_a_long_quotation_is_split_too():
    sentences = [f"This is what happened on day {n} of the long journey." for n in range(6)]
    (found,) = bracketed([f"She said: “{' '.join(sentences)}” Then she left."])
    assert found.sentences == 7


def test_no_character_is_lost_in_splitting():
    draw = random.Random(1)
    parts = [
        "Word",
        "word",
        ".",
        ". ",
        "!",
        " ",
        "\n",
        "\r\n",
        "\t",
        '"',
        "(",
        "。",
        "3",
        "😀",
        "\u2028",
    ]
    for _ in range(500):
        text = "".join(draw.choices(parts, k=draw.randrange(200)))
        sentences = split_sentences(text, draw.choice(["en", "ja", "de"]))
        assert "".join(each.text + each.gap for each in sentences) == text.strip()


def test_a_sentences_fault_is_its_segments():
    assert [each.cut for each in bracketed(["Fine.", "", "Fine. It is cut."])] == [
        False,
        False,
        True,
    ]
    with pytest.raises(TooLong, match="Segment 2:"):
        bracketed(["One. Two. Three.", f"Short. A{'a' * 100}."])


def test_our_model_gets_sentences_only_where_a_text_is_longer_than_it_knows(toy_model):
    assert 6 <= ModelFolder(toy_model).read()["usual_source_tokens"] <= 9
    lines, system = toy.sides(5, seed=3)[0], open_translator(toy_model, "en", "de")
    *alone, long, short = system.translate([*lines, "\n".join(lines), "dog\ncat"], Decoding())
    assert long.text == "\n".join(each.text for each in alone)
    assert (long.sentences, short.sentences) == (5, 1)
