"""Giving a campaign its raters, by ticking people and by typing names."""

import pytest
from bs4 import BeautifulSoup
from django.core.exceptions import ValidationError

from campaigns.models import Campaign, Person
from campaigns.planning.settings import stored_values
from campaigns.web.people.fields import RatersField
from evalsite.accounts.projects import create_project
from tests.builders import make_campaign, make_draft, make_testset
from tests.campaigns.people.helpers import make_person, names_in
from tests.campaigns.planning.test_settings import shown


@pytest.fixture
def testset(project):
    return make_testset(project)


def post_campaign(api, testset, **raters):
    outputs = list(testset.outputs.values_list("pk", flat=True))
    body = {"name": "N", "testset": testset.pk, "protocol": "da", "outputs": outputs}
    return api.post("/api/v1/campaigns/", body | raters)


def send_form(editor, address, **typed):
    values = shown(editor.get(address)) | typed
    return editor.post(address, {name: v for name, v in values.items() if v is not False})


def offered(text):
    boxes = BeautifulSoup(text, "lxml").select("[name=people]")
    return [box.parent.bdi.text for box in boxes]


@pytest.mark.parametrize(
    ("typed", "existing", "names"),
    [
        ("2", [], ["Rater 1", "Rater 2"]),
        ("2", ["Rater 1", "rater 7"], ["Rater 8", "Rater 9"]),
        (" 1\n", ["Rater 1", "Erased rater 1"], ["Rater 3"]),
        ("Rater 1\r\nRater 2\r\n2", [], ["Rater 1", "Rater 2", "Rater 3", "Rater 4"]),
        ("1", ["A", "Rater 2", "B"], ["Rater 3"]),
        ("101\n102", [], ["101", "102"]),
        ("Surname, First", [], ["Surname, First"]),
        ("Surname, First; Other, Second", [], ["Surname, First", "Other, Second"]),
        ("Surname, First, Jr.;", [], ["Surname, First, Jr."]),
        ("A, B, C\n\nD; E", [], ["A, B, C", "D; E"]),
    ],
)
def test_typed_raters(project, typed, existing, names):
    assert RatersField(project.pk, existing).clean(typed) == names


def test_a_line_with_several_commas_is_asked_about(project):
    with pytest.raises(ValidationError, match="line of its own"):
        RatersField(project.pk).clean("A, B, C")


@pytest.mark.parametrize("name", ["7", "A, B, C", "A; B"])
def test_a_drafts_names_survive_an_edit(testset, editor, api, name):
    pk = post_campaign(api, testset, raters=[name]).json()["id"]
    send_form(editor, f"/campaigns/{pk}/edit/", name="Edited")
    assert names_in(Campaign.objects.get(name="Edited")) == [(name, None)]


def test_adding_raters_to_a_running_campaign(project, testset, editor):
    inside, outside = make_person(project, "Inside"), make_person(project, "Outside")
    campaign = make_campaign(testset, raters=0, people=[inside.pk])
    address = campaign.get_absolute_url()
    assert offered(editor.get(address).text) == ["Outside"]
    editor.post(address, {"raters": "2"})
    editor.post(address, {"raters": "1", "people": [outside.pk]})
    typed = [("Rater 2", None), ("Rater 3", None), ("Outside", outside.pk), ("Rater 4", None)]
    assert names_in(campaign) == [("Inside", inside.pk), *typed]
    assert "in this campaign already" in editor.post(address, {"people": [outside.pk]}).text


def test_a_typed_name_is_never_taken_for_a_person(project, testset, api, editor):
    person = make_person(project, "Café")
    pk = post_campaign(api, testset, raters=["Café"]).json()["id"]
    campaign = Campaign.objects.get(pk=pk)
    assert names_in(campaign) == [("Café", None)]
    assert send_form(editor, f"/campaigns/{pk}/edit/").status_code == 302
    assert names_in(campaign) == [("Café", None)]

    address = f"/testsets/{testset.pk}/campaigns/new/?protocol=da"
    assert "Tick them in its list" in send_form(editor, address, raters="CAFE\u0301").text
    both = post_campaign(api, testset, raters=["café"], people=[person.pk])
    assert "another rater named Café" in both.json()["people"][0]
    assert (Campaign.objects.count(), Person.objects.count()) == (1, 1)


