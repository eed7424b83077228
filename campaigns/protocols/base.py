"""What every protocol provides. The defaults ask for one score for each text on a screen."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from random import Random
from typing import Any, NotRequired, TypedDict

from campaigns.protocols.declaring import declared, read_settings
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from campaigns.protocols.spans import Span
from evalsite.common.errors import InputError
from evalsite.common.misspelling import refuse_unknown

MOST_SYSTEMS = 100  # In one analysis, whose work grows with the number of pairs.
_MOST_CRITERIA = 12


class Candidate(TypedDict):
    """A text to be rated, and the ids of all the outputs that produced it."""

    text: str
    outputs: list[int]
    # Only where spans are pre-filled: those shown, or None if nobody had examined the text.
    spans: NotRequired[list[Span] | None]
    planted: NotRequired[Span]  # The one among them that is false.


Answer = dict[str, Any]
"""What a rater said about one candidate."""
Dealer = Callable[[list[Candidate]], list[list[Candidate]]]
"""Divides one segment's distinct texts into what is shown together."""


@dataclass(frozen=True)
class Options:
    """The settings that only one protocol has. It declares them in a subclass, with `setting`."""


class Protocol:
    key: str
    name: str
    summary: str
    order: int
    question: str
    instructions: str
    earlier_instructions: tuple[str, ...] = ()  # Stored campaigns hold them: still translated.
    scale: Scale
    against: tuple[str, ...] = ("source", "reference")
    options: type[Options] = Options
    screen = "scores"  # The module in static/rater/screens/ that draws it.
    stylesheets: tuple[str, ...] = ()  # Static files that the screen needs.
    phrases = ""  # A template with what the screen says.
    keys = "campaigns/rating/screens/scores_keys.html"  # Explains its keys, or on a phone its taps.

    # What a screen asks for.
    side_by_side = False  # Scores are given to compare a screen's texts, and are read so.
    in_pairs = False  # It shows two, so one system can be the baseline.
    answer_keys: tuple[str, ...] = ("scores",)  # All that its screen sends. The API refuses others.
    has_scale = True  # The researcher chooses the scale.
    marks_errors = False  # Its ratings have spans.
    edits_text = False  # Raters write a translation and give no score. Each sees a segment once.
    fewest_outputs = 1
    longest_text: int | None = None  # In characters, where a longer one could not be answered.

    # What its scores mean.
    score_name = "score"
    higher_is_better = True
    gives_ranks = False  # A score is a place on its screen, 1 the best, so means say nothing.
    weighs_errors = False  # A score is the weighted sum of the marked errors.
    gives_one_score = True  # Each output gets one score that stands alone, as a goal needs.
    rates_adequacy = False  # Its scores tell how much of the meaning is kept.
    scoring_options: tuple[str, ...] = ()  # Scores under other values of these mean other things.
    own_sections: tuple[str, ...] = ()  # Keys of sections that the standard results lack.

    # Guesses for planning, until there are ratings to go by.
    seconds_per_word = 0.4  # Careful reading, at 150 words a minute.
    usual_spread = 0.25  # Of two systems' difference on a segment, as a share of the scale.

    @property
    def sign(self) -> int:
        """What to multiply a score by, so that higher is better."""
        return 1 if self.higher_is_better else -1

    @property
    def compares_by_z(self) -> bool:
        """As at WMT. Otherwise systems are compared by raw scores or, side by side, preferences."""
        return self.has_scale and not self.side_by_side

    @property
    def is_bounded(self) -> bool:
        """Scores lie on the settings' scale. A penalty does not."""
        return self.has_scale or self.gives_ranks

    @property
    def score_heading(self) -> str:
        return "Mean score" if self.score_name == "score" else self.score_name.capitalize()

    @property
    def gives_scores(self) -> bool:
        return not self.edits_text

    @property
    def can_show_several(self) -> bool:
        """With the right options. `shows_several` tells whether a campaign does."""
        return self.side_by_side

    @property
    def has_choice_of_text(self) -> bool:
        return len(self.against) > 1

    def document_scale(self, settings: ScreenSettings) -> Scale:
        """Beside ranks or penalties, a whole document gets a plain score."""
        return settings.scale if self.has_scale else Scale(0, 100)

    def default_settings(self) -> ScreenSettings:
        options = self.read_options({})
        return ScreenSettings(self.scale, self.instructions, self.against[0], options=options)

    def read_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the form's, the API's or a recipe's options, and fill in the defaults."""
        refuse_unknown(given, declared(self.options), "options")
        return asdict(self.options(**read_settings(self.options, given)))

    def options_for_rater(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """What the screen needs of the options. It finds them in `config.options`."""
        return {}

    def hides_original(self, options: Mapping[str, Any]) -> bool:
        """Whether raters give part of an answer before they see the source or the reference."""
        return False

    def most_texts(self, settings: ScreenSettings) -> int:
        """On one screen, also of a practice item."""
        if self.in_pairs:
            return 2
        return 5 if self.side_by_side else 1

    def shows_several(self, settings: ScreenSettings) -> bool:
        """Whether different texts share a screen, with these settings."""
        return self.side_by_side and settings.options.get("per_screen") != 1

    def is_contrastive(self, settings: ScreenSettings) -> bool:
        """Whether texts that are each scored alone share a screen, in the dealer's columns."""
        return self.shows_several(settings) and not self.side_by_side

    def check_systems(self, count: int, options: Mapping[str, Any]) -> None:
        """Refuse a number of systems that cannot be rated with these options, or analysed."""
        if count < self.fewest_outputs:
            raise InputError(
                f"{self.name} needs at least {self.fewest_outputs} systems.", "outputs"
            )
        if count > MOST_SYSTEMS:
            limit = f"Results can be computed for at most {MOST_SYSTEMS} systems"
            raise InputError(f"{limit}, but {count:,} are chosen.", "outputs")

    def check_lengths(self, segment: int, texts: Iterable[tuple[str, str]]) -> None:
        """Refuse a segment that could not be answered. Each of its texts comes after its name."""
        if self.longest_text is None:
            return
        for name, text in texts:
            if len(text) > self.longest_text:
                raise InputError(
                    f"Segment {segment} has {len(text):,} characters in {name}, but "
                    f"{self.name.lower()} takes at most {self.longest_text:,}. Split the segment, "
                    "or leave it out.",
                    "segments",
                )

    def dealer(self, settings: ScreenSettings, random: Random) -> Dealer:
        """One dealer gets each segment in turn, so it can balance screens over the campaign."""
        return lambda candidates: [[candidate] for candidate in candidates]

    def read_answers(
        self, data: Mapping[str, Any], texts: list[str], settings: ScreenSettings, source: str = ""
    ) -> list[Answer]:
        """Check what a rater sent, and return an answer for each text in the order shown."""
        scores = one_for_each(texts, data, "scores", "score")
        return [{"score": checked_score(score, settings.scale)} for score in scores]

    def write_answers(self, answers: list[Answer]) -> dict[str, Any]:
        """The reverse of `read_answers`, for a rater who goes back."""
        return {"scores": [answer["score"] for answer in answers]}

    def observe(self, answer: Answer, settings: ScreenSettings) -> Iterator[dict[str, Any]]:
        """The `Rating` fields of each row that an answer adds to the ratings table."""
        yield answer


class SideBySide(Protocol):
    side_by_side = in_pairs = True
    fewest_outputs = 2

    def dealer(self, settings: ScreenSettings, random: Random) -> Dealer:
        def deal(candidates: list[Candidate]) -> list[list[Candidate]]:
            pairs = [
                [a, b]
                for a, b in combinations(candidates, 2)
                if settings.baseline in (None, *a["outputs"], *b["outputs"])
            ]
            return pairs or [candidates]

        return deal


def one_for_each(texts: list[str], data: Mapping[str, Any], key: str, what: str) -> list[Any]:
    values = data.get(key)
    if not isinstance(values, list) or len(values) != len(texts):
        raise InputError(f"Give one {what} for each text shown: {len(texts)}.", key)
    return values


def checked_score(score: Any, scale: Scale) -> int:
    if type(score) not in (int, float) or score not in scale or score % 1:
        raise InputError(f"A score is a whole number from {scale.low} to {scale.high}.", "scores")
    return int(score)


def check_analysable(systems: int, criteria: int) -> None:
    """Refuse ratings whose results could not be computed."""
    limits = (("system", systems, MOST_SYSTEMS), ("criterion", criteria, _MOST_CRITERIA))
    for column, found, most in limits:
        if found > most:
            raise InputError(f"The {column} column has {found:,} names. The limit is {most}.")
