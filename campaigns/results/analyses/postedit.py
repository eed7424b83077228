"""Post-editing: how fast translators were under each condition, and whether that is chance."""

from typing import Any

import pandas as pd

from campaigns.protocols.postedit import MEMORY, SCRATCH
from campaigns.results.analyses import Analysis
from campaigns.results.base import RatingSet, Results
from campaigns.results.sections import effort_tables as sections
from campaigns.results.stats import effort
from campaigns.results.stats.mixed_model import Unidentified
from campaigns.results.stats.significance import clusters, is_significant
from evalsite.common.languages import base_language

_METHODS = (
    "Throughput is total source words over total active time, with 95% intervals from 1,000 "
    "bootstrap samples of segments, or of documents where there are ten or more.",
    "Conditions are compared by a linear mixed model of log seconds on condition, standardised "
    "source length and standardised position, with crossed intercepts for translator and segment, "
    "fitted by maximum likelihood; its Wald tests are not corrected for multiple comparisons.",
)
_HTER = "HTER is the case-sensitive TER from the text that was offered to the final text."


def run(study: RatingSet) -> Results:
    work = effort.with_edits(_counted(study.ratings), base_language(study.design.target_lang))
    results = Results({"systems": [], "pairs": [], "raters": [], "mixed_model": None})
    results.figures["flagged"] = int(study.ratings.flagged.sum())
    if work.empty:
        results.warnings.append("Every segment so far is flagged as broken.")
        return results
    scratch = next((name for name in set(work.system) if name.casefold() == SCRATCH), None)
    systems = effort.conditions(work, scratch)
    results.figures |= {"systems": systems, "raters": effort.translators(work)}
    results.warnings += _gaps(work, scratch)
    results.methods += [*_METHODS, *[_HTER] * bool(work.edits.notna().any())]
    results.sections.append(sections.conditions(systems, scratch))
    _add_model(results, work, scratch or systems[-1]["name"])
    if work.match.notna().any():
        results.figures["matches"] = effort.match_bands(work[work.system == MEMORY])
        results.sections.append(sections.matches(results.figures["matches"]))
    results.sections.append(sections.translators(results.figures["raters"], systems))
    results.conclusion = _conclusion(systems, results.figures["pairs"], scratch)
    return results


def _counted(ratings: pd.DataFrame) -> pd.DataFrame:
    rows = ratings[~ratings.flagged & (ratings.kind == "system")]
    rows = rows.drop_duplicates(["rater", "segment", "system"], keep="last")
    characters = rows.source_characters.astype(float)
    return rows.assign(seconds=rows.seconds.where(rows.seconds > 0), source_characters=characters)


def _gaps(work: pd.DataFrame, scratch: str | None) -> list[str]:
    untimed = int(work[["seconds", "source_words"]].isna().any(axis=1).sum())
    reasons = {
        f"{untimed:,} of the translations have no time or no word count, so no speed.": untimed,
        f"Gains are undefined: no condition is named “{SCRATCH}”.": not scratch,
        "HTER is undefined: no offered text has its final text.": work.edits.isna().all(),
    }
    return [reason for reason, applies in reasons.items() if applies]


def _add_model(results: Results, work: pd.DataFrame, baseline: str) -> None:
    systems = results.figures["systems"]
    names = [system["name"] for system in systems]
    try:
        model = effort.time_model(work, names, baseline)
    except Unidentified as reason:
        results.warnings.append(f"The mixed model is undefined: {reason}.")
    else:
        results.figures |= {"mixed_model": model.terms, "pairs": model.pairs}
        results.sections.append(sections.model(model.terms, model.pairs))
    wins = {(pair["a"], pair["b"]) for pair in results.figures["pairs"] if _is_win(pair)}
    for system, cluster in zip(systems, clusters(names, wins), strict=True):
        system["cluster"] = cluster


def _is_win(pair: dict[str, Any]) -> bool:
    return is_significant(pair["p"]) and pair["time"] < 0


def _conclusion(
    systems: list[dict[str, Any]], pairs: list[dict[str, Any]], scratch: str | None
) -> str:
    best = systems[0]
    if best["words_per_hour"] is None:
        return "No translation has a time yet."
    way = "from scratch" if best["name"] == scratch else f"with {best['name']}"
    sentence = f"Translators were quickest {way}, at {best['words_per_hour']:,.0f} words an hour"
    if best["gain"] is not None:
        sentence += f", {best['gain']:.0%} more than from scratch"
    own = [pair for pair in pairs if pair["a"] == best["name"]]
    if not own:
        return f"{sentence}. There is too little to test a difference."
    if close := [pair["b"] for pair in own if not _is_win(pair)]:
        return f"{sentence}. That is not significantly quicker than {' or '.join(close)}."
    return f"{sentence}. That is significantly quicker than every other condition."


ANALYSIS = Analysis("postedit", run)
