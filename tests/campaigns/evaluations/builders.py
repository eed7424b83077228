"""Test sets on which each system gets a chosen number of every segment's words wrong."""

from random import Random

from campaigns.evaluations.editing import create_evaluation
from tests.builders import make_testset, run_jobs

SIZE = 30
_WORDS = ["river", "stone", "window", "quickly", "orange", "paper", "music", "under", "bright"]
REFERENCE = [" ".join(Random(n).sample(_WORDS, 8)) for n in range(SIZE)]


def with_errors(count):
    return [
        " ".join(
            "xxx" if place < count + n % 2 else word for place, word in enumerate(text.split())
        )
        for n, text in enumerate(REFERENCE)
    ]


def make_evaluation(project, errors, **more):
    """`errors` are by target language, then by system."""
    testsets = [
        make_testset(
            project,
            SIZE,
            references={"human": REFERENCE},
            outputs={name: with_errors(count) for name, count in systems.items()},
            target_lang=language,
        )
        for language, systems in errors.items()
    ]
    run_jobs()
    return create_evaluation(project, "Weekly", testsets, **more)
