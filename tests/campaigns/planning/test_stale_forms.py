"""A form that comes back after its draft was changed says so, and loses nothing."""

import pytest
from bs4 import BeautifulSoup

from campaigns.deleting import delete_draft
from campaigns.models import Campaign
from campaigns.planning import drafts
from campaigns.planning.launch import launch
from campaigns.web.planning import review
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_draft, make_testset
from tests.campaigns.planning.test_form import edit
from tests.campaigns.planning.test_settings import PRACTICE, send, shown
from tests.evalsite.common.test_once import hidden


@pytest.fixture
def draft(project):
    return make_draft(make_testset(project))


def open_form(editor, draft, **typed):
    page = editor.get(f"/campaigns/{draft.pk}/edit/")
    return hidden(page, "Review the plan") | shown(page) | typed


def post(editor, draft, values):
    return editor.post(f"/campaigns/{draft.pk}/edit/", {k: v for k, v in values.items() if v})


def test_two_tabs_keep_each_others_changes(editor, draft):
    mine = open_form(editor, draft, segments="3", instructions="Mine.\r\nMore.")
    alpha = [str(draft.outputs()[0].pk)]
    edit(editor, draft, segments="4", seed="9", context=False, outputs=alpha, raters="A\nB")
    page = post(editor, draft, mine)
    assert page.status_code == 422 and Campaign.objects.get().sample_size == 4
    (notice,) = page.context["form"].non_field_errors()
    for change in (
        "“Sample size” is now “4”, but the form still has what you typed.",
        "“Seed” is now “9”.",
        "“Systems” is now “alpha”.",
        "“Raters” is now “A, B”.",
        "“Show the neighbouring sentences” is now no.",
    ):
        assert change in notice
    assert "Instructions" not in notice
    post(editor, draft, hidden(page, "Review the plan") | shown(page))
    saved = Campaign.objects.get()
    assert (saved.sample_size, saved.seed, saved.entries.count()) == (3, 9, 1)
    assert saved.settings.instructions.split() == ["Mine.", "More."] and not saved.settings.context


def test_an_edit_during_the_planning_of_another_is_not_overwritten(editor, draft, monkeypatch):
    mine, plan = open_form(editor, draft, segments="3"), drafts.plan_draft

    def plan_slowly(*arguments):
        monkeypatch.undo()
        edit(editor, draft, seed="9")
        return plan(*arguments)

    monkeypatch.setattr(drafts, "plan_draft", plan_slowly)
    assert "changed a moment ago" in post(editor, draft, mine).text
    assert Campaign.objects.get().seed == 9


@pytest.mark.parametrize(("change", "cause"), [(launch, "launched"), (delete_draft, "discarded")])
def test_an_edit_that_comes_too_late_can_become_a_new_draft(editor, draft, change, cause):
    mine = open_form(editor, draft, instructions="Mine.")
    change(draft)
    page = post(editor, draft, mine)
    assert page.status_code == 422 and f"was {cause} after you opened this form" in page.text
    action = BeautifulSoup(page.text, "lxml").select_one("main form")["action"]
    new = send(editor, action, hidden(page, "Save as a new draft") | shown(page))
    assert (new.state, new.settings.instructions, new.places) == ("draft", "Mine.", 2)
    assert Campaign.objects.filter(settings_json__instructions="Mine.").count() == 1


def test_a_practice_item_that_comes_too_late_stays_on_the_page(editor, draft):
    launch(draft)
    typed = {"source": "Hi", "text0": "Hallo", "explanation": "A long explanation"}
    page = editor.post(f"/campaigns/{draft.pk}/tutorial/", typed)
    assert page.status_code == 422 and "A long explanation" in page.text


def test_two_tabs_do_not_overwrite_a_recipe(project, editor, draft):
    recipe = (
        'name = "S"\nsource_lang = "en"\ntarget_lang = "de"\n[testset.t]\nexisting = "Test set"'
    )
    address = (
        editor.post(f"/projects/{project.pk}/studies/new/", {"recipe": recipe}).url + "recipe/"
    )
    seen = hidden(editor.get(address), "Save and run")
    editor.post(address, seen | {"recipe": f"{recipe}\n# Theirs"})
    page = editor.post(address, seen | {"recipe": f"{recipe}\n# Mine"})
    assert "“Recipe” is now" in page.text and "# Mine" in page.text
    assert project.studies.get().recipe.endswith("# Theirs")


def add_reference(editor, draft):
    add_outputs(draft.testset, Texts([], references={"second": ["text"] * 6}))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda editor, draft: edit(editor, draft, raters="3", seed="2"), "“Seed” and “Raters”"),
        (lambda editor, draft: draft.tutorial.create(**PRACTICE), "“Tutorial”"),
        (add_reference, "“The test set’s references”"),
    ],
    ids=["settings", "tutorial", "reference"],
)
def test_an_old_page_launches_nothing_unseen(editor, draft, change, named):
    address = f"/campaigns/{draft.pk}/launch/"
    seen = hidden(editor.get(draft.get_absolute_url()), "Launch")
    change(editor, draft)
    page = editor.post(address, seen, follow=True)
    assert f"in {named}, so nothing was launched" in page.text
    assert Campaign.objects.get().state == "draft"
    assert "The campaign is open" in editor.post(address, hidden(page, "Launch"), follow=True).text
    assert f"these have changed: {named}" in editor.post(address, seen, follow=True).text


def test_an_edit_just_after_the_check_stops_the_launch(editor, draft, monkeypatch):
    monkeypatch.setattr(review, "changes_since", lambda *_: edit(editor, draft, seed="9") and [])
    page = editor.post(f"/campaigns/{draft.pk}/launch/", follow=True)
    assert "was changed" in page.text and Campaign.objects.get().state == "draft"