def test_namesakes_get_different_names_and_their_own_profiles(project, testset):
    one = make_person(project, is_professional=True, native_language="German")
    other = make_person(project)
    campaign = make_campaign(testset, raters=0, people=[other.pk, one.pk, one.pk])
    assert names_in(campaign) == [("Rater A", one.pk), ("Rater A (2)", other.pk)]
    profiles = campaign.participants.values_list("is_professional", "native_language")
    assert list(profiles) == [(True, "de"), (None, "")]


def test_only_the_projects_working_raters_can_be_chosen(project, testset, api, researcher):
    foreign, retired = make_person(create_project(researcher, "Other")), make_person(project)
    draft = make_draft(testset, people=[retired.pk])
    api.patch(f"/api/v1/people/{retired.pk}/", {"retired": True})
    for pk, cause in ((foreign.pk, "no rater with"), (10**30, "no rater"), (retired.pk, "retired")):
        assert cause in post_campaign(api, testset, people=[pk]).json()["people"][0]
    assert list(Campaign.objects.all()) == [draft] and stored_values(draft)["people"] == []


def test_an_edit_of_a_draft_changes_who_is_chosen(project, testset, editor):
    one, other = make_person(project, "One"), make_person(project, "Other")
    draft = make_draft(testset, raters=1, people=[one.pk])
    tokens = list(draft.participants.values_list("token"))
    send_form(editor, f"/campaigns/{draft.pk}/edit/")
    assert list(draft.participants.values_list("token")) == tokens
    send_form(editor, f"/campaigns/{draft.pk}/edit/", people=[other.pk])
    assert names_in(draft) == [("Other", other.pk), ("rater1", None)]
    assert not one.participants.exists()


def test_an_erased_person_does_not_come_back_with_an_edit(project, testset, editor):
    person = make_person(project)
    draft = make_draft(testset, raters=1, people=[person.pk])
    editor.post(f"/people/{person.pk}/erase/")
    send_form(editor, f"/campaigns/{draft.pk}/edit/")
    assert names_in(draft) == [("rater1", None)]


def test_two_ticked_people_get_a_share_rated_twice_as_typed_ones_do(project, testset, editor):
    people = [make_person(project).pk for _ in range(2)]
    send_form(editor, f"/testsets/{testset.pk}/campaigns/new/?protocol=da", people=people)
    assert Campaign.objects.get().double_share > 0


def test_the_form_offers_first_those_whose_languages_fit(project, testset, editor):
    for name, languages in {"A": ["fr"], "B": ["de-AT"], "C": ["de", "en"], "D": []}.items():
        make_person(project, name, languages)
    Person.objects.create(project=project, name="Retired", languages=["de"], retired=True)
    page = editor.get(f"/testsets/{testset.pk}/campaigns/new/?protocol=da")
    assert offered(page.text) == ["C", "B", "A", "D"]


def test_among_thousands_a_search_finds_the_rest_and_keeps_the_ticks(project, testset, editor):
    people = Person.objects.bulk_create(
        Person(project=project, name=f"Ü {n:04}", languages=["de"]) for n in range(3000)
    )
    page = editor.get(f"/testsets/{testset.pk}/campaigns/new/?protocol=da").text
    assert len(offered(page)) == 50 and "find 2,950 more" in page
    asked = {"q": "ü 2999 german", "people": [people[70].pk]}
    found = editor.post(f"/testsets/{testset.pk}/people/", asked).text
    assert offered(found) == ["Ü 0070", "Ü 2999"] and found.count(" checked") == 1
