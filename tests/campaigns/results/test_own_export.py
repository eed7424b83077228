"""`evalsite analyze` on a campaign's export gives the campaign's own results."""

import re
from random import Random
from uuid import uuid4

import pytest

from campaigns.collecting import answers, raters
from campaigns.collecting.states import set_state
from campaigns.goals.steering import steer_all
from campaigns.models import Campaign
from campaigns.protocols import protocols
from tests.builders import make_campaign, make_testset, shown_texts
from tests.campaigns.results.written_ratings import analyze_files

# The first two are equally good, so that there is a difference too small to detect.
QUALITY = {"zeta": 0.8, "alpha": 0.8, "mu": 0.3}
# A file does not say what its raters saw, or on what budget.
ONLY_THE_SITE_SAYS = [
    r"Outputs were judged [^.]*, and raters did not know which system had produced them\. ",
    r"Conditions were rotated in a Latin square, and no translator saw a segment twice\. ",
    r" \(“Used MT”\)",
    r"The budget was \d+ screens[^.]*\. ",
]


def rated(project, protocol, **plan):
    outputs = {
        name: [f"{name} wrote these eight words for segment {n}" for n in range(18)]
        for name in QUALITY
    }
    quality = {text: QUALITY[name] for name in outputs for text in outputs[name]}
    for n in range(18):  # They lead in turn, by far more than the noise could make of a tie.
        quality[outputs["zeta" if n % 2 else "alpha"][n]] -= 0.3
    testset = make_testset(project, 18, outputs=outputs)
    campaign, random = make_campaign(testset, protocol.key, raters=3, **plan), Random(1)
    team = list(campaign.participants.all())
    while work := [(rater, item) for rater in team if (item := answers.next_item(rater))]:
        for rater, assignment in work:
            texts = shown_texts(assignment)
            levels = [quality.get(text, 0.2) + random.uniform(-0.1, 0.1) for text in texts]
            answer = simulated_answer(campaign, assignment.item.is_whole, levels)
            submission = answers.Submission(uuid4().hex, answer, seconds=random.randint(5, 30))
            answers.submit(rater, assignment.pk, submission)
        steer_all()
    set_state(campaign, Campaign.State.CLOSED)  # Or the excluded rater's seats would be open.
    raters.exclude(team[-1], "Used MT")
    return campaign


def simulated_answer(campaign, is_whole, levels):
    """`levels` run from 0, the worst, to 1."""
    protocol, settings = campaign.protocol_for(is_whole)
    scores = [settings.scale.low + round(level * settings.scale.span) for level in levels]
    if protocol.edits_text:
        return {"edited": "these words " * (1 + scores[0] % 3), "keystrokes": 20}
    if protocol.gives_ranks:
        return {"scores": [1 + sum(other > level for other in levels) for level in levels]}
    if "criteria" in settings.options:
        return {"scores": [{"adequacy": score, "fluency": 6 - score} for score in scores]}
    if not protocol.marks_errors:
        return {"scores": scores}
    category = "Fluency/Grammar" if protocol.weighs_errors else ""
    error = {"side": "target", "severity": "minor", "category": category}
    places = range(round(6 * (1 - levels[0])))
    spans = [error | {"start": 2 * n, "end": 2 * n + 1} for n in places]
    return {"scores": scores, "spans": [spans]}


def equal_results(campaign, api, folder):
    """Holds the two equal, but for what only the site knows, and returns them."""
    url = f"/api/v1/campaigns/{campaign.pk}/"
    (path := folder / "ratings.csv").write_bytes(api.get(f"{url}ratings.csv").getvalue())
    site, file = (
        api.get(f"{url}results/").json(),
        analyze_files(path, protocol=campaign.protocol_key),
    )
    assert site["excluded"][0]["reason"] == "Used MT"
    site["excluded"][0]["reason"] = ""
    for figures in (site, *site.get("criteria", {}).values()):
        figures.pop("position", None)  # In a file, that may be only the order of the columns.
    for sentence in ONLY_THE_SITE_SAYS:
        site["methods"] = re.sub(sentence, "", site["methods"])
    del file["columns"]
    assert file == site
    return file


@pytest.mark.parametrize("protocol", protocols().values(), ids=protocols())
def test_with_controls_documents_and_an_excluded_rater(project, api, tmp_path, protocol):
    plan = {} if protocol.edits_text else {"controls": 0.3, "scores_document": True}
    campaign = rated(project, protocol, by_document=True, raters_per_item=3, **plan)
    found = equal_results(campaign, api, tmp_path)
    assert found["systems"] and found["pairs"]
    assert ("documents" in found) != protocol.edits_text
    assert ("detectable" in found) == (protocol.gives_scores and not protocol.gives_ranks)
    assert protocol.edits_text or all(rater["controls"] for rater in found["raters"])


@pytest.mark.parametrize("key", [key for key, p in protocols().items() if p.gives_one_score])
def test_with_a_goal(project, api, tmp_path, key):
    goal = {"kind": "best", "budget": 54, "stops": True}
    found = equal_results(rated(project, protocols()[key], goal=goal, controls=0.1), api, tmp_path)
    assert "confidence sequence" in found["methods"] and "settled" in found["systems"][0]
