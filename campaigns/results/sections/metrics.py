"""The test set's automatic scores, beside the human ones."""

from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table


def add_metrics(results: Results, rating_set: RatingSet) -> None:
    scores = rating_set.design.metrics
    if not (scores and scores.columns):
        return
    columns = [Column("System")]
    for metric in scores.columns:
        arrow = "↑" if metric.higher_is_better else "↓"
        columns.append(Column(f"{metric.name} {arrow}", "number", metric.digits))
    signatures = "; ".join(f"{metric.name}: {metric.signature}" for metric in scores.columns)
    note = f"On the whole test set, with the systems in the raters’ order. {signatures}"
    names = [name for name in results.figures.order if name in scores.rows]
    if rows := [[name, *scores.rows[name]] for name in names]:
        table = Table("metrics", "Automatic metrics", columns, rows, note)
        results.sections.append(Section("metrics", "Automatic metrics", parts=[table]))
