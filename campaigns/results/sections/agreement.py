"""The figures and the section on how well raters agree."""

from typing import Any

import numpy as np
import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.protocols.settings import Scale
from campaigns.results.base import Results
from campaigns.results.frame import last_ratings
from campaigns.results.sections import agreement_charts
from campaigns.results.sections.systems import score_edges
from campaigns.results.stats import agreement
from campaigns.results.stats.preferences import as_shown, preference_kappa, preferences
from campaigns.results.stats.quality import rated_twice
from campaigns.results.words import count, number
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_LONG_SCALE = 11
_COLUMNS = (
    Column("Measure"),
    Column("Value", "number"),
    Column("n", "count"),
    Column("How to read it", "prose"),
)


def add_agreement(results: Results, ratings: pd.DataFrame, measure: Measure, scale: Scale) -> None:
    """`ratings` are the counted rows."""
    found: dict[str, Any] = {"cohen": [], "fleiss": None}
    found["alpha"] = dict.fromkeys(("nominal", "ordinal", "interval"))
    rows, charts, sentences = [], [], []
    if not measure.ranks:
        units = last_ratings(ratings)
        found = _on_scores(units, rated_twice(ratings), results.warnings)
        rows += _score_rows(found, scale.high - scale.low >= _LONG_SCALE or not measure.bounded)
        if found["pairable_items"]:
            edges = score_edges(units.score, measure, scale, _LONG_SCALE)
            charts += [agreement_charts.score_coincidences(agreement.pairable(units), edges)]
            charts += agreement_charts.kappa_matrix(found["cohen"])
            sentences.append(_score_sentence(found))
            results.methods.append(_score_method(found))
    if measure.compare_by == "preference":
        pairs = preferences(as_shown(ratings.assign(score=measure.sign * ratings.score)))
        found |= _on_preferences(pairs, results.warnings)
        rows += _preference_rows(found)
        if (kappa := found["preference"]["inter"]) is not None:
            sentences.append(
                f"Two judgements of the same pair of translations agree "
                f"{found['preference']['raw']:.0%} of the time: kappa is {number(kappa)}."
            )
            results.methods.append(
                f"Inter-rater kappa on preferences was {number(kappa)}, with chance agreement "
                "taken from the share of ties, as at WMT."
            )
            if measure.ranks:
                charts.append(agreement_charts.label_coincidences(pairs))
    results.figures["agreement"] = found
    note = "1 is full agreement, and 0 is what chance would give."
    parts: list[Part] = [*charts, Table("agreement", "Coefficients", _COLUMNS, rows, note)]
    text = " ".join(sentences) or "Agreement needs outputs that two raters have rated."
    if all(row[1] is None for row in rows):
        parts = []
    results.sections.append(Section("agreement", "Agreement", text, parts + _cohen(found["cohen"])))


def _on_scores(units: pd.DataFrame, twice: pd.DataFrame, warnings: list[str]) -> dict[str, Any]:
    shared, raters = agreement.pairable(units), agreement.full_number(units)
    fleiss, fleiss_items = agreement.fleiss(units, raters)
    cohen = agreement.cohen_by_pair(units)
    if shared.empty:
        cause = "there is one rater" if units.rater.nunique() == 1 else "no output has two raters"
        warnings.append(f"Agreement is undefined: {cause}.")
    elif shared.score.nunique() == 1:
        warnings.append("Agreement is undefined: all the shared ratings have the same score.")
    else:
        if fleiss is None:
            warnings.append(
                f"Fleiss’ kappa is undefined: outputs with {raters} raters all score alike."
            )
        if any(pair["unweighted"] is None for pair in cohen):
            warnings.append(
                "Cohen’s kappa is undefined for two raters who share no output, or only one score."
            )
    if shared.rater.nunique() > agreement.MOST_RATERS:
        warnings.append(
            f"Cohen’s kappa covers the {agreement.MOST_RATERS} raters with most shared ratings."
        )
    again = pd.DataFrame(
        {"unit": np.repeat(range(len(twice)), 2), "score": twice.to_numpy().ravel()}
    )
    return {
        **{"cohen": cohen, "fleiss": fleiss, "fleiss_items": fleiss_items, "fleiss_raters": raters},
        **{"alpha": agreement.alpha(units), "pairable_items": shared.unit.nunique()},
        "raw": agreement.raw_agreement(shared),
        "intra": {"alpha": agreement.alpha(again)["interval"], "n": len(twice)},
    }


