"""How well raters agree: on their scores, and on which of two texts they prefer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from campaigns.results.estimates.shared_screens import as_compared, is_contrastive
from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import agreement_charts
from campaigns.results.sections.distributions import score_edges
from campaigns.results.stats import agreement
from campaigns.results.stats.agreement import Agreement, Cohen, IntraRater, PreferenceAgreement
from campaigns.results.stats.preferences import as_shown, preference_kappa, preferences
from campaigns.results.stats.quality import rated_twice
from campaigns.results.wording import count, listed, number
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_Coefficient = tuple[str, float | None, int, str]  # A row under `_COLUMNS`.
_LONG_SCALE = 11
_COLUMNS = (
    Column("Measure"),
    Column("Value", "number"),
    Column("n", "count"),
    Column("How to read it", "prose"),
)


def add_agreement(results: Results, rating_set: RatingSet) -> None:
    results.figures.agreement = found = Agreement()
    section, rows = Section("agreement", "Agreement"), []
    if not rating_set.protocol.gives_ranks:
        rows += _on_scores(results, rating_set, found, section)
    if rating_set.protocol.side_by_side or is_contrastive(rating_set):
        rows += _on_preferences(results, rating_set, found, section)
    answer = section.text.strip() or "Agreement needs outputs that two raters have rated."
    results.sections.append(Section(section.key, section.title, answer))
    if any(value is not None for _, value, _, _ in rows):
        note = "1 is full agreement, and 0 is what chance would give."
        parts = [Table("agreement", "Coefficients", _COLUMNS, rows, note), *section.parts]
        if any(pair.n for pair in found.cohen):
            parts.append(_cohen_table(found.cohen))
        results.sections.append(Section("coefficients", "Agreement in detail", parts=parts))


def _on_scores(
    results: Results, rating_set: RatingSet, found: Agreement, section: Section
) -> list[_Coefficient]:
    units, twice = rating_set.last_ratings, rated_twice(rating_set.counted)
    shared = agreement.pairable(units)
    found.cohen = agreement.cohen_by_pair(units)
    found.fleiss_raters = raters = agreement.full_number(units)
    found.fleiss, found.fleiss_items = agreement.fleiss(shared, raters)
    found.alpha = alpha = agreement.alpha(shared)
    found.pairable_items = items = shared.unit.nunique()
    found.raw = agreement.raw_agreement(shared)
    again = {"unit": np.repeat(range(len(twice)), 2), "score": twice.to_numpy().ravel()}
    found.intra = intra = IntraRater(agreement.alpha(pd.DataFrame(again)).interval, len(twice))
    results.warnings += _why_undefined(found, shared, units.rater.nunique())
    is_long = rating_set.settings.scale.span >= _LONG_SCALE or not rating_set.protocol.is_bounded
    if items:
        edges = score_edges(units.score, rating_set, _LONG_SCALE)
        section.parts.append(agreement_charts.score_coincidences(shared, edges))
        section.parts += agreement_charts.kappa_matrix(found.cohen)
        finding = "every score is the same: raw agreement is 100%, and kappa undefined"
        if alpha.interval is not None:
            interval = f"Krippendorff’s interval alpha is {number(alpha.interval)}"
            finding = listed([interval, *_kappas(found, is_long)])
        section.text = f"On the {count(items, 'output')} with more than one rater, {finding}."
        results.methods.append(section.text.replace(" is ", " was "))
    exact = "Only equal scores count."
    if is_long:
        exact = "Only equal scores count, so it is low on a long scale."
    return [
        ("Krippendorff’s alpha, interval", alpha.interval, items, "Near scores nearly agree."),
        ("Krippendorff’s alpha, ordinal", alpha.ordinal, items, "The same, from their order."),
        ("Krippendorff’s alpha, nominal", alpha.nominal, items, exact),
        (f"Fleiss’ kappa, {raters} raters", found.fleiss, found.fleiss_items, exact),
        ("Raw agreement", found.raw, items, "The share of equal scores, chance included."),
        ("Intra-rater alpha", intra.alpha, intra.n, "A rater’s first score against the last."),
    ]


def _kappas(found: Agreement, is_long: bool) -> Iterator[str]:
    """On a long scale few scores are equal, so Fleiss' kappa is only the last resort there."""
    pairs = [
        (pair.quadratic, pair.n)
        for pair in found.cohen
        if pair.quadratic is not None and pair.n >= agreement_charts.FEWEST_SHARED
    ]
    if pairs:
        mean = sum(kappa * n for kappa, n in pairs) / sum(n for _, n in pairs)
        of = f" (weighted mean of {len(pairs):,} pairs of raters)" if len(pairs) > 1 else ""
        yield f"Cohen’s quadratic kappa is {number(mean)}{of}"
    if found.fleiss is not None and not (pairs and is_long):
        yield f"Fleiss’ kappa, which counts only equal scores, is {number(found.fleiss)}"


