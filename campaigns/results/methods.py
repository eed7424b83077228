"""The opening of the methods paragraph: who rated what, and how. It states only what is known."""

from campaigns.results.base import SPLITS, RatingSet
from campaigns.results.words import count, listed
from evalsite.common.languages import language_name

_AGAINST = {
    "source": "Outputs were judged against the source",
    "reference": "Outputs were judged against a reference translation",
    "nothing": "Outputs were judged without the source",
}
_CONTROLS = {"repeat": "repeats", "degraded": "degraded outputs", "reference": "references"}


def design_sentences(study: RatingSet, split: str, *, on_scale: bool) -> list[str]:
    found = (
        _counts(study, on_scale),
        "The ratings are simulated." * study.design.is_simulated,
        _profiles(study),
        _screen(study),
        _controls(study),
        _left_out(study),
        _split(split),
    )
    return [sentence for sentence in found if sentence]


def _counts(study: RatingSet, on_scale: bool) -> str:
    design, ratings = study.design, study.ratings
    real = ratings[(ratings.kind == "system") & ~ratings.flagged]
    if real.score.notna().any():
        real = real[real.score.notna()]
    languages = ""
    if design.source_lang and design.target_lang:
        languages = (
            f" from {language_name(design.source_lang)} into {language_name(design.target_lang)}"
        )
    documents = real.document[real.document != ""].nunique()
    within = f" from {count(documents, 'document')}" * bool(documents)
    segments = f"{count(real.segment.nunique(), 'segment')}{within}"
    if study.protocol.edits_text:
        return (
            f"We timed translation{languages} under {count(real.system.nunique(), 'condition')}. "
            f"In all, {count(real.rater.nunique(), 'translator')} made "
            f"{count(len(real), 'translation')} of {segments}."
        )
    name = study.protocol.name
    return (
        f"We evaluated {count(real.system.nunique(), 'system')}{languages} by "
        f"{name if name[1:2].isupper() else name[:1].lower() + name[1:]}"
        f"{f' on a {study.settings.scale} scale' * on_scale}. "
        f"In all, {count(real.rater.nunique(), 'rater')} gave {count(len(real), 'rating')} on "
        f"{segments}."
    )


def _profiles(study: RatingSet) -> str:
    profiles = [study.design.profiles.get(name, {}) for name in study.ratings.rater.unique()]
    facts = [
        count(sum(profile.get(key) is True for profile in profiles), noun)
        for key, noun in (("professional", "professional translator"), ("bilingual", "bilingual"))
        if any(profile.get(key) is not None for profile in profiles)
    ]
    return f"By their profiles, the raters included {listed(facts)}." if facts else ""


def _screen(study: RatingSet) -> str:
    design = study.design
    if not design.collected_here:
        return ""
    if study.protocol.edits_text:
        return "Conditions were rotated in a Latin square, and no translator saw a segment twice."
    context = "with the neighbouring sentences" if design.context else "without document context"
    if design.by_document:
        context = "within their whole documents"
    text = f"{_AGAINST.get(design.against or '', 'Outputs were judged')}, {context}"
    return f"{text}, and raters did not know which system had produced them."


def _controls(study: RatingSet) -> str:
    kinds = study.ratings.kind[~study.ratings.flagged].value_counts()
    planted = [f"{kinds[kind]:,} for {name}" for kind, name in _CONTROLS.items() if kind in kinds]
    return f"Further ratings served as controls: {listed(planted)}." if planted else ""


def _left_out(study: RatingSet) -> str:
    sentences = []
    if excluded := study.design.excluded:
        reasons = listed(dict.fromkeys(f"“{reason}”" for reason in excluded.values() if reason))
        sentences.append(f"We excluded {count(len(excluded), 'further rater')}")
        sentences[-1] += f" ({reasons})." if reasons else "."
    if flagged := int(study.ratings.flagged.sum()):
        sentences.append(
            f"We left out {count(flagged, 'output')} that raters flagged and did not score."
        )
    return " ".join(sentences)


def _split(split: str) -> str:
    key, _, group = (part.strip() for part in split.partition("="))
    return (
        f"These figures cover one group of the ratings ({SPLITS[key].lower()}: {group})."
        if key
        else ""
    )
