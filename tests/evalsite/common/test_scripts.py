import langcodes
import pytest
from langcodes.data_dicts import LIKELY_SUBTAGS

from campaigns.comparison.differences import marked
from evalsite.common.languages import base_language
from evalsite.common.scripts import has_spaces, words

# The ISO 15924 codes of the scripts without spaces.
UNSPACED = {"Hans", "Hant", "Jpan", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}


def test_a_language_has_spaces_unless_its_usual_script_has_none():
    languages = [tag for tag in LIKELY_SUBTAGS if "-" not in tag]
    unspaced = {tag for tag in languages if langcodes.get(tag).maximize().script in UNSPACED}
    assert unspaced >= {"bo", "dz", "ja", "km", "lo", "my", "th", "yue", "zh"}
    assert {tag for tag in languages if not has_spaces(tag)} == unspaced


@pytest.mark.parametrize("tag", ["zh", "ZH", "zh-Hant", "zh_TW"])
def test_case_script_and_region_leave_the_base_language(tag):
    assert base_language(tag) == "zh" and not has_spaces(tag)


@pytest.mark.parametrize("text", ["中文", "かな", "カナ", "ไท", "ລວ", "កខ", "ကခ", "ཀཁ"])
def test_words_and_differences_go_by_character_in_the_same_scripts(text):
    assert words(f"ab{text}") == ["ab", *text]
    assert marked(f"ab{text}", f"ab{text[0]}") == [(f"ab{text[0]}", False), (text[1], True)]
