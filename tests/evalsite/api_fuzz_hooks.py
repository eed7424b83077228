"""Mends parts of most generated requests, so that the rest of each gets past the first check."""

from random import Random

import schemathesis

_random = Random(1)
_THAT_EXIST = {
    **dict.fromkeys(["id", "project", "testset", "assignment", "number"], 1),
    "outputs": [1, 2],
    "source_lang": "en",
    "target_lang": "de",
    "raters": ["one", "two"],
    "encoding": "",
    "scores": [50],
}


@schemathesis.hook
def before_call(context, case, options):
    for values in (case.path_parameters, case.body):
        if isinstance(values, dict):
            for name in sorted(values.keys() & _THAT_EXIST.keys()):
                if _random.random() < 0.85:
                    values[name] = _THAT_EXIST[name]
