"""What translating cost under each condition: time, keys and edits (Toral et al. 2018).

`work` has a row for each translator and segment, and its `system` is the condition.
"""

from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from campaigns.results.stats import mixed_model
from mtcore.metrics.lexical.ter import edit_counts

_RESAMPLES = 1000
_FEWEST_DOCUMENTS = 10  # With fewer, resampling them says too little, and segments are resampled.
_BANDS = {"No match": -1, "Under 75%": 0, "75–84%": 75, "85–99%": 85, "100%": 100}


@dataclass(frozen=True)
class TimeModel:
    terms: dict[str, Any]  # The JSON.
    pairs: list[dict[str, Any]]


def ratio(work: pd.DataFrame, top: str, bottom: str) -> float | None:
    """A total over a total. The mean of each segment's own rate would favour the quick ones."""
    known = work[[top, bottom]].dropna()
    return float(known[top].sum() / known[bottom].sum()) if known[bottom].sum() > 0 else None


def words_per_hour(work: pd.DataFrame) -> float | None:
    per_second = ratio(work, "source_words", "seconds")
    return None if per_second is None else 3600 * per_second


def gain(speed: float | None, baseline: float | None) -> float | None:
    return speed / baseline - 1 if speed is not None and baseline else None


def with_edits(work: pd.DataFrame, language: str) -> pd.DataFrame:
    """Adds HTER's case-sensitive edits and words, where something was offered."""
    edited = work[(work.target != "") & (work.edited != "")]
    texts = list(edited.target), list(edited.edited)
    counts = edit_counts(*texts, language) if len(edited) else None
    columns = pd.DataFrame(counts, index=edited.index, columns=["edits", "final_words"])
    return work.join(columns.astype(float))


def conditions(work: pd.DataFrame, baseline: str | None) -> list[dict[str, Any]]:
    """The quickest first."""
    speeds = _resampled_speeds(work)
    base = words_per_hour(work[work.system == baseline])
    found = []
    for name, own in work.groupby("system"):
        speed, hter = words_per_hour(own), ratio(own, "edits", "final_words")
        gains = speeds[name] / speeds[baseline] - 1 if base and name != baseline else None
        found.append(
            {"name": name, "n": len(own), "words_per_hour": speed}
            | dict(zip(("low", "high"), _interval(speeds[name]), strict=True))
            | {"gain": None if gains is None else gain(speed, base)}
            | dict(zip(("gain_low", "gain_high"), _interval(gains), strict=True))
            | {
                "hter": None if hter is None else 100 * hter,
                "seconds_per_char": ratio(own, "seconds", "source_characters"),
                "keys_per_char": ratio(own, "keystrokes", "source_characters"),
                "keys_per_second": ratio(own, "keystrokes", "seconds"),
            }
        )
    return sorted(found, key=lambda condition: -(condition["words_per_hour"] or 0))


def translators(work: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {"name": name, "n": len(own), "passed": None, "words_per_hour": words_per_hour(own)}
        | {"conditions": {key: words_per_hour(rows) for key, rows in own.groupby("system")}}
        for name, own in work.groupby("rater")
    ]


def match_bands(from_memory: pd.DataFrame) -> list[dict[str, Any]]:
    bands = np.digitize(from_memory.match.fillna(-1), list(_BANDS.values())) - 1
    return [
        {"band": list(_BANDS)[band], "n": len(own), "words_per_hour": words_per_hour(own)}
        for band in np.unique(bands)
        if len(own := from_memory[bands == band])
    ]


def time_model(work: pd.DataFrame, names: list[str], baseline: str) -> TimeModel:
    """Log seconds on condition, length and position, with translator and segment intercepts."""
    work = work.dropna(subset="seconds")
    names = [name for name in names if name in set(work.system)]
    if baseline not in names:
        raise mixed_model.Unidentified("the baseline has no timed segment")
    others = [name for name in names if name != baseline]
    covariates = _covariates(work)
    design = np.column_stack(
        [np.ones(len(work)), *(work.system == name for name in others), *covariates.values()]
    )
    factors = (pd.factorize(work.rater)[0], pd.factorize(work.segment)[0])
    fit = mixed_model.fit(np.log(work.seconds.to_numpy()), design, factors)
    intercept, *units = np.eye(design.shape[1])
    weights = dict(zip(others, units, strict=False)) | {baseline: 0 * intercept}
    slopes = zip(covariates, units[len(others) :], strict=True)
    variances = dict(zip(("translator", "segment"), fit.variances, strict=True))
    terms = {
        "baseline": baseline,
        "intercept": asdict(fit.contrast(intercept)),
        "conditions": {name: asdict(fit.contrast(weights[name])) for name in others},
        "covariates": {name: asdict(fit.contrast(unit)) for name, unit in slopes},
        "variances": variances | {"residual": fit.residual},
    }
    contrasts = {(a, b): fit.contrast(weights[a] - weights[b]) for a, b in combinations(names, 2)}
    return TimeModel(terms, [_pair(a, b, contrast) for (a, b), contrast in contrasts.items()])


def _pair(a: str, b: str, contrast: mixed_model.Contrast) -> dict[str, Any]:
    """The time that `a` takes, as a share more or less than that of `b`."""
    change, low, high = np.expm1([contrast.estimate, contrast.low, contrast.high]).tolist()
    return {"a": a, "b": b, "time": change, "low": low, "high": high, "p": contrast.p}


def _covariates(work: pd.DataFrame) -> dict[str, pd.Series]:
    """Standardised. One that is missing or never varies is left out."""
    characters = work.source_characters.astype(float)
    length = characters if characters.notna().all() else work.source_words
    return {
        name: (values - values.mean()) / values.std()
        for name, values in {"length": length, "position": work.number}.items()
        if values.notna().all() and values.nunique() > 1
    }


def _resampled_speeds(work: pd.DataFrame) -> pd.DataFrame:
    """Words per hour by condition, in each bootstrap sample of documents or segments."""
    timed = work.dropna(subset=["source_words", "seconds"])
    by_document = timed.document.nunique() >= _FEWEST_DOCUMENTS and (timed.document != "").all()
    totals = timed.groupby(["document" if by_document else "segment", "system"])
    names = sorted(set(work.system))
    if timed.empty:
        return pd.DataFrame(columns=names, dtype=float)
    words, seconds = (
        totals[column].sum().unstack(fill_value=0).reindex(columns=names, fill_value=0).to_numpy()
        for column in ("source_words", "seconds")
    )
    random, units = np.random.default_rng(1), len(words)
    drawn = (
        np.bincount(random.integers(units, size=units), minlength=units) for _ in range(_RESAMPLES)
    )
    sums = np.array([(times @ words, times @ seconds) for times in drawn])
    speeds = pd.DataFrame(3600 * sums[:, 0], columns=names) / pd.DataFrame(
        sums[:, 1], columns=names
    )
    speeds.loc[:, (seconds > 0).sum(axis=0) < 2] = np.nan  # One unit has no spread to show.
    return speeds


def _interval(samples: pd.Series | None) -> tuple[float | None, float | None]:
    if samples is None or not np.isfinite(samples).any():
        return None, None
    low, high = np.percentile(samples[np.isfinite(samples)], [2.5, 97.5])
    return float(low), float(high)
