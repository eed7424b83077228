"""Ratings that were given at different times, when raters may have been harsher or milder.

A new text is rated later than the old one that it is compared with, so a change of harshness looks
like a difference between systems. Only a text that was rated in two rounds can tell the two apart,
and nothing else is used for it: the model's own terms for raters would take a new system's gain for
mildness. The shift that these anchors show is taken out of the scores, and its error is added to
that of each pair, as far as the pair's ratings are of different rounds.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from campaigns.results.stats.model import Model
from campaigns.results.stats.scores import document_numbers
from mtcore.metrics.verdict import Differences

_MOST_CLUSTERS = 200  # Further ones are merged, which costs nothing at so many degrees of freedom.
_ZERO = 1e-9


@dataclass(frozen=True)
class Link:
    """Arrays have an entry for each of `rounds`. Shifts mean something only as differences."""

    rounds: np.ndarray
    shifts: np.ndarray
    anchors: int  # Texts that were rated in more than one round.
    last_anchors: int  # Those of them that were rated in the last.
    # For each cluster of anchors: how the shifts move without it, and its part in their variance.
    moves: np.ndarray
    parts: np.ndarray
    # The covariance of what no anchor shows, taken to be as large as that of the scores.
    unknown: np.ndarray


def round_numbers(ratings: pd.DataFrame) -> pd.Series:
    return ratings.rating_round.fillna(1)


def link_rounds(ratings: pd.DataFrame) -> Link | None:
    """By least squares within texts, with a jackknife for the error. `None` for a single round."""
    codes, rounds = pd.factorize(round_numbers(ratings), sort=True)
    if len(rounds) < 2:
        return None
    rows = ratings.assign(
        code=codes, text=ratings.target.where(ratings.target != "", ratings.system)
    )
    rows = rows.assign(text=rows.groupby(["segment", "text"]).ngroup())
    rows = rows[rows.groupby("text").code.transform("nunique") > 1]
    rows = rows.drop_duplicates(["text", "code", "rater", "item", "score"])
    means = (
        rows.groupby(["text", "code"]).score.mean().unstack().reindex(columns=range(len(rounds)))
    )
    rated = means.notna().to_numpy(float)
    centred = means.sub(means.mean(axis=1), axis=0).fillna(0).to_numpy(float)
    cluster = _clusters(rows)
    totals, products = [], []
    for number in np.unique(cluster):
        own = rated[cluster == number]
        totals.append(centred[cluster == number].sum(axis=0))
        products.append(np.diag(own.sum(axis=0)) - (own / own.sum(axis=1)[:, None]).T @ own)
    size = len(rounds)
    by_cluster, sums = np.reshape(products, (-1, size, size)), np.reshape(totals, (-1, size))
    product, total = by_cluster.sum(axis=0), sums.sum(axis=0)
    inverse = _inverse(product)
    shifts = inverse @ total
    without = np.einsum("gij,gj->gi", _inverse(product - by_cluster), total - sums)
    moves = (without - shifts) * np.sqrt(max(1 - 1 / max(len(sums), 1), 0.5))
    unknown = ratings.score.var() * (np.eye(size) - inverse @ product)
    anchors = len(means), int(rated[:, -1].sum())
    return Link(np.array(rounds), shifts, *anchors, moves, inverse @ by_cluster @ inverse, unknown)


def _inverse(products: np.ndarray) -> np.ndarray:
    """The pseudo-inverse. Its cut-off is absolute, as a matrix can be nothing but rounding."""
    values, vectors = np.linalg.eigh(products)
    inverted = np.divide(1, values, out=np.zeros_like(values), where=values > _ZERO)
    return (vectors * inverted[..., None, :]) @ np.swapaxes(vectors, -1, -2)


def _clusters(anchors: pd.DataFrame) -> np.ndarray:
    """For each text. Those that a rater saw one after another in one document are one cluster."""
    last = anchors.sort_values(["code", "rater"]).groupby("text").tail(1)
    last = last.sort_values(["code", "rater", "number", "text"])
    keys = last[["code", "rater", "document"]]
    follows = (keys == keys.shift()).all(axis=1) & (last.number.diff() == 1) & (last.document != "")
    return (~follows).cumsum().set_axis(last.text).sort_index().to_numpy() % _MOST_CLUSTERS


def unshifted(ratings: pd.DataFrame, link: Link) -> pd.DataFrame:
    """With scores on the first round's level, and each round's place in the link as `code`."""
    code = np.searchsorted(link.rounds, round_numbers(ratings))
    return ratings.assign(code=code, score=ratings.score - link.shifts[code] + link.shifts[0])


def error_of_level(codes: pd.Series, link: Link) -> tuple[float, float]:
    """The variance that the link adds to a mean of `unshifted` scores, and its freedom."""
    exposure = np.bincount(codes, minlength=len(link.rounds)) / len(codes)
    exposure[0] -= 1
    variance, freedom = _link_error(exposure[None, None], link).ravel()
    return float(variance), float(freedom)


def levelled(ratings: pd.DataFrame, link: Link) -> pd.DataFrame:
    """The ratings as the model takes them: on the first round's level, and one round an output.

    Where a segment has outputs of several rounds, the later ones bear the name of one of its first
    raters. So no rater's term can tell the rounds apart.
    """
    rows = unshifted(ratings, link)
    size = rows.groupby(["segment", "system", "code"]).score.transform("size")
    fullest = (size - rows.code / len(link.rounds)).groupby([rows.segment, rows.system])
    rows = rows[fullest.rank(method="dense", ascending=False) == 1]
    rater = rows.groupby(["code", "rater"]).ngroup()
    is_first = rows.code == rows.groupby("segment").code.transform("min")
    firsts = rater[is_first].groupby(rows.segment[is_first]).agg(sorted)
    in_turn = pd.Series([own[n % len(own)] for n, own in enumerate(firsts)], firsts.index)
    return rows.assign(rater=rater.where(is_first, rows.segment.map(in_turn)))


def with_link_error(model: Model, ratings: pd.DataFrame, link: Link, names: list[str]) -> Model:
    """`model` was fitted to these `levelled` ratings, with its systems in the order of `names`."""
    outputs = ratings.assign(document=document_numbers(ratings))
    outputs = outputs.drop_duplicates(["segment", "system"])
    codes = outputs.pivot(index="segment", columns="system", values="code").reindex(columns=names)
    documents = outputs.groupby("segment").document.first()
    by_segment = _exposure(codes.to_numpy(), np.ones(len(codes)), len(link.rounds))
    alike = 1 / documents.groupby(documents).transform("size").to_numpy()
    by_document = _exposure(codes.to_numpy(), alike, len(link.rounds))
    here = _link_error(by_segment, link)
    # For new documents, each weighs something between its length and the same as any other.
    other = _link_error(by_document, link)
    new = np.where(other[0] > here[0], other, here)
    return replace(
        model,
        test_set=_widened(model.test_set, *here),
        new_documents=_widened(model.new_documents, *new),
    )


def _exposure(codes: np.ndarray, weights: np.ndarray, rounds: int) -> np.ndarray:
    """(systems, systems, rounds): how far a shift of each round moves the difference of a pair."""
    present = ~np.isnan(codes) * 1.0
    shared = (present.T * weights) @ present
    exposure = []
    for code in range(rounds):
        within = ((codes == code).T * weights) @ present
        overall = (within.diagonal() / shared.diagonal())[:, None]
        share = np.where(shared > 0, within / np.maximum(shared, _ZERO), overall)
        exposure.append(share - share.T)
    return np.stack(exposure, axis=-1)


def _link_error(exposure: np.ndarray, link: Link) -> np.ndarray:
    """The variance for each pair, and its degrees of freedom."""
    measured = ((exposure @ link.moves.T) ** 2).sum(axis=-1)
    assumed = ((exposure @ link.unknown) * exposure).sum(axis=-1).clip(0)
    parts = np.einsum("abi,gij,abj->abg", exposure, link.parts, exposure, optimize=True)
    clusters = parts.sum(axis=-1) ** 2 / np.maximum((parts**2).sum(axis=-1), _ZERO**2)
    variance = measured + assumed
    freedom = np.maximum(clusters - 1, 1) * (variance / np.maximum(measured, _ZERO)) ** 2
    return np.array([np.where(variance > _ZERO, variance, 0), np.maximum(freedom, 1)])


def _widened(found: Differences, variance: np.ndarray, freedom: np.ndarray) -> Differences:
    """The degrees of freedom of the sum are Satterthwaite's."""
    own = found.error**2
    total = own + variance
    spread = np.maximum(own**2 / found.freedom + variance**2 / freedom, _ZERO**2)
    joint = np.where(variance > 0, total**2 / spread, found.freedom)
    return Differences(found.estimate, np.sqrt(total), joint)
