"""An upload, an import or a deletion is whole or absent, wherever its process is killed."""

from itertools import count

import pytest
from django.apps import apps
from django.core.cache import caches

from campaigns import deleting
from campaigns.models import Campaign, Goal, RatingBlock, RatingImport
from campaigns.ratings import importing
from campaigns.ratings.importing import Import, import_ratings
from evalsite.accounts.models import Project
from evalsite.accounts.projects import create_project, invite
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.models import Job, MetricResult, Output, Segment, TestSet
from mtcore.scoring.imported_scores import import_scores
from mtcore.testsets import saving
from mtcore.testsets.formats.base import Texts
from tests.builders import ApiClient, make_campaign, make_testset, rate
from tests.killing import is_killed_at_write

pytestmark = pytest.mark.django_db(transaction=True)

RATINGS = b"""rater,segment,system,score,source,target
one,1,new,90,source sentence 1,Eins
two,2,newer,70,source sentence 2,Zwei
"""
SCORES = b"system,segment,first,second\nalpha,1,0.1,0.2\nbeta,1,0.3,0.4\n"


def add_testset(testset):
    make_testset(testset.project, systems=("alpha", "new"))


def add_outputs(testset):
    saving.add_outputs(testset, Texts([], outputs={"new": ["x"] * 6, "newer": ["y"] * 6}))


def add_ratings(testset):
    files = [InputFile("r.csv", RATINGS)]
    import_ratings(Import(testset.project, "Old", files, "da", testset, {"new": "alpha"}))


def add_ratings_and_texts(testset):
    files, languages = [InputFile("r.csv", RATINGS)], {"source_lang": "en", "target_lang": "de"}
    import_ratings(Import(testset.project, "Old", files, "da", save_texts=True, **languages))


def add_scores(testset):
    import_scores(testset, [InputFile("scores.csv", SCORES)])


def row_counts():
    return {model.__name__: model._base_manager.count() for model in apps.get_models()}


def seen(api, editor, testset):
    page = editor.get(testset.project.get_absolute_url()).context
    return {
        "test sets": api.get("/api/v1/testsets/").json(),
        "listed": [each.pk for each in (*page["testsets"], *dict(page["campaigns"]))],
        "campaigns": Campaign.objects.count(),
        "jobs": Job.objects.count(),
    }


@pytest.mark.parametrize(
    "add", [add_testset, add_outputs, add_ratings, add_ratings_and_texts, add_scores]
)
def test_what_is_added_appears_whole_or_leaves_nothing(project, api, editor, add):
    testset = make_testset(project)
    before, stored = seen(api, editor, testset), row_counts()
    for number in count(1):
        assert is_killed_at_write(number, lambda: add(testset))
        after = seen(api, editor, testset)
        deleting.finish_deleting()
        if after != before:
            break
        assert row_counts() == stored
    assert number > 5

    # The first kill that left anything in sight left just what a run without one does.
    other = make_testset(create_project(project.memberships.get().user, "Other"))
    killed = [rows.filter(**{path: project}).count() for rows, path in _BY_PROJECT]
    add(other)
    assert killed == [rows.filter(**{path: other.project}).count() for rows, path in _BY_PROJECT]
    assert Project.objects.count() == 2


_BY_PROJECT = [
    (Segment.objects, "testset__project"),
    (Output.objects, "testset__project"),
    (MetricResult.objects, "output__testset__project"),
    (RatingBlock.objects, "rating_import__campaign__project"),
    (Job.objects, "project"),
]


@pytest.mark.parametrize("kind", ["campaign", "testset", "project"])
def test_a_deletion_is_not_begun_or_gone_at_once_and_finished_later(researcher, editor, kind):
    def build():
        project = create_project(researcher, "Doomed")
        campaign = make_campaign(make_testset(project, 2), crowd_size=1)
        Goal.objects.create(campaign=campaign, kind="best", budget=10)
        rate(rater := campaign.participants.first(), most=1)
        links = [rater.get_absolute_url(), f"/c/{campaign.crowd_token}/"]
        pages = [campaign.get_absolute_url(), f"/raters/{rater.pk}/erase/"]
        if kind != "campaign":
            pages.append(campaign.testset.get_absolute_url())
        if kind == "project":
            pages += [project.get_absolute_url(), invite(project, "viewer").get_absolute_url()]
        return getattr(campaign, kind, campaign), rater, links + pages

    def growth(earlier):
        return {name: rows - earlier[name] for name, rows in row_counts().items()}

    kept = make_campaign(make_testset(create_project(researcher, "Kept")))
    start = row_counts()
    deleting.delete(build()[0])
    left_without_a_kill, holder, finished_later = growth(start), None, 0
    for number in count(1, 3):
        if not holder:
            start = row_counts()
            holder, rater, paths = build()
        if not is_killed_at_write(number, lambda doomed=holder: deleting.delete(doomed)):
            break
        caches["guesses"].clear()  # Or so many dead links would count as guessing.
        statuses = {editor.get(path).status_code for path in paths}
        if statuses == {200}:
            continue
        assert statuses == {404}
        assert ApiClient(rater.token).get("/api/v1/rate/next/").status_code == 401
        assert not Goal.objects.exists()
        deleting.finish_deleting()
        assert growth(start) == left_without_a_kill
        holder, finished_later = None, finished_later + 1
    caches["guesses"].clear()
    assert finished_later > 2
    assert len(rate(kept.participants.first())) == kept.planned == 12


@pytest.fixture
def meanwhile(monkeypatch):
    """Has something happen when an upload has written all its rows, and not yet shown them."""

    def arrange(happening):
        def write_and_wait(*arguments):
            write(*arguments)
            monkeypatch.undo()
            happening()

        write = saving._write_outputs
        monkeypatch.setattr(saving, "_write_outputs", write_and_wait)

    return arrange


def test_a_living_writers_rows_are_left_alone(project, meanwhile):
    meanwhile(deleting.finish_deleting)
    testset = make_testset(project)
    assert (testset.segments.count(), project.testsets.get().outputs.count()) == (6, 3)


def test_of_two_uploads_of_one_name_the_first_to_finish_is_kept(project, meanwhile):
    testset = make_testset(project)
    meanwhile(lambda: saving.add_outputs(testset, Texts([], outputs={"newer": ["z"] * 6})))
    with pytest.raises(InputError, match="already has a translation named newer"):
        add_outputs(testset)
    assert [output.texts[0] for output in Output.objects.all()[3:]] == ["z"]


@pytest.mark.parametrize("kind", ["testset", "project"])
def test_an_upload_into_what_was_just_deleted_is_refused(project, meanwhile, kind):
    testset = make_testset(project)
    meanwhile(lambda: deleting.delete(getattr(testset, kind, testset)))
    with pytest.raises(InputError, match="deleted meanwhile"):
        add_outputs(testset)
    assert not TestSet.objects.exists()


def test_an_import_for_an_output_that_was_just_deleted_is_refused(project, monkeypatch):
    testset = make_testset(project)
    output = testset.outputs.get(system__name="alpha")
    monkeypatch.setattr(importing, "store", lambda *_: saving.delete_output(output))
    with pytest.raises(InputError, match="deleted meanwhile"):
        add_ratings(testset)
    assert not Campaign._base_manager.exists()


def test_an_import_that_version_1_left_unfinished_is_deleted():
    RatingImport.objects.create(files=[], warnings=[]).blocks.create(content="{}")
    deleting.finish_deleting()
    assert not RatingBlock.objects.exists()
