"""Simulated raters whose truth is known, for the tests and for `benchmarks.calibration`."""

import numpy as np
import pandas as pd

from campaigns.protocols import protocols
from campaigns.results.estimates.preferences import preference_estimates
from campaigns.results.estimates.scores import score_estimates
from campaigns.results.stats.quality import control_test
from campaigns.results.stats.scores import z_scores

_HARSHNESS = np.array([-12, -4, 4, 12])
_PLAIN = {"kind": "system", "criterion": "", "item": "", "position": np.nan}


def campaign(random, means, segments=120, document_size=0, raters_per_item=1, shared=True):
    """Scores whose expectation is `means`. A system's luck is partly a document's and a segment's.

    Without `shared`, each system is rated on segments of its own.
    """
    segment, system, seat = np.indices((segments, len(means), raters_per_item)).reshape(3, -1)
    rater = (segment + seat) % len(_HARSHNESS)
    if not shared:
        segment = segment + system * segments
    document, size = segment // (document_size or 1), (segment.max() + 1, len(means))
    score = np.array(means)[system] + _HARSHNESS[rater] + random.normal(0, 8, len(segment))
    score += random.normal(0, 8, size[0])[segment] + random.normal(0, 8, size)[segment, system]
    if document_size:
        score += random.normal(0, 5, size)[document, system]
    names = {
        "system": system.astype(str),
        "document": document.astype(str) if document_size else "",
    }
    return pd.DataFrame({"rater": rater, "segment": segment, "score": score, **names, **_PLAIN})


def estimates(ratings, compare_by):
    if compare_by == "preference":
        return preference_estimates(ratings.round({"score": -1}), protocols()["da"])
    return score_estimates(ratings.assign(z=z_scores(ratings)), protocols()["da"])


def rates(runs, systems=2, compare_by="z", **design):
    """For equal systems: how often an interval holds the truth, and a difference is found."""
    random = np.random.default_rng(1)
    found = []
    for _ in range(runs):
        result = estimates(campaign(random, [50] * systems, **design), compare_by)
        if compare_by == "preference":
            covered = [s.strength_low <= 0 <= s.strength_high for s in result.systems]
        else:
            covered = [s.low <= 50 <= s.high for s in result.systems]
        claimed = any(pair.confirmed for pair in result.pairs)
        found.append((np.mean(covered), claimed, np.mean([bool(p.winner) for p in result.pairs])))
    return dict(zip(("coverage", "claimed", "per_pair"), np.mean(found, axis=0), strict=True))


def pass_rate(behaviour, raters=1000, controls=10):
    """The share of such raters who pass. A degraded copy is 10 to 50 points worse."""
    random = np.random.default_rng(1)
    quality = random.normal(70, 15, (raters, controls))
    quality = np.stack([quality, quality - random.uniform(10, 50, quality.shape)])
    seen = quality + random.normal(0, 10, quality.shape)
    score = {"honest": seen, "harsh": 0.4 * seen - 5, "random": random.uniform(0, 100, seen.shape)}
    kind, rater, segment = np.indices(quality.shape).reshape(3, -1)
    table = pd.DataFrame({"rater": rater, "segment": segment, "system": "A", **_PLAIN})
    table = table.assign(
        kind=np.where(kind, "degraded", "system"),
        score=score[behaviour].clip(0, 100).round().ravel(),
    )
    return control_test(table).passed.mean()
