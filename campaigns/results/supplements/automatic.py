"""The test set's automatic scores, beside the human ones."""

from campaigns.models import Campaign
from campaigns.results.base import RatingSet, Results
from campaigns.results.supplements import Supplement
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table
from mtcore.scoring.scores import ScoreTable, score_table


class AutomaticScores(Supplement):
    order = 40

    def stamp(self, campaign: Campaign) -> ScoreTable:
        return score_table(campaign.outputs().defer("texts"))

    def extend(self, campaign: Campaign, study: RatingSet, results: Results) -> None:
        scores = self.stamp(campaign)
        names = [s["name"] for s in results.figures["systems"] if s["name"] in scores.rows]
        if not (scores.columns and names):
            return
        columns = [
            Column(f"{c.name} {'↑' if c.higher_is_better else '↓'}", "number", c.digits)
            for c in scores.columns
        ]
        rows = [[name, *scores.rows[name]] for name in names]
        signatures = "; ".join(f"{column.name}: {column.signature}" for column in scores.columns)
        note = f"On the whole test set, with the systems in the raters’ order. {signatures}"
        table = Table("metrics", "Automatic metrics", [Column("System"), *columns], rows, note)
        results.insert(Section("metrics", "Automatic metrics", parts=[table]), after="bins")


SUPPLEMENT = AutomaticScores()
