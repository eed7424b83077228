"""What a model does to a shard. It loads torch, so only a job's own process imports this."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.models import Corpus
from mtcore.nmt.data.lines import tidy
from mtcore.nmt.data.selection import delta_p
from mtcore.nmt.loading import open_translator
from mtcore.nmt.results import Score, TooLong, Translator
from mtcore.nmt.settings import Decoding
from mtcore.systems.corpora.synthetic import model_of

T = TypeVar("T")
R = TypeVar("R")

_UNWRITABLE = {0: None, 0xFEFF: None}  # A model can spell any byte, but a corpus cannot hold these.


class ShardWork:
    def __init__(self, attempt: Attempt, corpus: Corpus) -> None:
        if not (model := model_of(corpus)):
            raise InputError("The model was deleted.")
        self.model, self._derivation, self._attempt = model, corpus.derivation, attempt

    @cached_property
    def system(self) -> Translator:
        source_lang, target_lang = self._derivation["direction"]
        system = open_translator(self.model.path, source_lang, target_lang, self.model.prompt)
        self._attempt.proceed(device=system.device)
        return system

    def __call__(self, items: list[Any]) -> list[Any]:
        translates = self._derivation["kind"] == "translation"
        return self._translate(items) if translates else self._compare(items)

    def _translate(self, texts: list[str]) -> list[tuple[str, bool] | None]:
        decoding = Decoding(**self._derivation["decoding"])
        found = _where_possible(lambda some: self.system.translate(some, decoding), texts)
        return [(tidy(t.text.translate(_UNWRITABLE)), t.cut) if t else None for t in found]

    def _compare(self, rows: list[list[str]]) -> list[float]:
        """ΔP for a real sentence and its two translations, of which the second may be empty."""
        differing = [row for row in rows if row[2] and row[1] != row[2]]
        pairs = list(dict.fromkeys((real, text) for real, *texts in differing for text in texts))
        scores = dict(zip(pairs, _where_possible(self._score, pairs), strict=True))

        def compare(real: str, first: str, second: str) -> float:
            if first == second:
                return 1.0
            one, other = scores.get((real, first)), scores.get((real, second))
            return delta_p(one, other) if one and other else math.nan

        return [compare(*row) for row in rows]

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[Score]:
        return self.system.score([real for real, _ in pairs], [text for _, text in pairs])


def _where_possible(call: Callable[[list[T]], Sequence[R]], items: Sequence[T]) -> list[R | None]:
    """`None` for what is too long for the model: one such line must not stop millions."""
    numbers = list(range(len(items)))
    while numbers:
        try:
            results = dict(zip(numbers, call([items[n] for n in numbers]), strict=True))
        except TooLong as error:
            del numbers[error.index]
        else:
            return [results.get(n) for n in range(len(items))]
    return [None] * len(items)
