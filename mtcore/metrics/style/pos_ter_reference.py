"""Likeness to a human: TER between the language-specific tags of a translation and a reference."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, own_signature
from mtcore.metrics.edit_rates import LONGEST, edit_rate, tag_edits
from mtcore.metrics.style.tagging import pipeline_version, tag_sequences


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    tags = tag_sequences(corpus, [*corpus.outputs, *corpus.references], corpus.target_lang, "fine")
    return tag_edits(tags[: len(corpus.outputs)], tags[len(corpus.outputs) :])


def _signature(corpus: AlignedTexts) -> str:
    tagger = pipeline_version(corpus.target_lang)
    return own_signature(f"nrefs:{corpus.nrefs}", "tags:fine", f"target:{tagger}")


METRIC = Metric(
    "pos-ter-reference",
    "POS-TER to reference",
    "Edits between an output’s and the reference’s language-specific tags. Lower is more alike.",
    _statistics,
    edit_rate,
    _signature,
    order=20,
    higher_is_better=False,
    is_style=True,
    digits=3,
    longest=LONGEST,
)
