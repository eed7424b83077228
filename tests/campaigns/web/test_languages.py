"""The rater's page in other languages."""

import gettext
import re

import pytest

from campaigns.locale import LANGUAGES
from campaigns.locale.__main__ import catalogue_path, phrases, translations
from campaigns.protocols import protocols
from tests.builders import make_campaign, make_testset


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en"}))
def test_every_phrase_is_translated_and_compiled(language):
    """If this fails, run `python -m campaigns.locale` and translate what it names."""
    written = translations(language)
    assert set(written) == set(phrases())
    with catalogue_path(language).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for phrase, translation in written.items():
        assert compiled.gettext(phrase) == translation
        slots = [sorted(re.findall(r"\{\w+\}|%+", text)) for text in (phrase, translation)]
        assert slots[0] == slots[1]


@pytest.mark.parametrize("protocol", protocols().values(), ids=protocols())
def test_a_german_browser_gets_the_page_in_german(client, project, protocol):
    link = make_campaign(make_testset(project), protocol.key).participants.first()
    page = client.get(link.get_absolute_url(), headers={"Accept-Language": "fr, de-AT;q=0.8"}).text
    assert '<html lang="de">' in page and "Speichern und weiter" in page
    assert translations("de")[protocol.question] in page
    assert protocol.instructions[:30] not in page


def test_the_raters_choice_beats_the_researchers_and_is_remembered(client, project):
    campaign = make_campaign(make_testset(project), language="de")
    link = campaign.participants.first().get_absolute_url()
    assert "Gar nicht" in client.get(link, headers={"Accept-Language": "en"}).text
    assert "Not at all" in client.get(f"{link}?language=en").text
    assert "Not at all" in client.get(f"{link}?language=nonsense").text


def test_a_researchers_own_words_and_pages_are_not_translated(editor, project):
    campaign = make_campaign(make_testset(project), language="de", settings={"instructions": "All"})
    assert ">All</p>" in editor.get(campaign.participants.first().get_absolute_url()).text
    form = editor.post(
        campaign.get_absolute_url(), {"raters": ""}, headers={"Accept-Language": "de"}
    )
    assert "This field is required" in form.text
