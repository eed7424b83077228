"""Relative ranking, WMT's method until 2016 (Bojar et al. 2016)."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product
from random import Random
from typing import Any

from campaigns.locale import gettext_noop
from campaigns.protocols.base import Answer, Candidate, Dealer, Options, Protocol, one_for_each
from campaigns.protocols.declaring import setting
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from evalsite.common.errors import InputError

_MOST_TEXTS = 5


@dataclass(frozen=True)
class _Options(Options):
    per_screen: int = setting(
        _MOST_TEXTS,
        "Maximum translations per screen",
        "With more systems, screens are drawn so that all pairs meet evenly.",
        2,
        _MOST_TEXTS,
    )
    screens_per_segment: int = setting(
        1, "Screens per segment", "More than one helps with many systems and few segments.", 1, 20
    )


class Ranking(Protocol):
    key = "ranking"
    name = "Ranking"
    summary = "Up to five translations, put in order. Raters need not agree on a scale."
    order = 50
    question = gettext_noop("Rank the translations from best to worst.")
    instructions = gettext_noop(
        "Read the original or the reference, then all the translations. Give the best one rank "
        "1, the next best rank 2, and so on. Give translations the same rank if they are "
        "equally good.\n\n"
        "They stand in random order. Identical translations are shown once."
    )
    earlier_instructions = (
        gettext_noop(
            "Read the upper text, then all the translations. Give the best one rank 1, the "
            "next best rank 2, and so on. Give translations the same rank if they are equally "
            "good.\n\n"
            "They stand in random order. Identical translations are shown once."
        ),
    )
    scale = Scale(1, _MOST_TEXTS)
    screen = "ranking"
    stylesheets = ("rater/screens/rows.css",)
    phrases = "campaigns/rating/screens/ranking.html"
    keys = "campaigns/rating/screens/ranking_keys.html"
    side_by_side = True
    has_scale = False
    fewest_outputs = 2
    score_name = "rank"
    higher_is_better = False
    gives_ranks = True
    gives_one_score = False
    options = _Options

    def dealer(self, settings: ScreenSettings, random: Random) -> Dealer:
        options = settings.options
        return _EvenPairs(options["per_screen"], options["screens_per_segment"], random).deal

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        ranks = one_for_each(texts, data, "scores", "rank")
        if not all(type(rank) in (int, float) and rank in range(1, 6) for rank in ranks):
            raise InputError("A rank is a whole number from 1, the best, to 5.", "scores")
        return [{"score": int(rank)} for rank in ranks]


class _EvenPairs:
    """Fills each screen with the texts whose systems have met least often so far."""

    def __init__(self, size: int, screens: int, random: Random) -> None:
        self._size, self._screens, self._random = size, screens, random
        self._met: Counter[tuple[int, int]] = Counter()

    def deal(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        screens: dict[frozenset[str], list[Candidate]] = {}
        for _ in range(self._screens):
            screen = self._draw(self._random.sample(candidates, len(candidates)))
            texts = frozenset(candidate["text"] for candidate in screen)
            if texts not in screens:
                screens[texts] = self._random.sample(screen, len(screen))
                outputs = [output for candidate in screen for output in candidate["outputs"]]
                self._met.update(product(outputs, outputs))
        return list(screens.values())

    def _draw(self, candidates: list[Candidate]) -> list[Candidate]:
        if len(candidates) <= self._size:
            return candidates
        indices = range(len(candidates))
        met = [[0.0 for _ in indices] for _ in indices]
        for a, b in combinations(indices, 2):
            met[a][b] = met[b][a] = self._meetings(candidates[a], candidates[b])

        def best_beside(chosen: list[int]) -> int:
            others = (index for index in indices if index not in chosen)
            return min(others, key=lambda index: sum(met[index][other] for other in chosen))

        chosen = list(min(combinations(indices, 2), key=lambda pair: met[pair[0]][pair[1]]))
        while len(chosen) < self._size:
            chosen.append(best_beside(chosen))
        # An early choice was made without knowing the later ones, so each is made once more.
        for _ in range(self._size - 2):
            del chosen[2]
            chosen.append(best_beside(chosen))
        return [candidates[index] for index in chosen]

    def _meetings(self, a: Candidate, b: Candidate) -> float:
        counts = [self._met[pair] for pair in product(a["outputs"], b["outputs"])]
        return sum(counts) / len(counts)


PROTOCOL = Ranking()
