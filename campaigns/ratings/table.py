"""The ratings table: all that statistics and exports see, whatever the protocol."""

from dataclasses import dataclass, fields


@dataclass(slots=True)
class Rating:
    """What one rater said about one system's translation of one segment.

    The fields are the export's columns, in order.
    """

    rater: str
    segment: int | str
    system: str
    score: float | None = None  # None where the item was flagged.
    kind: str = "system"  # Or a control (repeat, degraded, reference), or a whole document.
    criterion: str = ""
    seconds: float | None = None  # Active time on the whole screen.
    item: int | str = ""  # Rows with one rater and item were on one screen.
    position: int | None = None  # From 1. Identical outputs were shown once and share it.
    document: str = ""
    origlang: str = ""
    domain: str = ""
    source: str = ""
    reference: str = ""
    target: str = ""
    flagged: bool = False
    comment: str = ""
    time: str = ""
    number: int | None = None  # This was the rater's nth screen.
    # JSON: [{"side": "target" or "source", "start", "end", "severity", "category"}], in code
    # points with the end excluded. An error without a place, such as an omission, has null offsets.
    spans: str = ""
    source_words: int | None = None  # From here on: post-editing, where `system` is the condition.
    edited: str = ""
    keystrokes: float | None = None  # Published data has imputed counts.
    match: float | None = None  # The translation memory's match, in percent.
    source_characters: int | None = None
    # The goal that chose what was rated. Such ratings need its estimates wherever they are read.
    adaptive_goal: str = ""
    # JSON: the `score`, `spans` or `edited` text that came with a flag. No statistic reads it.
    given_with_flag: str = ""
    # From 1, where ratings were given at several times: reused ones, or after a system was added.
    rating_round: int | None = None
    reused_from: str = ""  # The name of the campaign that collected it, if that is another.
    # Of the campaign's sample: the segments that nobody rated, as all outputs were identical.
    identical_share: float | None = None
    # While a system's new texts are not all rated: the share of its rows like this that count.
    counted_share: float | None = None
    prefilled_by: str = ""  # `BY_MODEL` or `BY_CAMPAIGN` and a name, if spans were pre-filled.
    # JSON like `spans`: those that the rater started from, each with its `outcome` (kept, changed
    # or removed) and a false one with `planted`. Blank if nobody had examined the text.
    prefilled_spans: str = ""
    added_spans: str = ""  # JSON: those of `spans` that stem from none of these.
    withheld_score: float | None = None  # In place of `score`, if a planted span was left standing.
    # Where a goal dealt documents: the first segment of this rating's page, and the number of
    # segments on the campaign's longest page. Its test needs both.
    page_start: int | None = None
    longest_page: int | None = None


COLUMNS = tuple(field.name for field in fields(Rating))
KINDS = ("system", "repeat", "degraded", "reference", "document")
MOST_ROUNDS = 200  # In a file. Linking them costs the cube of this.
GOALS = ("best", "ranking", "pair")
SPAN_COLUMNS = ("spans", "prefilled_spans", "added_spans")
BY_MODEL, BY_CAMPAIGN = "model: ", "campaign: "
AFTER = "; pre-filled by "  # Between a reviewed campaign and the origin of its own spans.


def origin_in_words(prefilled_by: str) -> str:
    words = []
    for origin in prefilled_by.split(AFTER):
        if origin.startswith(BY_MODEL):
            words.append(f"a language model ({origin.removeprefix(BY_MODEL)})")
        else:
            words.append(f"the raters of “{origin.removeprefix(BY_CAMPAIGN)}”")
    return ", who had started from those of ".join(words)


@dataclass(frozen=True)
class Subset:
    """The ratings that have one of these values in a column."""

    name: str
    column: str
    values: frozenset[str]

    def __contains__(self, rating: Rating) -> bool:
        return str(getattr(rating, self.column)) in self.values
