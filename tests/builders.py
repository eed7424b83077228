"""Small test sets and campaigns, made through the product's own services."""

from dataclasses import replace
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from campaigns.collecting import answers
from campaigns.planning.drafts import save_draft
from campaigns.planning.launch import launch
from campaigns.planning.settings import Draft, GoalSettings
from campaigns.protocols import protocols
from mtcore.jobs.attempt import Attempt
from mtcore.models import Job
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.media.storing import add_media
from mtcore.testsets.media.uploads import MediaUpload
from mtcore.testsets.saving import create_testset
from tests.media_files import picture


class ApiClient(APIClient):
    default_format = "json"

    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Token {token}"})


def upload(name, text, encoding="utf-8"):
    return SimpleUploadedFile(name, text.encode(encoding))


def make_testset(project, size=6, systems=("alpha", "beta"), **fields):
    """Outputs read “variant 0 of 3”: a text tells its system's index, but not its name."""
    numbers = range(1, size + 1)
    texts = Texts(
        places=[Place(f"doc{(n - 1) // 3}") for n in numbers],
        source=[f"source sentence {n}" for n in numbers],
        references={"human": [f"human wording of {n}" for n in numbers]},
        outputs={name: [f"variant {i} of {n}" for n in numbers] for i, name in enumerate(systems)},
        source_lang="en",
        target_lang="de",
    )
    return create_testset(project, "Test set", replace(texts, **fields))


def give_picture(testset, name="a.png"):
    """To every segment."""
    testset.segments.update(media=name)
    add_media([testset], [MediaUpload(name, picture())], save=True)


def make_draft(testset, protocol="da", raters=2, settings=None, **plan):
    protocol = protocols()[protocol]
    outputs = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    draft = Draft(
        name="Campaign",
        testset=testset,
        protocol=protocol,
        outputs=outputs,
        raters=[f"rater{n}" for n in range(1, raters + 1)],
        settings=replace(protocol.default_settings(), **settings or {}),
    )
    if plan.get("goal"):
        plan["goal"] = GoalSettings(**plan["goal"])
    return save_draft(replace(draft, **plan))


def make_campaign(testset, protocol="da", raters=2, settings=None, **plan):
    campaign = make_draft(testset, protocol, raters, settings, **plan)
    launch(campaign)
    return campaign


def shown_texts(assignment):
    return [assignment.item.candidates[index]["text"] for index in assignment.order]


def rate(rater, score=lambda text: 1, most=None):
    """Answer a rater's items, and return those that were answered."""
    answered = []
    while len(answered) != most and (assignment := answers.next_item(rater)):
        answer = {"scores": [score(text) for text in shown_texts(assignment)]}
        answers.submit(rater, assignment.pk, answers.Submission(uuid4().hex, answer, seconds=2))
        answered.append(assignment)
    return answered


def run_jobs():
    """Do in this process what the workers would."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        Attempt(job.pk, Attempt.claim(job.pk)).execute()
