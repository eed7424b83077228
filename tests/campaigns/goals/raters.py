"""Simulated raters who go through the site's own assignment code."""

from random import Random
from uuid import uuid4

from campaigns.collecting import answers as rating
from campaigns.goals.steering import steer_all
from tests.builders import shown_texts


class Raters:
    """Each is harsher than the last. `quality` is by the index in a text like “variant 2 of 7”."""

    SECONDS = 12

    def __init__(self, campaign, quality, noise=6):
        self._campaign, self._quality, self._noise = campaign, quality, noise
        self._random = Random(1)

    def work(self, steer_every=None, most=None, who=None):
        """Take turns until all are told that they are done. Returns the number of answers."""
        raters = dict(enumerate(who or self._campaign.participants.select_related("campaign")))
        held = {place: rating.next_item(rater) for place, rater in raters.items()}
        answers = 0
        while busy := [place for place in held if held[place]]:
            for place in busy:
                held[place] = self._answer(raters[place], held[place], harshness=15 * (place % 3))
                answers += 1
                if steer_every and answers % steer_every == 0:
                    steer_all()
                if answers == most:
                    return answers
        if steer_every:
            steer_all()
        return answers

    def _answer(self, rater, assignment, harshness):
        scores = [self._score(text, harshness) for text in shown_texts(assignment)]
        scale = self._campaign.settings.scale
        answer = {"scores": [round(score * scale.high / 100) for score in scores]}
        if self._campaign.protocol_key == "mqm":
            error = {"side": "target", "severity": "minor", "category": "Fluency/Grammar"}
            answer = {
                "spans": [
                    [error | {"start": n, "end": n + 1} for n in range(round((100 - score) / 10))]
                    for score in scores
                ]
            }
        submission = rating.Submission(uuid4().hex, answer, seconds=self.SECONDS)
        return rating.submit(rater, assignment.pk, submission).next

    def _score(self, text, harshness):
        words = text.split()
        is_real = len(words) == 4 and words[0] == "variant" and words[1].isdigit()
        quality = self._quality[int(words[1]) % len(self._quality)] if is_real else -40
        return min(max(self._random.gauss(80 + quality - harshness, self._noise), 0), 100)
