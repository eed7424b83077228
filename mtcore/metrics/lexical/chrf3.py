"""chrF3 (Popović 2015)."""

from mtcore.metrics.lexical.chrf import chrf_metric

METRIC = chrf_metric("chrf3", "chrF3", "chrF with more weight on recall.", 24, beta=3, word_order=0)