def _on_preferences(pairs: pd.DataFrame, warnings: list[str]) -> dict[str, Any]:
    found = {}
    for key, ordered in (("preference", False), ("preference_wmt", True)):
        inter = preference_kappa(pairs, ordered=ordered)
        intra = preference_kappa(pairs, ordered=ordered, within_rater=True)
        found[key] = {"inter": inter["kappa"], "intra": intra["kappa"]}
        found[key] |= {"n": inter["n"], "raw": inter["raw"], "n_intra": intra["n"]}
    for side, size, name, who in (
        ("inter", "n", "Preference kappa", "nobody else"),
        ("intra", "n_intra", "Preference kappa within raters", "no rater"),
    ):
        free, wmt = found["preference"], found["preference_wmt"]
        if free[side] is None:
            cause = "every judgement is a tie" if free[size] else f"{who} judged a pair again"
            warnings.append(f"{name} is undefined: {cause}.")
        elif wmt[side] is None:
            warnings.append(f"{name} is undefined in WMT’s variant, which needs the same order.")
    return found


def _score_rows(found: dict[str, Any], long_scale: bool) -> list[tuple[Any, ...]]:
    alpha, items, intra = found["alpha"], found["pairable_items"], found["intra"]
    exact = "Only equal scores count" + (", so it is low on a long scale." if long_scale else ".")
    return [
        ("Krippendorff’s alpha, interval", alpha["interval"], items, "Near scores nearly agree."),
        ("Krippendorff’s alpha, ordinal", alpha["ordinal"], items, "The same, from their order."),
        ("Krippendorff’s alpha, nominal", alpha["nominal"], items, exact),
        (
            f"Fleiss’ kappa, {found['fleiss_raters']} raters",
            found["fleiss"],
            found["fleiss_items"],
            exact,
        ),
        ("Raw agreement", found["raw"], items, "The share of equal scores, chance included."),
        (
            "Alpha within raters",
            intra["alpha"],
            intra["n"],
            "A rater’s first score against the last.",
        ),
    ]


def _preference_rows(found: dict[str, Any]) -> list[tuple[Any, ...]]:
    free, wmt = found["preference"], found["preference_wmt"]
    same_order = "Matches only pairs shown in the same order."
    return [
        ("Preference kappa", free["inter"], free["n"], "Whether raters prefer the same text."),
        ("Preference kappa within raters", free["intra"], free["n_intra"], "From repeats."),
        ("WMT’s kappa", wmt["inter"], wmt["n"], same_order),
        ("WMT’s kappa within raters", wmt["intra"], wmt["n_intra"], same_order),
    ]


def _score_sentence(found: dict[str, Any]) -> str:
    outputs = f"On the {count(found['pairable_items'], 'output')} with more than one rater"
    if (alpha := found["alpha"]["interval"]) is None:
        return f"{outputs}, every score is the same: raw agreement is 100%, and kappa undefined."
    return f"{outputs}, Krippendorff’s interval alpha is {number(alpha)}."


def _score_method(found: dict[str, Any]) -> str:
    return _score_sentence(found).replace(" is ", " was ")


def _cohen(pairs: list[dict[str, Any]]) -> list[Part]:
    if not any(pair["n"] for pair in pairs):
        return []
    keys = ("quadratic", "linear", "unweighted")
    rows = [
        (f"{pair['a']} and {pair['b']}", pair["n"], *(pair[key] for key in keys), pair["raw"])
        for pair in sorted(pairs, key=lambda pair: -pair["n"])
    ]
    columns = [Column("Raters"), Column("n", "count")]
    columns += [Column(name, "number") for name in ("Quadratic", "Linear", "Plain")]
    columns.append(Column("Equal scores", "percent", 0))
    note = "Plain kappa counts only equal scores; the weighted ones give credit for near ones."
    title = "Cohen’s kappa for each two raters"
    return [Table("cohen", title, columns, rows, note, folded=len(rows) > 10)]
