"""The scores that raters gave to documents as a whole."""

from dataclasses import astuple

import scipy

from campaigns.results.figures import DocumentScore, Results
from campaigns.results.rating_set import RatingSet
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_NOTE = "Averaged by document, then over documents. The bounds are those of a 95% t interval."


def add_documents(results: Results, rating_set: RatingSet) -> None:
    ratings, protocol = rating_set.ratings, rating_set.protocol
    rows = ratings[(ratings.kind == "document") & ratings.score.notna()]
    if rows.empty:
        return
    scale = protocol.document_scale(rating_set.settings)
    sign = protocol.sign if protocol.has_scale else 1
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
            own.low, own.high = max(scale.low, own.mean - reach), min(scale.high, own.mean + reach)
        found.append(own)
    found.sort(key=lambda own: -sign * own.mean)
    results.figures.documents = found
    cells = [astuple(own) for own in found]
    labels = ("Mean score ↑" if sign > 0 else "Mean score ↓", "Lower bound", "Upper bound")
    columns = [Column("System"), Column("Documents", "count")]
    columns += [Column(label, "number", 1) for label in labels]
    table = Table("documents", f"Document scores, {scale}", columns, cells, _NOTE)
    text = "These scores stand apart from those of the segments, and change no other figure."
    results.sections.append(Section("documents", "Whole documents", text, [table]))
