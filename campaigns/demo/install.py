"""The demo: an evaluation of two languages with simulated ratings, and a campaign to try."""

import json
from difflib import SequenceMatcher
from importlib.resources import files
from random import Random

from django.db import transaction

from campaigns.collecting import answers
from campaigns.collecting.states import set_state
from campaigns.evaluations.editing import create_evaluation
from campaigns.models import Assignment, Campaign, Participant
from campaigns.planning.drafts import plan_draft, store_draft
from campaigns.planning.launch import launch
from campaigns.planning.settings import read_draft
from campaigns.protocols import protocols
from evalsite.accounts.models import Demo, Project
from evalsite.accounts.projects import share_demo_with_administrators
from evalsite.common.languages import language_name
from mtcore.models import TestSet
from mtcore.scoring.scores import request_metrics
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.saving import add_outputs, create_testset

_GUEST = "Guest"
_STYLE = ("reordering", "ttr", "mtld", "length-ratio", "copy-rate")  # Those that need no spaCy.


@transaction.atomic
def install_demo() -> Project | None:
    """Adds the demo project, unless the site has it now."""
    if Project.objects.filter(is_demo=True).exists():
        return None
    project = Project.objects.create(name="Demo", is_demo=True)
    testset = _testset(project, "Everyday texts (model-written)", "de")
    request_metrics(testset, _STYLE)
    _simulate(testset, "Simulated campaign")
    french = _testset(project, "The same in French (model-written)", "fr")
    _simulate(french, "French, by simulated raters")
    create_evaluation(project, "Three models, two languages", [testset, french], "flan-t5-base")
    campaign = _launch(testset, "Try it yourself", "sxs-adequacy", [_GUEST, "Second guest"])
    Demo.objects.create(printed_token=campaign.participants.get(name=_GUEST).token)
    share_demo_with_administrators()
    return project


def install_demo_once() -> None:
    if not Demo.objects.exists():
        install_demo()


def demo_rater() -> Participant | None:
    """The guest, until their link is replaced or revoked."""
    printed = Demo.objects.values("printed_token")
    return Participant.objects.filter(token__in=printed, revoked=False).first()


def _testset(project: Project, title: str, language: str) -> TestSet:
    data = json.loads(files("campaigns.demo").joinpath("texts.json").read_bytes())
    segments = data["segments"]
    places = [Place(s["document"], origlang="en", domain=s["domain"]) for s in segments]
    texts = Texts(places, [s["source"] for s in segments], source_lang="en", target_lang=language)
    texts.references["Model-written reference"] = [s[language]["reference"] for s in segments]
    testset = create_testset(project, title, texts)
    for name, provenance in data["models"].items():
        outputs = Texts(places, outputs={name: [s[language]["outputs"][name] for s in segments]})
        prompt = provenance["prompt"].format(language=language_name(language))
        add_outputs(testset, outputs, provenance | {"prompt": prompt})
    return testset


def _launch(testset: TestSet, name: str, key: str, raters: list[str]) -> Campaign:
    protocol = protocols()[key]
    outputs = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    values = {"name": name, "outputs": outputs, "raters": raters, "raters_per_item": 2}
    draft = read_draft(testset, protocol, values | {"highlight": protocol.side_by_side})
    # Planned here, as the pool could not see a test set that is not committed yet.
    campaign = store_draft(draft, plan_draft(draft))
    launch(campaign)
    return campaign


def _simulate(testset: TestSet, name: str) -> None:
    names = [f"Simulated rater {number}" for number in (1, 2, 3)]
    campaign = _launch(testset, name, "da", names)
    Campaign.objects.filter(pk=campaign.pk).update(is_simulated=True)
    references = testset.outputs.get(is_reference=True).texts
    random = Random(campaign.seed)
    raters = list(campaign.participants.all())
    harshness = {rater: random.gauss(0, 6) for rater in raters}
    while working := [(r, item) for r in raters if (item := answers.next_item(r))]:
        for rater, item in random.sample(working, k=max(1, len(working) - 1)):
            score = _likeness(item, references) - harshness[rater] + random.gauss(0, 7)
            answer = {"scores": [min(100, max(0, round(score)))]}
            answers.submit(rater, item.pk, answers.Submission("1", answer, random.uniform(8, 25)))
    set_state(campaign, Campaign.State.CLOSED)


def _likeness(assignment: Assignment, references: list[str]) -> float:
    """A simulated rater knows no language, and scores by likeness to the reference."""
    item = assignment.item
    reference = references[item.passage.segment.number - 1]
    return 100 * SequenceMatcher(None, item.candidates[0]["text"], reference).ratio()
