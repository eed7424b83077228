"""A study's campaign: its digest, its check, and the job that makes it."""

import json

import pytest

from campaigns.models import Campaign, Study
from campaigns.studies import comparison_checks, saving_jobs
from campaigns.studies.expected import Expected
from campaigns.studies.recipes.keys import Mistakes
from campaigns.studies.recipes.recipe import read_recipe
from campaigns.studies.report import cached_results
from campaigns.studies.running import advance, start
from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.models import Job, TestSet
from mtcore.testsets.saving import all_texts
from tests.builders import make_testset, run_jobs
from tests.campaigns.answers import work
from tests.campaigns.studies.campaign_step import (
    RECIPE,
    recipe_with,
    run_campaign_step,
    study_before_campaign,
)

RANKING = {"protocol": "ranking", "raters": ["Rater 1"], "seed": 1}
GOAL = {"kind": "best", "budget": 50}


def essence(values):
    return recipe_with(values).steps["rated"].essence.values


def test_new_keys_at_their_defaults_leave_the_digest_as_version_1_had_it():
    released = RANKING | {"testset": "test", "systems": ["alpha", "beta"]}
    usual = {"context": True, "crowd_size": 0, "against": "source", "options": {"per_screen": 5}}
    assert essence(RANKING) == essence(RANKING | usual) == released
    assert essence(RANKING | {"options": {"per_screen": 4}}) != released
    da = RANKING | {"protocol": "da"}
    assert essence(da | {"goal": GOAL | {"stops": True}}) == essence(da | {"goal": GOAL})
    assert essence(da | {"labels": {}}) != essence(da)


@pytest.mark.parametrize(
    ("values", "key", "cause"),
    [
        ({"options": {"per_scren": 3}}, "options", "Did you mean per_screen"),
        ({"options": {"per_screen": 9}}, "options", "from 2 to 5"),
        ({"goal": GOAL}, "goal", "takes no goal"),
        (
            {"protocol": "da", "goal": {"kind": "best", "hours": 0.01}},
            "goal",
            "takes about .* hours",
        ),
        ({"cap": 1}, "cap", "must be allowed 6"),
        ({"crowd_size": -1}, "crowd_size", "from 0 to 5,000"),
        ({"raters": ["a", "A"]}, "raters", "Two raters"),
        ({"selection": [7]}, "selection", "no segment 7"),
    ],
)
def test_a_campaign_is_checked_without_the_database(
    project, django_assert_num_queries, values, key, cause
):
    expected = Expected(project, recipe_with(RANKING | values))
    expected["test"] = all_texts(make_testset(project))
    with django_assert_num_queries(0), pytest.raises(InputError, match=cause) as raised:
        comparison_checks.campaign(expected.steps["rated"], expected)
    assert raised.value.field == key


def test_a_campaign_of_more_systems_than_can_be_analysed_is_refused(project):
    steps = "".join(f"[translate.s{n}]\nbeam = {n % 10 + 1}\nseed = {n}\n" for n in range(101))
    listed = json.dumps([f"s{n}" for n in range(101)])
    text = RECIPE.replace('["alpha", "beta"]', listed) + f'protocol = "da"\nraters = ["r"]\n{steps}'
    expected = Expected(project, read_recipe(text))
    expected["test"] = all_texts(make_testset(project))
    with pytest.raises(InputError, match="at most 100 systems") as raised:
        comparison_checks.campaign(expected.steps["rated"], expected)
    assert raised.value.field == "systems"


@pytest.mark.parametrize("value", ["nan", "2024-01-01", '"\\u0000"'])
def test_an_option_that_cannot_be_stored_is_refused(value):
    with pytest.raises(Mistakes, match=r"rated\.options: .* cannot hold"):
        read_recipe(f'{RECIPE}protocol = "mqm"\noptions.weights.Major = {value}')


def test_a_kill_between_the_draft_and_its_launch_leaves_one_campaign(project, monkeypatch):
    def killed(campaign):
        raise SystemExit

    study = study_before_campaign(make_testset(project), RANKING)
    job = advance(study).job
    assert advance(study).job == job and not Campaign.objects.exists()
    attempt = Attempt(job.pk, Attempt.claim(job.pk))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(saving_jobs, "launch", killed)
        attempt.execute()
    assert advance(study).state == "running"
    attempt.release()
    run_jobs()
    assert advance(study) is None
    assert [(c.state, c.planned) for c in Campaign.objects.all()] == [("open", 6)]


def test_a_worker_whose_job_went_to_another_stores_no_campaign(project, monkeypatch):
    job = advance(study_before_campaign(make_testset(project), RANKING)).job
    plan_draft = saving_jobs.plan_draft

    def overtaken(draft):
        Job.objects.filter(pk=job.pk).update(attempt=99)
        return plan_draft(draft)

    monkeypatch.setattr(saving_jobs, "plan_draft", overtaken)
    Attempt(job.pk, Attempt.claim(job.pk)).execute()
    assert Job.objects.get(pk=job.pk).attempt == 99 and not Campaign.objects.exists()


def test_a_worker_whose_job_went_to_another_stores_no_test_set(project, monkeypatch, tmp_path):
    (tmp_path / "source").write_text("One\nTwo\n")
    recipe = RECIPE.partition("existing")[0] + f"source = '{tmp_path / 'source'}'"
    study = start(Study(project=project, recipe=recipe), may_name_paths=True)
    job, stage_testset = advance(study).job, saving_jobs.stage_testset
    attempt = Attempt(job.pk, Attempt.claim(job.pk))

    def overtaken(*arguments):
        attempt.release()
        return stage_testset(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(saving_jobs, "stage_testset", overtaken)
        attempt.execute()
    assert not TestSet.objects.exists()
    run_jobs()
    assert advance(study) is None
    assert study.steps.get().made == project.testsets.get(name="test", size=2)


def test_the_report_follows_new_post_edits(project):
    campaign = run_campaign_step(make_testset(project), {"protocol": "postedit", "raters": ["a"]})
    study = Study.objects.get()
    assert "awaiting ratings" in cached_results(study).sections[0].text
    work(campaign.participants.get(), most=1)
    assert "1 of 6 ratings are in" in cached_results(study).sections[0].text
