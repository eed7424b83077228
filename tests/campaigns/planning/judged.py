"""A test set that a simulated judge has marked, and simulated raters who check its marks."""

from uuid import uuid4

import numpy as np

from campaigns.collecting import answers, blinding
from mtcore.metrics import metrics
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.measuring import Measurement
from mtcore.scoring.measurements import as_result, save_result
from tests.builders import make_testset

WORDS = ("eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn")


def text_of(system, number):
    """Its first character takes two UTF-16 units."""
    return f"😀 {' '.join(WORDS[number % 4 :])} falsch{system} Nummer{number}."


def wrong_word(text, **fields):
    start = text.index("falsch")
    span = {"side": "target", "start": start, "end": start + 7, "severity": "major"}
    return span | {"category": ""} | fields


def usual_findings(number, text):
    """Every fifth answer cannot be read, and every third text is taken for flawless."""
    if number % 5 == 0:
        return None
    return [] if number % 3 == 0 else [wrong_word(text, category="style", note="A secret reason.")]


def judge(output, findings=usual_findings, model="judge-7b"):
    found = [findings(number, text) for number, text in enumerate(output.texts, 1)]
    scores = np.array([np.nan if each is None else 100 - 20 * len(each) for each in found])
    signature = f"model:{model}|version:test"
    measured = Measurement(metrics()["judge"], signature, mean_statistics(scores), findings=found)
    save_result(as_result(output, measured, {}))


def judged_testset(project, size=30, systems=("alpha", "beta"), findings=usual_findings):
    numbers = range(1, size + 1)
    outputs = {name: [text_of(i, n) for n in numbers] for i, name in enumerate(systems)}
    references = {"human": [f"{' '.join(WORDS)} richtig Nummer{n}." for n in numbers]}
    testset = make_testset(project, size, outputs=outputs, references=references)
    if findings:
        for output in testset.outputs.filter(is_reference=False):
            judge(output, findings)
    return testset


def accepting(candidate):
    return candidate.get("spans") or []


def careful(candidate, category=""):
    text = candidate["text"]
    return [wrong_word(text, category=category)] if "falsch" in text else []


def check(rater, mark=accepting, most=None):
    """Answer a rater's items, and return them as they were sent."""
    sent = []
    while len(sent) != most and (assignment := answers.next_item(rater)):
        item = blinding.item_for_rater(rater.campaign, assignment)
        spans = [[] if item.get("whole") else mark(each) for each in item["candidates"]]
        answer = {"spans": spans, "scores": [100 - 10 * len(each) for each in spans]}
        answers.submit(rater, assignment.pk, answers.Submission(uuid4().hex, answer, seconds=9))
        sent.append(item)
    return sent