def _why_undefined(found: Agreement, shared: pd.DataFrame, raters: int) -> Iterator[str]:
    if shared.empty:
        cause = "there is one rater" if raters == 1 else "no output has two raters"
        yield f"Agreement is undefined: {cause}."
    elif shared.score.nunique() == 1:
        yield "Agreement is undefined: all the shared ratings have the same score."
    else:
        if found.fleiss is None:
            outputs = f"outputs with {found.fleiss_raters} raters"
            yield f"Fleiss’ kappa is undefined: {outputs} all score alike."
        if any(pair.unweighted is None for pair in found.cohen):
            yield "Cohen’s kappa is undefined for raters who share no output, or only one score."
    if shared.rater.nunique() > agreement.MOST_RATERS:
        yield f"Cohen’s kappa covers the {agreement.MOST_RATERS} raters with most shared ratings."


def _on_preferences(
    results: Results, rating_set: RatingSet, found: Agreement, section: Section
) -> list[_Coefficient]:
    pairs = preferences(as_shown(as_compared(rating_set)), rating_set.protocol.sign)
    # Numbers are grouped several times as fast as names.
    numbered = pairs.assign(**{key: pairs[key].factorize()[0] for key in ("a", "b", "rater")})
    found.preference = free = _preference_agreement(numbered, ordered=False)
    found.preference_wmt = wmt = _preference_agreement(numbered, ordered=True)
    for name, kappa, size, in_order, who in (
        ("Preference kappa", free.inter, free.n, wmt.inter, "nobody else"),
        ("Intra-rater preference kappa", free.intra, free.n_intra, wmt.intra, "no rater"),
    ):
        if kappa is None:
            cause = "every judgement is a tie" if size else f"{who} judged a pair again"
            results.warnings.append(f"{name} is undefined: {cause}.")
        elif in_order is None:
            warning = f"{name} is undefined in WMT’s variant, which needs the same order."
            results.warnings.append(warning)
    if free.inter is not None:
        section.text += (
            f" Two judgements of the same pair of translations agree {free.raw:.0%} of the time: "
            f"kappa is {number(free.inter)}."
        )
        results.methods.append(
            f"Inter-rater kappa on preferences was {number(free.inter)}, with chance agreement "
            "taken from the share of ties, as at WMT."
        )
        if rating_set.protocol.gives_ranks:
            section.parts.append(agreement_charts.label_coincidences(pairs))
    same_order = "Matches only pairs shown in the same order."
    return [
        ("Preference kappa", free.inter, free.n, "Whether raters prefer the same text."),
        ("Intra-rater preference kappa", free.intra, free.n_intra, "From repeats."),
        ("WMT’s kappa", wmt.inter, wmt.n, same_order),
        ("WMT’s intra-rater kappa", wmt.intra, wmt.n_intra, same_order),
    ]


def _preference_agreement(pairs: pd.DataFrame, *, ordered: bool) -> PreferenceAgreement:
    inter = preference_kappa(pairs, ordered=ordered)
    intra = preference_kappa(pairs, ordered=ordered, within_rater=True)
    found = PreferenceAgreement(inter.kappa, intra.kappa)
    found.n, found.n_intra, found.raw = inter.n, intra.n, inter.raw
    return found


def _cohen_table(pairs: list[Cohen]) -> Table:
    rows = [
        (f"{pair.a} and {pair.b}", pair.n, pair.quadratic, pair.linear, pair.unweighted, pair.raw)
        for pair in sorted(pairs, key=lambda pair: -pair.n)
    ]
    columns = [Column("Raters"), Column("n", "count")]
    columns += [Column(name, "number") for name in ("Quadratic", "Linear", "Unweighted")]
    columns.append(Column("Equal scores", "percent", 0))
    note = "Unweighted kappa counts only equal scores; the weighted ones give credit for near ones."
    title = "Cohen’s kappa for each pair of raters"
    return Table("cohen", title, columns, rows, note, folded=len(rows) > 10)
