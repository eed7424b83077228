"""Word-by-word translation through a dictionary induced from two monolingual samples."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import regex
from torch import Tensor

from evalsite.common.errors import InputError
from mtcore.nmt.unsupervised.alignment import align
from mtcore.nmt.unsupervised.vectors import Text

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|\S")
_MOST_WORDS, _LEAST_COUNT, _LEAST_WORDS = 12_000, 5, 10
_SHORTEST_PART, _LONGEST_COMPOUND = 4, 40


class Language:
    """The words of a sample, in lower case, with the letter case that each usually has."""

    def __init__(self, name: str, lines: Sequence[str]) -> None:
        tokens = [_TOKEN.findall(line) for line in lines]
        # The line break stands for a sentence's edge, which is telling company too.
        lowered = [["\n", *map(str.lower, line), "\n"] for line in tokens]
        self.text = Text(lowered, _MOST_WORDS, _LEAST_COUNT)
        counts = zip(self.text.tokens, self.text.counts.tolist(), strict=True)
        self.counts = {token: count for token, count in counts if _WORD.match(token)}
        if len(self.counts) < _LEAST_WORDS:
            raise InputError(f"The text in {name} has too few repeated words to align.", "corpora")
        forms = Counter(token for line in tokens for token in line[1:])
        self.usual = {form.lower(): form for form, _ in reversed(forms.most_common())}
        self.parts = lru_cache(200_000)(self._parts)

    def _parts(self, word: str) -> tuple[str, ...]:
        """A compound's parts, if they are commoner than the whole (Koehn and Knight, 2003)."""
        best, most = (word,), self.counts.get(word, 0)
        for cut in range(_SHORTEST_PART, min(len(word), _LONGEST_COMPOUND) - _SHORTEST_PART + 1):
            for head in (word[:cut], word[: cut - 1]):  # A letter may link the two.
                both = self.counts.get(head, 0) * self.counts.get(word[cut:], 0)
                if len(head) >= _SHORTEST_PART and math.sqrt(both) > most:
                    best, most = (head, word[cut:]), math.sqrt(both)  # type: ignore[assignment]
        return best


class Dictionary:
    def __init__(self, source: Language, target: Language, scores: Tensor) -> None:
        self._source, self._target = source, target
        words, others = source.text.tokens, target.text.tokens
        best = zip(words, scores.argmax(1).tolist(), strict=True)
        self._best = {word: others[n] for word, n in best if word in source.counts}
        # A word also stands for every word that has it as its best. Inflected forms are then all
        # seen as input, each about as often as in real text.
        self._choices: dict[str, dict[str, float]] = defaultdict(dict)
        back = zip([words[n] for n in scores.argmax(0).tolist()], others, strict=True)
        for word, other in [*self._best.items(), *back]:
            if word in source.counts and other in target.counts:
                self._choices[word][other] = min(source.counts[word], target.counts[other])

    def translate(self, line: str, random: Random | None = None, share: float = 1.0) -> str:
        """With `random`, a word's translation is drawn, and only `share` of the words change."""

        def replace(match: regex.Match[str]) -> str:
            if random and random.random() >= share:
                return match[0]
            parts = self._source.parts(match[0].lower())
            if parts[0] not in self._choices:
                return match[0]
            words = (self._word(part, random) for part in parts)
            return " ".join(self._target.usual.get(word, word) for word in words)

        text = _WORD.sub(replace, line)
        return text[:1].upper() + text[1:] if line[:1].isupper() else text

    def _word(self, word: str, random: Random | None) -> str:
        if random is None:
            return self._best[word]
        choices = self._choices[word]
        return random.choices(list(choices), list(choices.values()))[0]


def induce(first: Language, second: Language) -> tuple[Dictionary, Dictionary]:
    """From the first language to the second, and back."""
    scores = align(first.text, second.text)
    for side, language in ((scores, first), (scores.T, second)):
        side[[token not in language.counts for token in language.text.tokens]] = -math.inf
    return Dictionary(first, second, scores), Dictionary(second, first, scores.T)
