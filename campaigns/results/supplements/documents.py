"""The scores that raters gave to documents as a whole."""

import math

from campaigns.models import Campaign
from campaigns.results.base import RatingSet, Results
from campaigns.results.supplements import Supplement
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_COLUMNS = (
    Column("System"),
    Column("Documents", "count"),
    *(Column(name, "number", 1) for name in ("Mean score ↑", "Low", "High")),
)
_NOTE = "Averaged by document, then over documents. Low and high bound a 95% t interval."


class DocumentScores(Supplement):
    def extend(self, campaign: Campaign, study: RatingSet, results: Results) -> None:
        from scipy.stats import t

        rows = study.ratings[(study.ratings.kind == "document") & study.ratings.score.notna()]
        if rows.empty:
            return
        scale, found = campaign.document_scale, []
        for name, means in rows.groupby(["system", "segment"]).score.mean().groupby("system"):
            n, mean = len(means), float(means.mean())
            low = high = None
            if n > 1:
                reach = t.ppf(0.975, n - 1) * means.std() / math.sqrt(n)
                low, high = max(scale.low, mean - reach), min(scale.high, mean + reach)
            found.append({"name": name, "n": n, "mean": mean, "low": low, "high": high})
        found.sort(key=lambda system: -system["mean"])
        results.figures["documents"] = found
        cells = [list(system.values()) for system in found]
        table = Table("documents", f"Document scores, {scale}", _COLUMNS, cells, _NOTE)
        text = "These scores stand apart from those of the segments, and change no other figure."
        results.insert(Section("documents", "Whole documents", text, [table]), after="pairs")


SUPPLEMENT = DocumentScores()
