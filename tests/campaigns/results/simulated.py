"""Simulated raters whose truth is known, for the tests and for `benchmarks.calibration`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from campaigns.protocols import protocols
from campaigns.ratings.table import Rating
from campaigns.results.estimates.modelled import model_of, verdicts_of
from campaigns.results.frame import read_frame
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.quality import control_test
from mtcore.metrics.verdict import holm, is_significant

_PLAIN = {"kind": "system", "criterion": "", "item": "", "position": np.nan, "rating_round": 1}
ONE_LONG_DOCUMENT = (120, *[5] * 8)
DEALINGS = ("by segment", "at random", "rotating", "mostly confounded", "confounded")


@dataclass(frozen=True)
class Design:
    """Spreads are standard deviations on 0-100. The systems are equal, but for the first's lead."""

    documents: tuple[int, ...]  # Their sizes.
    systems: int = 2
    lead: float = 0
    luck: float = 0
    noise: float = 15  # Half its variance is the output's, and half each rating's.
    unlike: float = 1  # The last system's luck and noise are so many times the first's.
    raters: int = 4
    dealing: str = "by segment"
    raters_per_item: int = 1
    missing: float = 0  # The share of ratings lost, half of it as a system's whole documents.
    protocol: str = "da"  # MQM gives skewed penalties, and side by side shows two systems at once.

    def __str__(self):
        sizes = f"{len(self.documents)} documents of {min(self.documents)}–{max(self.documents)}"
        raters = f"{self.raters} raters {self.dealing}"
        facts = f"luck {self.luck:.0f}, {self.missing:.0%} missing"
        return f"{self.protocol}, {self.systems} systems, {sizes}, {raters}, {facts}"


def random_design(random):
    documents = round(np.exp(random.uniform(np.log(2), np.log(60))))
    sizes = random.lognormal(np.log(8), random.uniform(0.5, 1.5), documents)
    return Design(
        tuple(np.ceil(sizes).clip(max=150).astype(int).tolist()),
        systems=round(np.exp(random.uniform(np.log(2), np.log(15)))),
        luck=float(random.choice([0, 2, 4, 8])),
        unlike=float(random.choice([1, 1, 2])),
        raters=int(random.integers(2, 13)),
        dealing=str(random.choice(DEALINGS, p=[0.25, 0.15, 0.35, 0.2, 0.05])),
        raters_per_item=int(random.choice([1, 1, 2])),
        missing=float(random.choice([0, 0.1, 0.3])),
        protocol=str(random.choice(["da", "da", "mqm", "mqm", "sxs-adequacy", "ranking"])),
    )


def campaign(random, design):
    """The columns of a ratings table that the model reads."""
    documents = np.repeat(np.arange(len(design.documents)), design.documents)
    outputs, cells = (len(documents), design.systems), (len(design.documents), design.systems)
    segment, system, seat = np.indices((*outputs, design.raters_per_item)).reshape(3, -1)
    document, protocol = documents[segment], protocols()[design.protocol]
    item = np.zeros_like(segment)
    if protocol.side_by_side:
        item = random.random((*outputs, design.raters_per_item)).argsort(axis=1).ravel() // 2
        design = replace(design, dealing="by segment")
    rater = (_dealt(random, design, segment, system, document) + seat) % design.raters
    spread = np.geomspace(1, design.unlike, design.systems)[system]
    luck = random.normal(0, design.luck, cells)[document, system] * spread
    level = random.normal(0, 8, outputs[0])[segment] + random.normal(0, 8, design.raters)[rater]
    level += random.normal(0, 5, cells[0])[document] + design.lead * (system == 0)
    if protocol.weighs_errors:
        # Most outputs have no error or one, and a few have a major one.
        rate = np.exp((-level - luck) / 20 - (design.luck * spread / 20) ** 2 / 2)
        score = random.poisson(0.5 * rate) + 5 * random.poisson(0.15 * rate)
    else:
        noise = random.normal(size=outputs)[segment, system] + random.normal(size=len(segment))
        score = 50 + level + luck + noise * spread * design.noise / 2**0.5
    is_kept = random.random(len(score)) >= design.missing / 2
    is_kept &= (random.random(cells) >= design.missing / 2)[document, system]
    ratings = {"rater": rater, "segment": segment, "system": system, "document": document}
    table = pd.DataFrame(_PLAIN | ratings | {"score": score.astype(float), "item": item})
    if protocol.gives_ranks:
        table["score"] = -table.score
    return table[is_kept]


def _dealt(random, design, segment, system, document):
    anyone = random.integers(design.raters, size=(segment.max() + 1, design.systems))
    if design.dealing == "by segment":
        return segment
    if design.dealing == "rotating":
        return document + system
    own = {"at random": 0, "mostly confounded": 0.9, "confounded": 1}[design.dealing]
    is_own = random.random(anyone.shape) < own
    return np.where(is_own[segment, system], system, anyone[segment, system])


def rating_set(random, design):
    """A whole ratings table, as the pipeline takes it."""
    protocol = protocols()[design.protocol]
    ratings = read_frame(
        Rating(
            f"r{r.rater}",
            r.segment,
            f"s{r.system}",
            r.score,
            item=r.item,
            document=f"d{r.document}",
        )
        for r in campaign(random, design).itertuples()
    )
    return RatingSet(ratings, protocol, protocol.default_settings())


@dataclass(frozen=True)
class Rates:
    """Shares of the runs. With a lead, the pair is the first two systems, and else any."""

    confirmed: float
    on_this_test_set: float
    by_paired_t_test: float  # Only with a lead. It takes segments as independent.
    covered: float  # The pairs' intervals that hold the true difference, for equal systems.


def rates(design, runs, seed=1):
    random, protocol, found = np.random.default_rng(seed), protocols()[design.protocol], []
    for _ in range(runs):
        ratings = campaign(random, design)
        names = sorted(ratings.system.unique())
        if len(names) < 2:
            found.append((False, False, False, True))
            continue
        pairs = verdicts_of(model_of(ratings, protocol, names, protocol.side_by_side))
        covered = np.mean([pair.low is None or pair.low <= 0 <= pair.high for pair in pairs])
        if design.lead:
            pairs = [pair for pair in pairs[:1] if protocol.sign * (pair.difference or 0) > 0]
        claims = any(p.confirmed for p in pairs), any(p.on_this_test_set for p in pairs)
        found.append((*claims, bool(design.lead) and _by_paired_t_test(ratings), covered))
    return Rates(*np.mean(found, axis=0).tolist())


def _by_paired_t_test(ratings):
    means = ratings.groupby(["segment", "system"]).score.mean().unstack().dropna().to_numpy()
    first, second = np.triu_indices(means.shape[1], 1)
    return is_significant(holm(stats.ttest_rel(means[:, first], means[:, second]).pvalue)[0])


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
