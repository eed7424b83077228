"""The jobs that run a model. They import torch, so only a job's own process loads this."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.models import TestSet
from mtcore.models.training import TrainedModel
from mtcore.nmt import require_extra
from mtcore.nmt.loading import open_translator
from mtcore.nmt.results import TooLong, Translation, Translator
from mtcore.nmt.settings import Decoding
from mtcore.scoring.measurements import store_statistics
from mtcore.systems.corpora.saving import check_overlaps, overlap_warnings
from mtcore.systems.translating import languages_for
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs

if TYPE_CHECKING:
    from mtcore.nmt.decoding.system import TrainedTranslator

_CHUNK = 1000  # Segments between two reports of progress.


def translate_testset(
    attempt: Attempt,
    model: int,
    testset: int,
    name: str,
    decoding: dict[str, Any],
    language_model: int | None = None,
) -> None:
    add_output(attempt, *_found(model, testset), name, Decoding(**decoding), _fused(language_model))


def measure_perplexity(attempt: Attempt, model: int, testset: int) -> None:
    add_perplexities(attempt, *_found(model, testset))


def try_text(
    attempt: Attempt,
    model: int,
    text: str,
    direction: list[str],
    language_model: int | None,
    fusion: float,
) -> None:
    found = TrainedModel.objects.get(pk=model)
    if found.translates:
        system = _translator(found, direction, _fused(language_model))
        translation, attention = system.trace(text, Decoding(fusion=fusion))
        result = asdict(translation) | {"attention": asdict(attention)}
    else:
        (score,) = _language_model(found).score(None, [text])
        result = {"perplexity": math.exp(-score.log_probability / score.tokens)}
    attempt.update(result=result)


def add_output(
    attempt: Attempt,
    model: TrainedModel,
    testset: TestSet,
    name: str,
    decoding: Decoding,
    language_model: TrainedModel | None = None,
) -> None:
    system = _translator(model, languages_for(model, testset), language_model)
    sources = list(testset.segments.values_list("source", flat=True))
    results: list[Translation] = []
    while (done := len(results)) < len(sources):
        attempt.report(done / len(sources), f"Translating {testset}")
        try:
            results += system.translate(sources[done : done + _CHUNK], decoding)
        except TooLong as error:
            number = done + error.index + 1
            raise InputError(f"{testset}, segment {number:,}: {error.cause}") from None
    # What a parent or a fused language model has read can leak into the output too.
    readers = model.lineage() + (language_model.lineage() if language_model else [])
    corpora = list(dict.fromkeys(corpus for each in readers for corpus in each.corpora.all()))
    for corpus in corpora:
        check_overlaps(corpus, [testset])
    provenance = system.provenance | {
        "model": model.name,
        "model_key": str(model.key),
        "corpora": [corpus.name for corpus in model.corpora.all()],
        "parents": [parent.name for parent in model.lineage()[1:]],
        "fused_with": language_model and language_model.name,
        "decoding": decoding.record(fused=bool(language_model)),
        "cut": [number for number, result in enumerate(results, 1) if result.cut],
        "warnings": overlap_warnings(corpora, [testset]),
    }
    with attempt.saving():
        add_outputs(testset, Texts([], outputs={name: [r.text for r in results]}), provenance)


def add_perplexities(attempt: Attempt, model: TrainedModel, testset: TestSet) -> None:
    system, outputs = _language_model(model), list(testset.outputs.select_related("system"))
    signature = f"weights:{system.provenance['weights']}|vocab:{system.vocabulary.digest}|per:piece"
    for done, output in enumerate(outputs):
        attempt.report(done / len(outputs), f"Measuring the perplexity of {output}")
        covered = [n for n, text in enumerate(output.texts) if text is not None]
        try:
            scores = system.score(None, [output.texts[n] for n in covered])
        except TooLong as error:
            number = covered[error.index] + 1
            raise InputError(f"{output}, segment {number:,}: {error.cause}") from None
        statistics = np.full((testset.size, 2), np.nan)
        statistics[covered] = [(-score.log_probability, score.tokens) for score in scores]
        with attempt.saving():
            store_statistics(
                output,
                f"Perplexity ({model})",
                statistics,
                aggregation="perplexity",
                signature=signature,
                higher_is_better=False,
                is_style=True,
            )


def _found(model: int, testset: int) -> tuple[TrainedModel, TestSet]:
    found = TestSet.objects.filter(pk=testset).first()
    if not found:
        raise InputError("The test set was deleted.")
    return TrainedModel.objects.get(pk=model), found


def _fused(language_model: int | None) -> TrainedModel | None:
    found = TrainedModel.objects.filter(pk=language_model or 0).first()
    if language_model and not found:
        raise InputError("The language model was deleted.")
    return found


def _translator(
    model: TrainedModel, direction: Sequence[str], fused: TrainedModel | None
) -> Translator:
    source_lang, target_lang = direction
    fused_path = fused.path if fused else None
    return open_translator(model.path, source_lang, target_lang, model.prompt, fused_path)


def _language_model(model: TrainedModel) -> "TrainedTranslator":
    require_extra()
    from mtcore.nmt.decoding.system import TrainedTranslator

    return TrainedTranslator.load(model.path)
