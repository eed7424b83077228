"""Adding, changing, linking, renaming and erasing raters."""

import pytest
from bs4 import BeautifulSoup

from campaigns.collecting import crowd
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Judgement, Person
from campaigns.people.pasted import read_people
from campaigns.people.roster import Details
from campaigns.results.of_campaign import results_stamp
from evalsite.accounts.models import User
from evalsite.accounts.projects import create_project
from evalsite.accounts.users import issue_token
from evalsite.common.errors import InputError
from tests.browser.steps import read_csv
from tests.builders import ApiClient, make_campaign, make_draft, make_testset, rate, upload
from tests.campaigns.people.helpers import enter, listed_tasks, make_person, names_in
from tests.campaigns.test_deleting import everything_stored

PASTED = [Details("Surname, First", ["en", "pt-BR"], True, False, "pt"), Details("Other")]


@pytest.fixture
def testset(project):
    return make_testset(project)


@pytest.mark.parametrize(
    "text",
    [
        "Surname, First; English to pt_br; yes; no; Portuguese\nOther",
        '\ufeff"Surname, First"\ten pt-BR\tTRUE\tFALSE\tpt\r\n\t\t\r\n Other\u00a0\t\t\t\t\r\n',
        "E-mail\tMother tongue\tBilingual?\tName\tLanguage pairs\tProfessional\n"
        '\tpt\tn\tSurname,  First\t"en->pt-BR\nEnglish → pt-BR"\tx\n'
        "other@example.org\t\t\tOther",
        "name,Source language,Target languages,professional,bilingual,native_language\n"
        '"Surname, First",English,"pt-BR, en",1,0,pt\nOther,,,,,\n',
        "Surname, First; en>pt-BR; yes; no; pt\nOther\t\t",
        "Raters\n\nDecember\nName;Languages;Professional;Bilingual;Native\n"
        "Surname, First;English, Portuguese (Brazil);yes;no;pt\n"
        "Name;Languages;Professional;Bilingual;Native\nOther",
        "Our linguists,,,,\n,,,,\nNAME,Languages,Professional,Bilingual,Native\n"
        '"Surname, First",EN PT-BR,yes,no,pt\nOther,,,,',
    ],
)
def test_a_pasted_list_is_read_alike_however_it_was_kept(text):
    assert read_people(text) == PASTED


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("EN-DE", ["en", "de"]),
        ("en-de, de-en", ["en", "de"]),
        ("en-JA", ["en", "ja"]),
        ("en-uk cs-uk en-cs", ["en", "uk", "cs"]),
        ("en-DE", ["en-DE"]),
        ("pt-br EN-US de-de de-ch fr-CA", ["pt-BR", "en-US", "de-DE", "de-CH", "fr-CA"]),
        ("chinese (simplified); Spanish (Mexico)", ["zh-Hans", "es-MX"]),
    ],
)
def test_a_pair_of_languages_is_told_from_a_language_with_its_country(typed, tags):
    assert read_people(f"A\t{typed}")[0].languages == tags


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A\n\nB\tGermn", "Line 3: “Germn” is not a language"),
        ("A\tx-" + "abc-" * 20 + "d", "is not a language"),
        ("A\tEN-AR", "Write en>ar for English and Arabic, or en-AR for English .Argentina"),
        ("A\tSpanish (Mex)", "is not a language"),
        ("A\tde\nName\tLanguages\nB\tfr", "Line 1 stands above the headings"),
        ("A\tde\tperhaps", "“perhaps” is neither yes nor no"),
        ("\tde", "Line 1: A rater's name has 1 to"),
        ("Name\nA\tde", "Line 2: It has more cells"),
        ('"A\nB\nC', "quote"),
        ("Name\tLanguages", "at least one name"),
        ("A\n" * 20_000, "at most 10,000"),
    ],
    ids=range(11),
)
def test_a_faulty_list_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_people(text)


def test_a_list_that_is_sent_twice_adds_nobody_unless_they_are_namesakes(project, editor):
    address = f"/projects/{project.pk}/people/"
    editor.post(address, {"people": "One; de\nTwo"})
    assert "two raters named ONE" in editor.post(address, {"people": "Three\nONE"}).text
    editor.post(address, {"people": "One; fr", "namesakes": "on"})
    stored = list(project.people.values_list("name", "languages"))
    assert stored == [("One", ["de"]), ("Two", []), ("One", ["fr"])]


def test_the_list_stays_light_with_thousands(project, editor, django_assert_max_num_queries):
    Person.objects.bulk_create(Person(project=project, name=f"R{n}") for n in range(3000))
    with django_assert_max_num_queries(8):
        page = editor.get(f"/projects/{project.pk}/people/").text
    assert len(page) < 40_000 and "R49<" in page and "R50<" not in page
    assert "R2999" in editor.get(f"/projects/{project.pk}/people/?q=r299").text


