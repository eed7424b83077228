"""Post-editing: how fast translators were under each condition, and whether that is chance."""

from collections.abc import Iterator

import pandas as pd

from campaigns.protocols.postedit import MEMORY, SCRATCH
from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import effort_tables
from campaigns.results.stats import effort
from campaigns.results.stats.effort import Condition, TimePair
from campaigns.results.stats.mixed_model import Unidentified
from campaigns.results.stats.significance import clusters
from evalsite.common.languages import base_language
from mtcore.metrics.lexical.ter import edit_counts

_METHODS = (
    "Throughput is total source words over total active time, with 95% intervals from 1,000 "
    "bootstrap samples of segments, or of documents where there are ten or more.",
    "Conditions are compared by a linear mixed model of log seconds on condition, standardised "
    "source length and standardised position, with crossed intercepts for translator and segment, "
    "fitted by maximum likelihood; its Wald tests are not corrected for multiple comparisons.",
)
_HTER = "HTER is the case-sensitive TER from the text that was offered to the final text."


def add_section(results: Results, rating_set: RatingSet) -> None:
    """There are no scores, so this also gives the systems, the pairs and the conclusion."""
    work, figures = _work(rating_set), results.figures
    figures.flagged, figures.mixed_model = int(rating_set.ratings.flagged.sum()), None
    if work.empty:
        results.warnings.append("Every segment so far is flagged as broken.")
        return
    scratch = next((name for name in set(work.system) if name.casefold() == SCRATCH), None)
    figures.systems = conditions = effort.conditions(work, scratch)
    figures.raters = translators = effort.translators(work)
    results.warnings += _why_undefined(work, scratch)
    results.methods += _METHODS
    if work.edits.notna().any():
        results.methods.append(_HTER)
    results.sections.append(effort_tables.conditions(conditions, scratch))
    pairs: list[TimePair] = []
    try:
        model, pairs = effort.time_model(work, figures.order, scratch or conditions[-1].name)
    except Unidentified as reason:
        results.warnings.append(f"The mixed model is undefined: {reason}.")
    else:
        figures.mixed_model, figures.pairs = model, pairs
        results.sections.append(effort_tables.model(model, pairs))
    wins = {(pair.a, pair.b) for pair in pairs if pair.verdict == pair.a}
    for condition, cluster in zip(conditions, clusters(figures.order, wins), strict=True):
        condition.cluster = cluster
    if work.match.notna().any():
        figures.matches = effort.match_bands(work[work.system == MEMORY])
        results.sections.append(effort_tables.matches(figures.matches))
    results.sections.append(effort_tables.translators(translators, figures.order))
    figures.conclusion = _conclusion(conditions[0], pairs, scratch)


def _work(rating_set: RatingSet) -> pd.DataFrame:
    """Each translator's last version, with HTER's edits and words where something was offered."""
    ratings = rating_set.ratings
    work = ratings[~ratings.flagged & (ratings.kind == "system")]
    work = work.drop_duplicates(["rater", "segment", "system"], keep="last")
    edited = work[(work.target != "") & (work.edited != "")]
    language = base_language(rating_set.design.target_lang)
    offered, final = list(edited.target), list(edited.edited)
    counts = edit_counts(offered, final, language) if offered else None
    edits = pd.DataFrame(counts, edited.index, ["edits", "final_words"], dtype=float)
    return work.join(edits).assign(seconds=work.seconds.where(work.seconds > 0))


def _why_undefined(work: pd.DataFrame, scratch: str | None) -> Iterator[str]:
    if untimed := int(work[["seconds", "source_words"]].isna().any(axis=1).sum()):
        yield f"{untimed:,} of the translations have no time or no word count, so no speed."
    if not scratch:
        yield f"Gains are undefined: no condition is named “{SCRATCH}”."
    if work.edits.isna().all():
        yield "HTER is undefined: no offered text has its final text."


def _conclusion(best: Condition, pairs: list[TimePair], scratch: str | None) -> str:
    if best.words_per_hour is None:
        return "No translation has a time yet."
    way = "from scratch" if best.name == scratch else f"with {best.name}"
    sentence = f"Translators were fastest {way}, at {best.words_per_hour:,.0f} words per hour"
    if best.gain is not None:
        sentence += f", {best.gain:.0%} more than from scratch"
    own = [pair for pair in pairs if pair.a == best.name]
    if not own:
        return f"{sentence}. There is too little to test a difference."
    if close := [pair.b for pair in own if pair.verdict != best.name]:
        return f"{sentence}. That is not significantly faster than {' or '.join(close)}."
    return f"{sentence}. That is significantly faster than every other condition."
