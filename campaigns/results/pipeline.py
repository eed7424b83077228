"""From ratings to results. The page, the API, the report and the command all call `analyze`."""

from copy import copy
from dataclasses import replace
from importlib import import_module

from campaigns.protocols.base import check_analysable
from campaigns.results import sections
from campaigns.results.caveats import caveats, on_coverage
from campaigns.results.estimates.choice import estimate
from campaigns.results.estimates.conventions import chosen_convention, conventions_for
from campaigns.results.figures import Figures, Results
from campaigns.results.methods import design_sentences
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.agreement import add_agreement
from campaigns.results.sections.convention import add_convention
from campaigns.results.sections.detectable import add_detectable
from campaigns.results.sections.disagreement import add_disagreement
from campaigns.results.sections.distributions import add_bins, add_distributions
from campaigns.results.sections.documents import add_documents
from campaigns.results.sections.exclusions import add_exclusions
from campaigns.results.sections.metrics import add_metrics
from campaigns.results.sections.pairs import add_pairs
from campaigns.results.sections.raters import add_raters
from campaigns.results.sections.splits import add_splits, one_group, scope_of
from campaigns.results.sections.systems import add_systems
from campaigns.results.sections.with_metrics import add_with_metrics
from campaigns.results.stats.agreement import Agreement, PreferenceAgreement
from campaigns.results.wording import abridged, capitalised


def analyze(whole: RatingSet, split: str = "", rank_by: str = "") -> Results:
    """The results of all the ratings, or of one group of them such as `domain=news`.

    `rank_by` is the key of a convention for the order and the clusters.
    """
    ranked_by = chosen_convention(whole, rank_by).ranked_by if rank_by else ""
    if whole.ratings.empty:
        reason = "Every rater is excluded." if whole.excluded else "There are no ratings yet."
        return _no_results(reason)
    chosen = one_group(whole, split) if split else whole
    results = _compare_systems(chosen, ranked_by)
    results.on_scores = list(on_coverage(chosen))
    results.caveats[:0] = results.on_scores
    if not results.figures.systems:
        return results
    if ranked_by and chosen.counted.rating_round.nunique() > 1 and not whole.protocol.side_by_side:
        results.on_scores.append(
            "The ratings were given in several rounds, and this convention takes a change in the "
            "raters’ harshness for a difference between systems."
        )
    add_documents(results, chosen)
    if not split:  # The metrics' scores are those of the whole test set.
        add_metrics(results, chosen)
        add_with_metrics(results, chosen)
    add_splits(results, whole, with_tables=not split)
    if chosen.excluded:
        everyone = replace(chosen, design=replace(chosen.design, excluded={}))
        add_exclusions(results, chosen, _compare_systems(everyone, ranked_by))
    results.methods[:0] = design_sentences(chosen, whole.excluded, split)
    results.caveats += caveats(chosen, results.figures)
    if whole.ratings.identical_share.any() and not chosen.ratings.identical_share.any():
        results.caveats.append("These figures leave out the segments with identical outputs.")
    group, ranking = scope_of(split), {}
    for convention in conventions_for(whole):
        results.conventions[convention.key] = convention.title
        if rank_by and convention.ranked_by == results.figures.ranked_by:
            ranking["Ranked by"], results.followed = convention.title, convention.key
    results.scope = group | ranking
    sections.arrange(results.sections, group, ranking)
    return results


def _compare_systems(rating_set: RatingSet, ranked_by: str) -> Results:
    """By their scores, where raters gave any, and by what the protocol adds of its own."""
    results = (
        Results() if rating_set.protocol.edits_text else _compare_scores(rating_set, ranked_by)
    )
    for key in rating_set.protocol.own_sections:
        import_module(f"{sections.__name__}.{key}").add_section(results, rating_set)
    return results


def _compare_scores(rating_set: RatingSet, ranked_by: str) -> Results:
    """Several criteria are analysed separately, adequacy first."""
    rating_set = rating_set.with_z()
    ratings, counted = rating_set.all_ratings, rating_set.counted
    if counted.empty:
        return _no_results("No output has a score yet.")
    check_analysable(counted.system.nunique(), counted.criterion.nunique())
    criteria = sorted(counted.criterion.unique(), key=lambda name: name not in ("", "adequacy"))
    if len(criteria) == 1:
        return _one_criterion(rating_set, ranked_by)
    by_criterion = {}
    for name in criteria:
        rows = (ratings.criterion == name) | ratings.flagged  # A flagged screen has no criterion.
        by_criterion[name or "overall"] = _one_criterion(rating_set.part(rows), ranked_by)
    return _joined(by_criterion)


def _one_criterion(rating_set: RatingSet, ranked_by: str) -> Results:
    estimates = estimate(rating_set, ranked_by)
    results = Results(Figures(advice=estimates.advice), caveats=estimates.caveats)
    add_systems(results, rating_set, estimates)
    add_pairs(results, rating_set, estimates)
    add_convention(results, rating_set, estimates)
    add_detectable(results, rating_set, estimates)
    add_agreement(results, rating_set)
    add_distributions(results, rating_set)
    add_bins(results, rating_set)
    add_raters(results, rating_set)
    add_disagreement(results, rating_set)
    return results


def _joined(criteria: dict[str, Results]) -> Results:
    """The first criterion's figures also stand at the top, and its sections keep their keys."""
    joined = Results(copy(next(iter(criteria.values())).figures))
    joined.figures.criteria = {name: own.figures for name, own in criteria.items()}
    titled = {capitalised(name): own for name, own in criteria.items()}
    for number, (title, own) in enumerate(titled.items(), 1):
        for section in own.sections:
            section.title = f"{title}: {section.title}"
            for part in section.parts:
                part.scope = {"Criterion": title}
            if number > 1:
                for keyed in [section, *section.parts]:
                    keyed.key = f"criterion{number}-{keyed.key}"
        joined.sections += own.sections
    joined.figures.conclusion = " ".join(f"{t}: {own.conclusion}" for t, own in titled.items())
    joined.methods.append(f"The criteria ({abridged(criteria)}) were analysed separately.")
    joined.methods += _merged({title: own.methods for title, own in titled.items()})
    joined.warnings += _merged({title: own.warnings for title, own in titled.items()})
    joined.caveats += _merged({title: own.caveats for title, own in titled.items()})
    advice = {
        title: [own.figures.advice] if own.figures.advice else [] for title, own in titled.items()
    }
    joined.figures.advice = " ".join(_merged(advice))
    return joined


def _merged(sentences: dict[str, list[str]]) -> list[str]:
    """What holds for every criterion is said once, and the rest under its criterion's title."""
    common = set.intersection(*map(set, sentences.values()))
    merged = []
    for title, own in sentences.items():
        merged += [sentence if sentence in common else f"{title}: {sentence}" for sentence in own]
    return list(dict.fromkeys(merged))


def _no_results(reason: str) -> Results:
    results = Results(Figures(conclusion=reason), warnings=[reason])
    results.figures.agreement = agreement = Agreement()
    agreement.preference = agreement.preference_wmt = PreferenceAgreement()
    return results