def test_the_links_for_a_mail_merge(project, testset, editor, api):
    body = {"people": [{"name": name, "languages": ["German"]} for name in ("=A", "B", "C", "D")]}
    added = api.post(f"/api/v1/projects/{project.pk}/people/", body).json()
    make_campaign(testset, people=[added[0]["id"]])
    editor.post(f"/people/{added[2]['id']}/manage/", {"action": "retire"})
    editor.post(f"/people/{added[3]['id']}/manage/", {"action": "revoke"})
    rows = read_csv(b"".join(editor.get(f"/projects/{project.pk}/links.csv")))
    assert [(row["rater"], row["link"], row["open_campaigns"]) for row in rows] == [
        ("'=A", added[0]["url"], "1"),
        ("B", added[1]["url"], "0"),
    ]


@pytest.mark.parametrize(("role", "sees_links"), [("viewer", False), ("coordinator", True)])
def test_who_sees_personal_links(project, client, role, sees_links):
    person, user = make_person(project), User.objects.create_user(role)
    project.memberships.create(user=user, role=role)
    client.force_login(user)
    api = ApiClient(issue_token(user))
    for path in (f"/projects/{project.pk}/people/", f"/people/{person.pk}/"):
        for text in (client.get(path).text, api.get(f"/api/v1{path}").text):
            assert person.name in text and (person.token in text) == sees_links
    assert (client.get(f"/projects/{project.pk}/links.csv").status_code == 200) == sees_links
    assert client.post(f"/people/{person.pk}/erase/").status_code == 403


def test_an_edit_reaches_running_campaigns_but_no_closed_one(project, testset, editor, api):
    person = make_person(project, "Old", is_bilingual=True)
    closed, running, pseudonymous = (make_campaign(testset, people=[person.pk]) for _ in range(3))
    set_state(closed, Campaign.State.CLOSED)
    stamp = results_stamp(closed)
    pseudonymous.participants.filter(person=person).update(name="P1", is_bilingual=False)
    typed = {"name": "New", "languages": "fr", "professional": "True", "bilingual": "True"}
    editor.post(person.get_absolute_url(), typed)
    assert list(person.participants.values_list("name", "is_professional", "is_bilingual")) == [
        ("Old", None, True),
        ("New", True, True),
        ("P1", True, False),
    ]
    assert results_stamp(closed) == stamp

    edited = api.patch(f"/api/v1/people/{person.pk}/", {"name": "RATER1"}).json()
    assert (edited["name"], edited["languages"], edited["professional"]) == ("RATER1", ["fr"], True)
    assert running.participants.get(person=person).name == "New"  # It has a rater1 already.


def test_details_can_be_saved_with_an_unknown_profile(project, editor):
    page = BeautifulSoup(editor.get(make_person(project).get_absolute_url()).text, "html.parser")
    assert [select.has_attr("required") for select in page.select("main select")] == [False, False]


@pytest.mark.parametrize("colleagues", ["renew", "revoke"])
def test_an_older_page_does_not_undo_a_change_of_the_personal_link(project, editor, colleagues):
    person = make_person(project)
    seen = editor.get(person.get_absolute_url()).context["seen"]
    address, state = f"/people/{person.pk}/manage/", Person.objects.values_list("token", "revoked")
    editor.post(address, {"action": colleagues, "seen": seen})
    changed = state.get()
    reply = editor.post(address, {"action": "renew", "seen": seen}, follow=True)
    assert "meanwhile, so nothing was changed" in reply.text and state.get() == changed


def test_a_draft_with_someone_who_has_retired_since_is_not_launched(project, testset, editor, api):
    person = make_person(project, "Rater X")
    draft = make_draft(testset, people=[person.pk])
    api.patch(f"/api/v1/people/{person.pk}/", {"retired": True})
    assert "Rater X is retired" in editor.get(draft.get_absolute_url()).text
    reply = api.post(f"/api/v1/campaigns/{draft.pk}/launch/")
    assert reply.status_code == 400 and "Rater X is retired" in reply.text


def test_a_copy_asks_about_a_typed_name_that_has_become_a_persons(project, testset, editor):
    source = make_campaign(testset)
    make_person(project, "RATER1")
    reply = editor.post(f"/campaigns/{source.pk}/copy/", {"raters": "rater1\nrater2"})
    assert "The project has a rater named RATER1" in reply.text


