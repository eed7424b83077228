"""Character error rate: the Levenshtein distance over code points, spaces included."""

from mtcore.metrics.base import own_signature
from mtcore.metrics.edit_rates import edit_metric, edits_per_hundred, levenshtein_statistics

METRIC = edit_metric(
    "cer",
    "CER",
    "Character edits for each 100 characters of the reference.",
    lambda corpus: levenshtein_statistics(corpus, str.strip),
    edits_per_hundred,
    lambda corpus: own_signature(f"nrefs:{corpus.nrefs}", "case:mixed", "space:yes"),
    order=34,
)
