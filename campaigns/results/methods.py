"""The opening of the methods paragraph: who rated what, and how. It states only what is known."""

from collections.abc import Iterator

import pandas as pd

from campaigns.results.estimates.shared_screens import is_contrastive
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.splits import SPLITS, parse_split
from campaigns.results.stats.shared_screens import SCREEN
from campaigns.results.wording import abridged, count
from evalsite.common.languages import language_name

_AGAINST = {
    "source": "Outputs were judged against the source",
    "reference": "Outputs were judged against a reference translation",
    "nothing": "Outputs were judged without the source",
}
_CONTROLS = {"repeat": "repeats", "degraded": "degraded outputs", "reference": "references"}


def design_sentences(rating_set: RatingSet, excluded: dict[str, str], split: str) -> Iterator[str]:
    design, ratings = rating_set.design, rating_set.ratings
    yield _counts(rating_set)
    if not (reused := ratings[ratings.reused_from != ""]).empty:
        origins = abridged(f"“{name}”" for name in reused.reused_from.unique())
        yield (
            f"Of these ratings, {_screens(reused):,} were reused from {origins}, where the same "
            "source and translation had been rated under the same protocol and scale."
        )
        if design.has_unmatched_raters:
            yield "A rater who cannot be matched between these campaigns counts once for each."
    if design.is_simulated:
        yield "The ratings are simulated."
    facts = []
    for key, noun in (("professional", "professional translator"), ("bilingual", "bilingual")):
        answers = [getattr(profile, key) for profile in rating_set.profiles]
        if any(answer is not None for answer in answers):
            facts.append(count(answers.count(True), noun))
    if facts:
        yield f"By their profiles, the raters included {abridged(facts)}."
    if design.collected_here:
        yield _screen(rating_set)
    if is_contrastive(rating_set):
        yield _side_by_side(rating_set)
    kinds = ratings.kind[~ratings.flagged].value_counts()
    controls = [f"{kinds[kind]:,} for {name}" for kind, name in _CONTROLS.items() if kind in kinds]
    if controls:
        yield f"Further ratings served as controls: {abridged(controls)}."
    if excluded:
        reasons = abridged(dict.fromkeys(f"“{reason}”" for reason in excluded.values() if reason))
        why = f" ({reasons})" if reasons else ""
        yield f"We excluded {count(len(excluded), 'further rater')}{why}."
    if flagged := int(ratings.flagged.sum()):
        yield f"We left out {count(flagged, 'output')} that raters flagged and did not score."
    if split:
        key, group = parse_split(split)
        yield f"These figures cover one group of the ratings ({SPLITS[key].lower()}: {group})."
    if design.budget or design.hours:
        stop = ", and rating stopped once the question was decided" if design.stopped_early else ""
        budget = f"{design.budget:,} screens" if design.budget else f"{design.hours:,g} rater-hours"
        yield f"The budget was {budget}{stop}."


def _counts(rating_set: RatingSet) -> str:
    design, ratings, protocol = rating_set.design, rating_set.ratings, rating_set.protocol
    real = ratings[(ratings.kind == "system") & ~ratings.flagged]
    if real.score.notna().any():
        real = real[real.score.notna()]
    systems, raters = real.system.nunique(), real.rater.nunique()
    languages = ""
    if design.source_lang and design.target_lang:
        source, target = language_name(design.source_lang), language_name(design.target_lang)
        languages = f" from {source} into {target}"
    segments = count(real.segment.nunique(), "segment")
    if documents := real.document[real.document != ""].nunique():
        segments += f" from {count(documents, 'document')}"
    if protocol.edits_text:
        return (
            f"We timed translation{languages} under {count(systems, 'condition')}. In all, "
            f"{count(raters, 'translator')} made {count(len(real), 'translation')} of {segments}."
        )
    name = protocol.name  # In lower case, unless it is an abbreviation.
    method = name if name[1:2].isupper() else name[:1].lower() + name[1:]
    if protocol.has_scale:
        method += f" on a {rating_set.settings.scale} scale"
        if not protocol.higher_is_better:
            method += ", where lower is better"
    screens = _screens(real)
    scores = f", which hold {count(len(real), 'score')}" if screens < len(real) else ""
    return (
        f"We evaluated {count(systems, 'system')}{languages} by {method}. In all, "
        f"{count(raters, 'rater')} gave {count(screens, 'rating')} on {segments}{scores}."
    )


def _screens(ratings: pd.DataFrame) -> int:
    """A screen has a row for each system and criterion. An imported row may not name its screen."""
    return int(((ratings["item"] == "") | ~ratings.duplicated(["rater", "segment", "item"])).sum())


def _side_by_side(rating_set: RatingSet) -> str:
    most = int(rating_set.counted.groupby(SCREEN).position.nunique().max())
    number = {2: "two", 3: "three", 4: "four"}.get(most, most)
    text = f"Up to {number} translations stood side by side, and each was rated."
    if rating_set.design.collected_here:
        text += " Systems were dealt so that they met each other and took each column evenly."
    return text


def _screen(rating_set: RatingSet) -> str:
    design = rating_set.design
    if rating_set.protocol.edits_text:
        return "Conditions were rotated in a Latin square, and no translator saw a segment twice."
    judged = _AGAINST.get(design.against, "Outputs were judged")
    if design.context is None:
        return f"{judged}."
    context = "with the neighbouring sentences" if design.context else "without document context"
    if design.stretch:
        context = f"in stretches of up to {count(design.stretch, 'segment')} of their documents"
    elif design.by_document:
        context = "within their whole documents"
    return f"{judged}, {context}, and raters did not know which system had produced them."
