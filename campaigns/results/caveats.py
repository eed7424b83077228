"""Reasons to read a result with care, above all a claim of human parity."""

from campaigns.results.base import RatingSet, Results
from campaigns.results.conclusion import verdict
from campaigns.results.words import count, listed, number
from evalsite.common.languages import base_language, language_name


def caveats(study: RatingSet, results: Results) -> list[str]:
    found = (
        *(_failed(results), _running(study), _too_few(results), _translationese(study)),
        *(_context(study), _monolingual(study), _amateurs(study), _uneven(study, results)),
    )
    return [text for text in found if text]


def _failed(results: Results) -> str:
    raters = results.figures.get("raters", [])
    failed = [r["name"] for r in raters if r.get("passed") is False and not r.get("excluded")]
    if not failed:
        return ""
    who = count(len(failed), "rater")
    return f"These results include {who} who failed the control test: {listed(failed)}."


def _running(study: RatingSet) -> str:
    if not study.design.is_running or study.estimator:
        return ""
    return (
        "The campaign is not finished. The p-values hold for one look at the end: stopping as soon "
        "as a difference appears makes them too small."
    )


def _uneven(study: RatingSet, results: Results) -> str:
    if not study.estimator or len({s["segments"] for s in results.figures["systems"]}) < 2:
        return ""
    return (
        "The systems were rated on different segments. Their means and comparisons allow for that; "
        "distributions, error counts and plain averages of the ratings do not."
    )


def _too_few(results: Results) -> str:
    pairs = results.figures.get("pairs")
    if not pairs or "winner" not in (top := pairs[0]) or verdict(top):
        return ""
    text = (
        f"Finding no difference between {top['a']} and {top['b']} does not show that they are "
        "equal: there may be too few ratings to see it."
    )
    if top.get("low") is None or top.get("high") is None:
        return text
    unit = " in z" * (results.figures.get("ranked_by") == "z")
    return f"{text} It could be anything from {number(top['low'])} to {number(top['high'])}{unit}."


def _translationese(study: RatingSet) -> str:
    origins = study.ratings.drop_duplicates("segment").origlang
    known = origins[origins != ""].map(base_language)
    source, target = map(base_language, (study.design.source_lang, study.design.target_lang))
    effect = "Translated sources are easier, and flatter MT against human translation."
    if not source:
        mixed = "The segments have several original languages, so some sources are translations."
        return f"{mixed} {effect}" * (known.nunique() > 1)
    if not (translated := known[known != source]).size:
        return ""
    where = "another language"
    if (translated == target).all():
        where = f"{language_name(target)}, the target language"
    return (
        f"{len(translated):,} of the {count(len(origins), 'segment')} were first written in "
        f"{where}. {effect} Split the results by original language."
    )


def _context(study: RatingSet) -> str:
    if study.design.context is not False:
        return ""
    return (
        "Raters saw segments without their document, so errors of reference, terminology and "
        "cohesion could not be seen. That narrows the gap between MT and human translation."
    )


def _monolingual(study: RatingSet) -> str:
    if study.design.against == "reference":
        return (
            "Raters compared with a reference and not with the source, which favours outputs that "
            "resemble the reference."
        )
    if study.design.against == "source" and (names := _raters_with(study, "bilingual", False)):
        return f"{count(len(names), 'rater')} judged against the source without being bilingual."
    return ""


def _amateurs(study: RatingSet) -> str:
    effect = "Non-professionals miss subtle errors, which narrows the gap to human translation."
    total = count(study.ratings.rater.nunique(), "rater")
    if names := _raters_with(study, "professional", False):
        are = (
            "is not a professional translator"
            if len(names) == 1
            else "are not professional translators"
        )
        return f"{len(names):,} of {total} {are}. {effect}"
    return ""


def _raters_with(study: RatingSet, key: str, value: bool) -> list[str]:
    profiles = study.design.profiles
    return [
        name for name in study.ratings.rater.unique() if profiles.get(name, {}).get(key) is value
    ]
