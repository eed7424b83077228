"""Where spans were pre-filled: what raters made of them, and what that means for the results."""

from collections.abc import Iterator

import pandas as pd

from campaigns.ratings.table import origin_in_words
from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.tables import table_of
from campaigns.results.stats import prefilled
from campaigns.results.stats.prefilled import FEWEST_PLANTED, Prefilled, Review
from campaigns.results.wording import abridged, count
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column

_UNEVEN = 0.2  # Between two systems' shares of ratings that started from suggestions.
_COUNTS = {
    "texts": Column("Translations", "count"),
    "unexamined": Column("Not pre-filled", "count"),
    **{key: Column(key.capitalize(), "count") for key in ("suggested", "kept", "changed")},
    **{key: Column(key.capitalize(), "count") for key in ("removed", "added")},
}
_PLANTED = {"planted": Column("Planted", "count"), "planted_kept": Column("Planted, kept", "count")}
_ON_AGREEMENT = (
    "Raters started from the same pre-filled spans, so they agree more than independent raters "
    "would."
)


def add_prefilled(results: Results, rating_set: RatingSet) -> None:
    ratings = rating_set.ratings
    if not (counting := prefilled.by_rater(ratings)):
        return
    origins = list(ratings.prefilled_by[ratings.prefilled_by != ""].unique())
    order = {name: place for place, name in enumerate(results.figures.order)}
    systems = sorted(prefilled.by_system(ratings), key=lambda s: order.get(s.name, len(order)))
    raters = prefilled.by_rater(rating_set.all_ratings) if rating_set.excluded else counting
    found = Prefilled(origins, prefilled.summed("All", counting), raters, systems)
    results.figures.prefilled = found
    named = " or of ".join(map(origin_in_words, origins))
    results.methods += _methods(ratings, found.total, named)
    results.caveats += _caveats(rating_set, [rater.name for rater in counting if rater.flag])
    if rating_set.last_ratings.unit.duplicated().any():
        results.caveats.append(_ON_AGREEMENT)
        for section in results.sections:
            if section.key in ("agreement", "overlap"):
                section.text = f"{section.text} {_ON_AGREEMENT}".strip()
    text = f"Raters started from the spans of {named}. {_outcome(found.total)}"
    if withheld := _withheld(ratings):
        text += f" Left out: {count(withheld, 'score')} given with a planted span still marked."
    results.sections.append(Section("prefilled", "Pre-filled spans", text, _tables(found)))


def _withheld(ratings: pd.DataFrame) -> int:
    return int((ratings.withheld_score.notna() & (ratings.kind == "system")).sum())


def _outcome(total: Review) -> str:
    return (
        f"Of {count(total.suggested, 'suggested error')} they kept {total.kept:,}, changed "
        f"{total.changed:,} and removed {total.removed:,}, and they added {total.added:,}."
    )


def _methods(ratings: pd.DataFrame, total: Review, named: str) -> Iterator[str]:
    yield (
        f"Error spans were pre-filled with those of {named}, and raters were told to check them. "
        f"No score was pre-filled. {_outcome(total)}"
    )
    if total.unexamined or (ratings.prefilled_by[ratings.kind == "system"] == "").any():
        yield "Some translations had no pre-filled spans, and were marked from scratch."
    if total.planted:
        withheld = _withheld(ratings)
        scores = f", and so were the {count(withheld, 'score')} given with one" if withheld else ""
        yield (
            f"As controls, raters were shown {count(total.planted, 'false span')}, of which they "
            f"kept {total.planted_kept:,}. These were left out{scores}."
        )


def _caveats(rating_set: RatingSet, flagged: list[str]) -> Iterator[str]:
    if flagged:
        yield (
            f"These results include {count(len(flagged), 'rater')} who seemed to accept pre-filled "
            f"spans without checking them: {abridged(flagged)}."
        )
    real = rating_set.ratings[(rating_set.ratings.kind == "system") & ~rating_set.ratings.flagged]
    shares = (real.prefilled_spans != "").groupby(real.system).mean()
    if lacking := abridged(shares.index[shares < shares.max() - _UNEVEN]):
        yield (
            f"Far fewer translations had pre-filled spans for {lacking} than for other systems. "
            "Raters tend to mark fewer errors from scratch, which would flatter those."
        )


def _tables(found: Prefilled) -> list[Part]:
    note = (
        "Changed: it got another severity, category or extent. Added counts only where there were "
        "suggestions to add to. A rater is flagged who keeps over three in four of at least "
        f"{FEWEST_PLANTED} planted spans, or who changes nothing at all."
    )
    columns = {"name": Column("Rater"), "flag": Column("Warning"), **_COUNTS, **_PLANTED}
    raters = sorted(found.raters, key=lambda rater: not rater.flag)
    rows = [vars(rater) | {"flag": rater.flag or None} for rater in raters]
    by_rater = table_of("prefilled-raters", "Suggestions by rater", columns, rows, note)
    by_rater.most_shown = 12
    columns = {"name": Column("System"), **_COUNTS}
    return [
        by_rater,
        table_of("prefilled-systems", "Suggestions by system", columns, found.systems),
    ]
