"""COMET (Rei et al., 2020), computed by Unbabel's own package, with a reference or without."""

from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from evalsite.common.errors import InputError
from mtcore.metrics import metrics
from mtcore.metrics.base import AlignedTexts, Column, Examined, Metric, Setup, own_signature, ratio
from mtcore.metrics.learned.comet_process.environment import missing_environment
from mtcore.metrics.learned.pairwise import PairScore, segment_means

if TYPE_CHECKING:
    from mtcore.metrics.learned.comet_process.checkpoints import Checkpoint


def _checkpoint(key: str, setup: Setup) -> "Checkpoint":
    from mtcore.metrics.learned.comet_process.checkpoints import find_checkpoint

    return setup.once(key, lambda: find_checkpoint(metrics()[key].model_in(setup)))


def _references(key: str, corpus: AlignedTexts) -> list[Column]:
    """Those that the checkpoint gets to read."""
    checkpoint, metric = _checkpoint(key, corpus.setup), metrics()[key]
    may_read = metric.against == "reference" and checkpoint.reads_reference
    references = list(corpus.references) if may_read else []
    if checkpoint.needs_reference and not references:
        advice = "Add one, or use comet-qe" if may_read else "Use it with the metric comet"
        raise InputError(f"{checkpoint.files.name} needs a reference. {advice}.")
    return references


def _statistics(key: str, corpus: AlignedTexts) -> Examined:
    """With several references, a segment's score is the mean of its scores against each."""
    from mtcore.metrics.learned.comet_process.client import Sample, run_comet

    references = _references(key, corpus)
    scores: dict[Sample, PairScore] = corpus.setup.once(f"{key} scores", dict)
    lists = []
    for reference in references or [[]]:
        for column, covers in zip(corpus.outputs, corpus.covers, strict=True):
            samples = [
                Sample(source, column[i], reference[i] if reference else None)
                for i, source in enumerate(corpus.source)
                if covers[i] and (not reference or reference[i] is not None)
            ]
            # A whole output at a time, as COMET then reuses the source's and reference's vectors.
            if any(sample not in scores for sample in samples):
                lists.append(samples)
    if lists:
        scores |= run_comet(_checkpoint(key, corpus.setup).path, lists, corpus.setup)

    def scores_of(output: str, index: int) -> list[PairScore]:
        present = [column[index] for column in references if column[index] is not None]
        return [scores[Sample(corpus.source[index], output, text)] for text in present or [None]]

    return segment_means(corpus, scores_of, fmean)


def _signature(key: str, corpus: AlignedTexts) -> str:
    nrefs = corpus.nrefs if _references(key, corpus) else "0"
    files = _checkpoint(key, corpus.setup).files
    return own_signature(f"nrefs:{nrefs}", *files.signed, "precision:fp16", "comet:2.2.7")


WITH_REFERENCE = Metric(
    "comet",
    "COMET",
    "A model’s estimate of people’s rating, from the source, the translation and the reference.",
    partial(_statistics, "comet"),
    ratio,
    partial(_signature, "comet"),
    order=100,
    with_source=True,
    needs_reference=False,  # That depends on the checkpoint.
    digits=4,
    missing=missing_environment,
    takes_model=True,
    default_model="Unbabel/wmt22-comet-da",
    pinned_model=lambda setup: _checkpoint("comet", setup).files.pinned,
    uses_device=True,
)
WITHOUT_REFERENCE = replace(
    WITH_REFERENCE,
    key="comet-qe",
    name="COMET-QE",
    about="A model’s estimate of people’s rating, from the source and the translation alone.",
    statistics=partial(_statistics, "comet-qe"),
    signature=partial(_signature, "comet-qe"),
    order=101,
    against="source",
    default_model="Unbabel/wmt22-cometkiwi-da",
    pinned_model=lambda setup: _checkpoint("comet-qe", setup).files.pinned,
)
