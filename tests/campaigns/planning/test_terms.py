from campaigns.collecting import answers
from campaigns.collecting.blinding import item_for_rater, preview_items
from campaigns.deleting import delete
from campaigns.models import LaunchGlossary
from campaigns.planning.material import Material
from mtcore.files.input_file import InputFile
from mtcore.models import StoredGlossary
from mtcore.scoring.glossary_changes import set_glossary
from tests.builders import make_campaign, make_draft, make_testset

SENTENCE = {"source": "sentence", "targets": ["Satz"], "forbidden": ["Urteil"], "note": "Grammar"}


def with_glossary(testset, row="sentence,Satz,Urteil,Grammar"):
    set_glossary(
        testset, InputFile("terms.csv", f"en,de,forbidden,note\n{row}\nkey,Taste\n".encode())
    )
    return testset


def first_item(campaign):
    return item_for_rater(campaign, answers.next_item(campaign.participants.first()))


def test_raters_keep_the_terms_of_the_launch_also_on_screens_that_are_planned_later(project):
    testset = make_testset(project)
    before = make_campaign(testset)
    campaign = make_campaign(with_glossary(testset))
    with_glossary(testset, "source,Quelle")
    assert first_item(campaign)["terms"] == [SENTENCE]
    assert "terms" not in first_item(before)
    segment = testset.segments.first()
    assert [term["source"] for term in Material.of(campaign).shown(segment)["terms"]] == [
        "sentence"
    ]
    assert "terms" not in Material.of(before).shown(segment)
    assert preview_items(make_draft(testset))[0]["terms"][0]["source"] == "source"


def test_no_terms_are_sent_where_the_source_is_not_shown(project):
    testset = with_glossary(make_testset(project), "sentence|wording,Satz")
    assert "terms" not in first_item(make_campaign(testset, settings={"against": "reference"}))


def test_a_glossary_goes_with_its_test_set_and_its_copy_with_its_campaign(project):
    testset = with_glossary(make_testset(project))
    campaign = make_campaign(testset)
    campaign.state = campaign.State.CLOSED
    campaign.save()
    delete(campaign)
    assert not LaunchGlossary.objects.exists()
    delete(testset)
    assert not StoredGlossary.objects.exists()
