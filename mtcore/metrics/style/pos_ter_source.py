"""Monotonicity: TER between the universal tags of a translation and of its source."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, own_signature
from mtcore.metrics.edit_rates import LONGEST, edit_rate, tag_edits
from mtcore.metrics.style.tagging import pipeline_name, pipeline_version, tag_sequences


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    pipeline_name(corpus.target_lang)  # If it is missing, say so before tagging the source.
    source = tag_sequences(corpus, [corpus.source], corpus.source_lang, "universal")
    return tag_edits(tag_sequences(corpus, corpus.outputs, corpus.target_lang, "universal"), source)


def _signature(corpus: AlignedTexts) -> str:
    source, target = map(pipeline_version, (corpus.source_lang, corpus.target_lang))
    return own_signature("tags:universal", f"source:{source}", f"target:{target}")


METRIC = Metric(
    "pos-ter-source",
    "POS-TER to source",
    "Edits between the parts of speech of a translation and its source. Lower is more monotonic.",
    _statistics,
    edit_rate,
    _signature,
    order=10,
    higher_is_better=False,
    against="source",
    is_style=True,
    digits=3,
    longest=LONGEST,
)
