"""The analysis of any protocol that gives each output a score."""

from dataclasses import replace

import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.protocols.settings import Scale
from campaigns.results.base import Estimates, RatingSet, Results, plain
from campaigns.results.conclusion import conclusion
from campaigns.results.estimates.preferences import preference_estimates
from campaigns.results.estimates.scores import score_estimates
from campaigns.results.frame import counted, scored
from campaigns.results.sections.agreement import add_agreement
from campaigns.results.sections.bins import bins_table
from campaigns.results.sections.disagreement import add_disagreement
from campaigns.results.sections.pairs import pairs_section, position_sentence
from campaigns.results.sections.raters import add_raters
from campaigns.results.sections.systems import distributions_section, systems_section
from campaigns.results.stats import bins
from campaigns.results.stats.preferences import position_preference, preferences
from campaigns.results.stats.scores import z_scores
from campaigns.results.words import count, listed
from evalsite.common.errors import InputError
from mtcore.display.sections import Section

MOST_SYSTEMS = 100
MOST_CRITERIA = 12


def standard(study: RatingSet) -> Results:
    """Several criteria are analysed separately. The first one's figures are also at the top."""
    measure = study.protocol.measure
    ratings = counted(study.ratings)
    if ratings.empty:
        return nothing("No output has a score yet.")
    for column, most in (("system", MOST_SYSTEMS), ("criterion", MOST_CRITERIA)):
        if (found := ratings[column].nunique()) > most:
            raise InputError(f"The {column} column has {found:,} names. The limit is {most}.")
    criteria = sorted(ratings.criterion.unique(), key=lambda name: name not in ("", "adequacy"))
    if len(criteria) == 1:
        return _one_criterion(study, measure)
    return _joined(
        {name or "overall": _one_criterion(_only(study, name), measure) for name in criteria}
    )


def nothing(reason: str) -> Results:
    alpha = dict.fromkeys(("nominal", "ordinal", "interval"))
    agreement: dict[str, object] = {"cohen": [], "fleiss": None, "alpha": alpha}
    for key in ("preference", "preference_wmt"):
        agreement[key] = {"inter": None, "intra": None}
    figures = {"systems": [], "pairs": [], "raters": [], "agreement": agreement}
    return Results(figures, conclusion=reason, warnings=[reason])


def with_z(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings if "z" in ratings else ratings.assign(z=z_scores(scored(ratings)))


def _one_criterion(study: RatingSet, measure: Measure) -> Results:
    everything, scale = with_z(study.ratings), study.settings.scale
    ratings = counted(everything)
    estimates = _estimates(study, ratings, measure)
    results = Results(
        {"systems": estimates.systems, "pairs": estimates.pairs, "ranked_by": estimates.ranked_by},
        estimates.conclusion or conclusion(estimates),
        [systems_section(estimates, measure, scale)],
        [estimates.methods],
        estimates.warnings + _undefined(estimates, ratings),
    )
    results.figures["flagged"] = int(everything.flagged.sum())
    order = [system["name"] for system in estimates.systems]
    if estimates.pairs:
        results.sections.append(pairs_section(estimates, measure))
        # In a file, a position is only the order of its columns.
        if measure.compare_by == "preference" and study.design.collected_here:
            _add_position(results, ratings, measure)
    add_agreement(results, ratings, measure, scale)
    if not measure.ranks:
        results.sections.append(distributions_section(ratings, order, measure, scale))
        if measure.bounded and len(order) > 1:
            _add_bins(results, ratings, order, scale)
    add_raters(results, study, measure)
    add_disagreement(results, everything, measure)
    return results


def _estimates(study: RatingSet, ratings: pd.DataFrame, measure: Measure) -> Estimates:
    if study.estimator and (ratings.kind == "system").any():
        return study.estimator(ratings, measure)
    if measure.compare_by != "preference":
        return score_estimates(ratings, measure)
    if found := preference_estimates(ratings, measure):
        return found
    found = score_estimates(ratings, replace(measure, compare_by="mean"))
    found.warnings.append("Preferences are undefined: no rater has seen two systems on one screen.")
    return found


def _undefined(estimates: Estimates, ratings: pd.DataFrame) -> list[str]:
    warnings = []
    if lacking := [system["name"] for system in estimates.systems if system.get("low") is None]:
        warnings.append(
            f"Too few segments or documents are rated for an interval: {listed(lacking)}."
        )
    constant = ratings.rater[ratings.z.isna()].unique()
    if len(constant) and "z" in estimates.systems[0]:
        warnings.append(
            f"No z-scores for {count(len(constant), 'rater')} whose scores never vary: "
            f"{listed(constant)}."
        )
    return warnings


def _add_position(results: Results, ratings: pd.DataFrame, measure: Measure) -> None:
    real = ratings[ratings.kind == "system"]
    position = position_preference(preferences(real.assign(score=measure.sign * real.score)))
    results.figures["position"] = position
    results.sections[-1].text = position_sentence(position)


def _add_bins(results: Results, ratings: pd.DataFrame, order: list[str], scale: Scale) -> None:
    found = bins.adequacy_bins(ratings, scale.low, scale.high)
    pairs = bins.bin_counts(found, [name for name in order if name in found])
    results.figures["bins"] = plain(
        {"edges": bins.bin_edges(scale.low, scale.high), "pairs": pairs}
    )
    first = next((pair for pair in pairs if pair["n"]), None)
    if first and (table := bins_table(results.figures["bins"], first["a"], first["b"])):
        results.sections.append(Section("bins", "Low, medium and high scores", parts=[table]))


def _only(study: RatingSet, criterion: str) -> RatingSet:
    def rows(frame: pd.DataFrame) -> pd.DataFrame:
        # A flagged screen has no criterion.
        return frame[(frame.criterion == criterion) | frame.flagged]

    aside = None if study.set_aside is None else rows(study.set_aside)
    return replace(study, ratings=rows(study.ratings), set_aside=aside)


def _joined(criteria: dict[str, Results]) -> Results:
    figures = {name: one.figures | {"conclusion": one.conclusion} for name, one in criteria.items()}
    joined = Results(next(iter(criteria.values())).figures | {"criteria": figures})
    joined.methods.append(f"The criteria ({listed(criteria)}) were analysed separately.")
    conclusions = []
    for place, (name, one) in enumerate(criteria.items()):
        title = name[:1].upper() + name[1:]
        conclusions.append(f"{title}: {one.conclusion}")
        for section in one.sections:
            renamed = section.within(f"criterion{place + 1}", title)
            # The first criterion keeps the plain keys, which others' sections are placed by.
            joined.sections.append(renamed if place else replace(section, title=renamed.title))
        for kind in ("methods", "warnings"):
            for text in getattr(one, kind):
                if not all(text in getattr(other, kind) for other in criteria.values()):
                    getattr(joined, kind).append(f"{title}: {text}")
                elif not place:
                    getattr(joined, kind).append(text)
    joined.conclusion = " ".join(conclusions)
    return joined
