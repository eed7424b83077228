"""The scores that raters gave to documents as a whole."""

import math
from dataclasses import astuple

import scipy

from campaigns.results.figures import DocumentScore, Results
from campaigns.results.frame import in_proportion
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.rounds import error_of_level, link_rounds, unshifted
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_NOTE = "Averaged by document, then over documents. The bounds are those of a 95% t interval."
_ROUNDS = (
    " Later rounds are put on the level of the first, going by the documents that were scored in"
    " both, and the bounds allow for that."
)


def add_documents(results: Results, rating_set: RatingSet) -> None:
    ratings, protocol = rating_set.ratings, rating_set.protocol
    rows = in_proportion(ratings[(ratings.kind == "document") & ratings.score.notna()])
    if rows.empty:
        return
    scale = protocol.document_scale(rating_set.settings)
    sign = protocol.sign if protocol.has_scale else 1
    if link := link_rounds(rows):
        rows = unshifted(rows, link)
    # Each stretch of a long document has a score of its own, but they are not independent.
    stretches = rows.groupby(["system", "document", "segment"]).score.mean().reset_index()
    alone = stretches.segment.astype(str).where(stretches.document == "", "")
    found = []
    for name, means in (
        stretches.groupby(["system", "document", alone]).score.mean().groupby("system")
    ):
        own = DocumentScore(str(name), len(means), float(means.mean()))
        if own.n > 1:
            reach = scipy.stats.t.ppf(0.975, own.n - 1) * means.sem()
            if link:
                variance, freedom = error_of_level(rows.code[rows.system == name], link)
                reach = math.hypot(reach, scipy.stats.t.ppf(0.975, freedom) * math.sqrt(variance))
            own.low, own.high = max(scale.low, own.mean - reach), min(scale.high, own.mean + reach)
        found.append(own)
    found.sort(key=lambda own: -sign * own.mean)
    results.figures.documents = found
    cells = [astuple(own) for own in found]
    labels = ("Mean score ↑" if sign > 0 else "Mean score ↓", "Lower bound", "Upper bound")
    columns = [Column("System"), Column("Documents", "count")]
    columns += [Column(label, "number", 1) for label in labels]
    note = _NOTE + _ROUNDS if link else _NOTE
    table = Table("documents", f"Document scores, {scale}", columns, cells, note)
    text = "These scores stand apart from those of the segments, and change no other figure."
    results.sections.append(Section("documents", "Whole documents", text, [table]))
