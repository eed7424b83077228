"""The rater's page in other languages."""

import gettext
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command

from campaigns.locale import LANGUAGES
from campaigns.protocols import protocols
from campaigns.protocols.adequacy_fluency import ADEQUACY_AND_FLUENCY
from campaigns.protocols.typology import TYPOLOGY
from tests.builders import make_campaign, make_testset

ROOT = Path(__file__).resolve().parents[3]


def catalogue(language, root=ROOT):
    return root / "campaigns" / "locale" / language / "LC_MESSAGES" / "django.po"


def translations(language, root=ROOT):
    """What the compiled catalogue holds, without its header."""
    with catalogue(language, root).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    return {phrase: translation for phrase, translation in compiled.items() if phrase}


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en"}))
def test_every_phrase_is_translated_and_compiled(language, tmp_path, monkeypatch, settings):
    """If this fails, run `make translations` and translate what it names."""
    for folder in ("campaigns", "templates"):  # A copy, as the commands write beside the source.
        skipped = shutil.ignore_patterns("*.mo", "__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=skipped)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "campaigns" / "locale"]
    call_command("makemessages", locale=[language], no_obsolete=True)
    call_command("compilemessages", locale=[language])

    compare = ["msgcmp", catalogue(language), catalogue(language, tmp_path)]
    missing_or_unused = subprocess.run(compare, capture_output=True, text=True)
    assert (missing_or_unused.stderr, missing_or_unused.returncode) == ("", 0)
    assert translations(language) == translations(language, tmp_path)
    for phrase, translation in translations(language).items():
        slots = [sorted(re.findall(r"\{\w+\}|%+", text)) for text in (phrase, translation)]
        assert slots[0] == slots[1]


def test_all_the_protocols_wording_is_marked_for_translation():
    wording = [level for category in TYPOLOGY for level in category.split("/")]
    for protocol in protocols().values():
        wording += [protocol.question, protocol.instructions, *protocol.scale.labels.values()]
    for criterion in ADEQUACY_AND_FLUENCY:
        wording += [criterion["name"], criterion["question"], *criterion["labels"]]
    assert set(wording) <= set(translations("de"))


@pytest.mark.parametrize("protocol", protocols().values(), ids=protocols())
def test_a_german_browser_gets_the_page_in_german(client, project, protocol):
    link = make_campaign(make_testset(project), protocol.key).participants.first()
    page = client.get(link.get_absolute_url(), headers={"Accept-Language": "fr, de-AT;q=0.8"}).text
    assert '<html lang="de">' in page and "Speichern und weiter" in page
    assert translations("de")[protocol.question] in page
    assert protocol.instructions[:30] not in page


@pytest.mark.parametrize("protocol", ["da", "sxs-adequacy", "ranking"])
def test_a_campaign_that_stored_an_earlier_default_still_gets_it_in_german(
    client, project, protocol
):
    today = protocols()[protocol].instructions
    stored = today.replace("the original or the reference", "the upper text")
    campaign = make_campaign(make_testset(project), protocol, settings={"instructions": stored})
    link = campaign.participants.first().get_absolute_url()
    assert "Lesen Sie den oberen Text" in client.get(f"{link}?language=de").text
    assert "Read the upper text" in client.get(f"{link}?language=en").text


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
