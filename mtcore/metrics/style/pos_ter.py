"""TER between the parts of speech of a translation and those of its source or a reference."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, own_signature
from mtcore.metrics.edit_rates import edit_metric, edit_rate, ter_statistics
from mtcore.metrics.style.tagging import pipeline_name, pipeline_version, tag_sequences


def _to_source(corpus: AlignedTexts) -> np.ndarray:
    """Monotonicity, from the universal tags."""
    pipeline_name(corpus.target_lang)  # If it is missing, say so before tagging the source.
    source = tag_sequences(corpus, [corpus.source], corpus.source_lang, "universal")
    outputs = tag_sequences(corpus, corpus.outputs, corpus.target_lang, "universal")
    return ter_statistics(outputs, source)


def _source_signature(corpus: AlignedTexts) -> str:
    source, target = map(pipeline_version, (corpus.source_lang, corpus.target_lang))
    return own_signature("tags:universal", f"source:{source}", f"target:{target}")


def _to_reference(corpus: AlignedTexts) -> np.ndarray:
    """Likeness to a human, from the language-specific tags."""
    tags = tag_sequences(corpus, [*corpus.outputs, *corpus.references], corpus.target_lang, "fine")
    return ter_statistics(tags[: len(corpus.outputs)], tags[len(corpus.outputs) :])


def _reference_signature(corpus: AlignedTexts) -> str:
    tagger = pipeline_version(corpus.target_lang)
    return own_signature(f"nrefs:{corpus.nrefs}", "tags:fine", f"target:{tagger}")


TO_SOURCE = edit_metric(
    "pos-ter-source",
    "POS-TER to source",
    "Edits between the parts of speech of a translation and its source. Lower is more monotonic.",
    _to_source,
    edit_rate,
    _source_signature,
    order=10,
    against="source",
    digits=3,
)
TO_REFERENCE = edit_metric(
    "pos-ter-reference",
    "POS-TER to reference",
    "Edits between an output’s and the reference’s language-specific tags. Lower is more alike.",
    _to_reference,
    edit_rate,
    _reference_signature,
    order=20,
    digits=3,
)
