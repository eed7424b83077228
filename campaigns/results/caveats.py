"""Reasons to read a result with care, above all a claim of human parity."""

from collections.abc import Iterator

from campaigns.results.figures import Figures, Pair, RatedSystem, by_adjusted
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.quality import Rater
from campaigns.results.wording import abridged, capitalised, count, number
from evalsite.common.languages import base_language, language_name


def caveats(rating_set: RatingSet, figures: Figures) -> Iterator[str]:
    design, profiles = rating_set.design, rating_set.profiles
    checked = [rater for rater in figures.raters if isinstance(rater, Rater) and not rater.excluded]
    if failed := [rater.name for rater in checked if rater.passed is False]:
        who = count(len(failed), "rater")
        yield f"These results include {who} who failed the control test: {abridged(failed)}."
    if design.is_running and not rating_set.goal:
        yield (
            "The campaign is not finished. The p-values hold for one look at the end: stopping as "
            "soon as a difference appears makes them too small."
        )
    for criterion, own in (figures.criteria or {"": figures}).items():
        for text in _on_the_verdict(rating_set, own):
            yield f"{capitalised(criterion)}: {text}" if criterion else text
    yield from _translated_sources(rating_set)
    if design.context is False:
        yield (
            "Raters saw segments without their document, so errors of reference, terminology and "
            "cohesion could not be seen. That narrows the gap between MT and human translation."
        )
    if design.against == "reference":
        yield (
            "Raters compared with a reference and not with the source, which favours outputs that "
            "resemble the reference."
        )
    monolingual = sum(profile.bilingual is False for profile in profiles)
    if design.against == "source" and monolingual:
        yield f"{count(monolingual, 'rater')} judged against the source without being bilingual."
    if amateurs := sum(profile.professional is False for profile in profiles):
        are = "is not a professional translator"
        if amateurs > 1:
            are = "are not professional translators"
        yield (
            f"{amateurs:,} of {count(len(profiles), 'rater')} {are}. Non-professionals miss subtle "
            "errors, which narrows the gap to human translation."
        )
    sizes = {system.segments for system in figures.systems if isinstance(system, RatedSystem)}
    if rating_set.goal and len(sizes) > 1:
        yield (
            "The systems were rated on different segments. Their means and comparisons account for "
            "that; distributions, error counts and plain averages of the ratings do not."
        )


def on_coverage(rating_set: RatingSet) -> Iterator[str]:
    """Why the scores may not stand for the test set. They go wherever the scores are shown."""
    shares = rating_set.ratings.groupby("system").counted_share.min().dropna()
    if waiting := abridged(shares.index[shares == 0]):
        yield f"There is no score for {waiting}, since none of the changed texts is rated."
    for system, share in shares[shares > 0].items():
        yield (
            f"Only {share:.0%} of the changed texts of {system} are rated. So that the unchanged "
            "ones do not outweigh them, as small a share of those is counted."
        )
    if rating_set.design.is_selection:
        segments = count(rating_set.ratings.segment.nunique(), "chosen segment")
        yield f"The ratings are of {segments}, and do not stand for the whole test set."


def _on_the_verdict(rating_set: RatingSet, figures: Figures) -> Iterator[str]:
    systems = [system for system in figures.systems if isinstance(system, RatedSystem)]
    pairs = [pair for pair in figures.pairs if isinstance(pair, Pair)]
    leaders = [system.name for system in by_adjusted(systems, rating_set.protocol.sign)[:2]]
    for pair in pairs:
        if {pair.a, pair.b} == set(leaders) and pair.difference is not None and not pair.claimed:
            yield _no_difference(pair, rating_set)
    if pairs and figures.ranked_by != "adjusted" and not rating_set.goal:
        yield from _convention_against_verdict(systems, pairs, leaders[0])


def _no_difference(pair: Pair, rating_set: RatingSet) -> str:
    text = f"Finding no difference between {pair.a} and {pair.b} does not show that they are equal."
    if pair.low is None or pair.high is None:
        return text
    protocol = rating_set.protocol
    worse, better = (-pair.low, pair.high)[:: protocol.sign]
    if protocol.is_bounded and max(worse, better) > rating_set.settings.scale.span:
        return f"{text} So few ratings leave a difference of any size possible."
    unit = "ranks" if protocol.gives_ranks else "points"
    return (
        f"{text} {pair.a} could be up to {number(better)} {unit} better, or {number(worse)} worse."
    )


def _convention_against_verdict(
    systems: list[RatedSystem], pairs: list[Pair], leader: str
) -> Iterator[str]:
    """The ranking's table follows a convention, so it can seem to deny the conclusion above it."""
    top = {system.name for system in systems if system.cluster == 1}
    if turned := next((pair for pair in pairs if pair.claimed == (pair.b, pair.a)), None):
        yield (
            f"The ranking puts {turned.a} above {turned.b}, but by the verdict {turned.b} is the "
            "better on this test set."
        )
    parted = (p for p in pairs if p.a in top and p.b not in top and p.difference is not None)
    if close := next((pair for pair in parted if not pair.claimed), None):
        yield (
            f"Only the convention’s test puts {close.a} in a cluster above {close.b}. It is less "
            "strict than the verdict, which cannot tell them apart."
        )
    beaten = [pair.b for pair in pairs if pair.claimed == (leader, pair.b)]
    if len(beaten) == len(systems) - 1 and (beside := [name for name in beaten if name in top]):
        yield (
            f"The convention’s clusters leave {leader} with {abridged(beside)}. The verdict, which "
            "compares them segment by segment, does tell them apart."
        )


def _translated_sources(rating_set: RatingSet) -> Iterator[str]:
    design, origins = rating_set.design, rating_set.ratings.drop_duplicates("segment").origlang
    known = origins[origins != ""].map(base_language)
    source, target = base_language(design.source_lang), base_language(design.target_lang)
    effect = "Translated sources are easier, and flatter MT against human translation."
    if not source and known.nunique() > 1:
        mixed = "The segments have several original languages, so some sources are translations."
        yield f"{mixed} {effect}"
    elif source and len(translated := known[known != source]):
        where = "another language"
        if (translated == target).all():
            where = f"{language_name(target)}, the target language"
        yield (
            f"{len(translated):,} of the {count(len(origins), 'segment')} were originally written "
            f"in {where}. {effect} Split the results by original language."
        )
