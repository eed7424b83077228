"""A protocol's analysis, with what all protocols share: exclusions, splits, caveats, methods."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from campaigns.results.analyses import analyses
from campaigns.results.base import RatingSet, Results, plain
from campaigns.results.caveats import caveats
from campaigns.results.estimates.sequential import under_goal
from campaigns.results.methods import design_sentences
from campaigns.results.sections import splits
from campaigns.results.sections.exclusions import changes
from campaigns.results.standard import nothing, standard
from campaigns.results.words import count
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table


def without_excluded(study: RatingSet) -> RatingSet:
    """Sets aside the rows of the raters whom the design excludes."""
    out = study.ratings.rater.isin(list(study.design.excluded))
    if not out.any():
        return replace(study, design=replace(study.design, excluded={}))
    rated = {name: study.design.excluded[name] for name in study.ratings.rater[out].unique()}
    design = replace(study.design, excluded=rated)
    return replace(study, ratings=study.ratings[~out], set_aside=study.ratings[out], design=design)


def analyze(
    study: RatingSet, split: str = "", extend: Callable[[RatingSet, Results], None] | None = None
) -> Results:
    """The results of a study, or of one group of it such as `domain=news`."""
    whole = study = under_goal(study)
    if study.ratings.empty:
        reason = (
            "Every rater is excluded." if study.design.excluded else "There are no ratings yet."
        )
        return nothing(reason)
    if split:
        study = splits.only(whole, split)
    results = _run(study)
    systems = results.figures.get("systems")
    if systems:
        has_means = systems[0].get("mean") is not None and study.ratings.score.notna().any()
        # Under a plan that adapts, plain means by group would be biased.
        splits.add_splits(results, whole, with_tables=has_means and not (split or study.estimator))
        on_scale = "bins" in results.figures or "z" in systems[0]
        results.methods[:0] = design_sentences(study, split, on_scale=on_scale)
        results.caveats[:0] = caveats(study, results)
        if study.set_aside is not None:
            results.insert(_exclusions(study, results), after="raters")
        if extend:
            extend(study, results)
    results.figures = plain(results.figures)
    return results


def _run(study: RatingSet) -> Results:
    own = analyses().get(study.protocol.key)
    return own.run(study) if own else standard(study)


def _exclusions(study: RatingSet, results: Results) -> Section:
    everyone = pd.concat([study.ratings, study.set_aside]).sort_index()
    design = replace(study.design, excluded={})
    before = _run(replace(study, ratings=everyone, set_aside=None, design=design))
    sentence, table = changes(before, results, ("with", "without"))
    reasons = list(study.design.excluded.items())
    results.figures["excluded"] = [{"name": name, "reason": reason} for name, reason in reasons]
    who = Table("excluded", "Who and why", [Column("Rater"), Column("Reason", "prose")], reasons)
    text = f"The results leave out {count(len(reasons), 'rater')}. {sentence}"
    return Section("exclusions", "Excluded raters", text, [who, table])