def test_running_campaigns_come_under_a_personal_link_only_where_ticked(testset, editor):
    first, second, third = (make_campaign(testset).participants.first() for _ in range(3))
    rate(second, most=2)
    for _ in range(2):
        editor.post(f"/raters/{first.pk}/identity/", {"action": "add"})
    person = Person.objects.get()
    assert (person.name, person.languages) == ("rater1", ["en", "de"])
    assert len(listed_tasks(editor, person)) == 1

    assert editor.get(person.get_absolute_url()).context["namesakes"] == [second, third]
    editor.post(f"/people/{person.pk}/manage/", {"action": "link", "raters": [second.pk]})
    assert list(person.participants.all()) == [first, second]
    inside = enter(editor, person, second.campaign)
    assert inside.get("/api/v1/rate/progress/").json()["done"] == 2

    editor.post(f"/raters/{second.pk}/identity/", {"action": "unlink"})
    assert inside.get("/api/v1/rate/progress/").status_code == 401
    editor.post(f"/raters/{third.pk}/identity/", {"action": "link", "person": person.pk})
    assert list(person.participants.all()) == [first, third]


def test_linking_fills_in_a_profile_unless_the_campaign_is_closed(project, testset, api):
    person = make_person(project, is_professional=True)
    running, closed = make_campaign(testset), make_campaign(testset)
    set_state(closed, Campaign.State.CLOSED)
    for campaign in (running, closed):
        api.patch(f"/api/v1/raters/{campaign.participants.first().pk}/", {"person": person.pk})
    stored = person.participants.values_list("name", "is_professional")
    assert list(stored) == [("rater1", True), ("rater1", None)]


def test_what_cannot_be_linked_or_renamed(project, testset, api, researcher):
    person, other = make_person(project), make_person(project, "Other")
    foreign = make_person(create_project(researcher, "Elsewhere"))
    campaign = make_campaign(testset, raters=1, people=[person.pk], crowd_size=1)
    linked, typed = campaign.participants.all()
    worker = crowd.join(campaign, "W1")
    before = names_in(campaign)
    for rater, change, cause in [
        (typed, {"person": person.pk}, "in this campaign already"),
        (typed, {"person": foreign.pk}, "no rater with"),
        (linked, {"person": other.pk}, "Undo that first"),
        (worker, {"person": other.pk}, "cannot be linked"),
        (worker, {"name": "W2"}, "how they get back in"),
        (typed, {"person": other.pk, "name": "rater  a"}, "Another rater"),
    ]:
        assert cause in api.patch(f"/api/v1/raters/{rater.pk}/", change).text
    assert names_in(campaign) == before


@pytest.mark.parametrize("is_imported", [False, True])
def test_results_and_exports_follow_a_new_name(project, testset, api, editor, is_imported):
    if is_imported:
        file = upload("r.csv", "rater,segment,system,score\nrater1,1,a,9\nrater1,1,b,7\n")
        body = {"name": "Old", "protocol": "da", "project": project.pk, "file": file}
        api.post("/api/v1/imports/", body, format="multipart")
    else:
        rate(make_campaign(testset, raters=1).participants.get())
    campaign = Campaign.objects.get()
    address = f"/api/v1/campaigns/{campaign.pk}/"
    assert "rater1" in api.get(f"{address}results/").text
    renaming = {"action": "rename", "name": "Surname, First"}
    editor.post(f"/raters/{campaign.participants.get().pk}/identity/", renaming)
    results = api.get(f"{address}results/").text
    assert "Surname, First" in results and "rater1" not in results
    rows = read_csv(b"".join(api.get(f"{address}ratings.csv")))
    assert {row["rater"] for row in rows} == {"Surname, First"}


def test_erasing_a_person_leaves_no_trace_in_any_campaign(project, testset, editor):
    person = make_person(project, "Own Name", ["fo-FO"], native_language="kl-GL")
    for _ in range(2):
        rate(make_campaign(testset, raters=0, people=[person.pk]).participants.get(), most=2)
    Judgement.objects.update(comment="Call me at home")
    tokens = [person.token, *person.participants.values_list("token", flat=True)]
    traces = ["Own Name", "fo-FO", "kl-GL", "Call me at home", *tokens]
    assert all(trace in everything_stored() for trace in traces)
    assert "their 2 campaigns" in editor.get(f"/people/{person.pk}/erase/").text
    editor.post(f"/people/{person.pk}/erase/", {"comments": "on"})
    assert not [trace for trace in traces if trace in everything_stored()]
    assert Judgement.objects.count() == 4


def test_erasing_a_campaigns_rater_cuts_the_way_to_the_person(project, testset, editor):
    person = make_person(project)
    rater = make_campaign(testset, raters=0, people=[person.pk]).participants.get()
    editor.post(f"/raters/{rater.pk}/erase/")
    assert not Person.objects.get().participants.exists()
