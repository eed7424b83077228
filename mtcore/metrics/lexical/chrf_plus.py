"""chrF++ (Popović 2017)."""

from mtcore.metrics.lexical.chrf import chrf_metric

METRIC = chrf_metric(
    "chrf++", "chrF++", "chrF with words and word pairs added.", 22, beta=2, word_order=2
)
