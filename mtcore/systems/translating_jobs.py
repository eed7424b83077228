"""The jobs that run a model. They import torch, so only a job's own process loads this."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.measuring import Translations, measure
from mtcore.models import TestSet, TrainedModel
from mtcore.nmt import require_extra
from mtcore.nmt.loading import open_translator
from mtcore.nmt.results import Translation, Translator, translate_in_chunks
from mtcore.nmt.settings import Decoding
from mtcore.scoring.measurements import as_result, save_result
from mtcore.systems.corpora.overlaps import check_overlaps, overlap_warnings
from mtcore.systems.translating import check_suits, free_name
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs

if TYPE_CHECKING:
    from mtcore.nmt.decoding.system import TrainedTranslator

_CHUNK = 1000  # Segments between two reports of progress.


def translate_testset(attempt: Attempt, model: int, testset: int, name: str, **search: Any) -> None:
    """`search` may have the fields of a `decoding`, and the id of a `language_model`."""
    trained = TrainedModel.objects.get(pk=model)
    test = _testset(testset)
    decoding = Decoding(**search.get("decoding", {}))
    fused = _fused(search.get("language_model"))
    system = _translator(trained, check_suits(trained, test), fused)
    attempt.proceed(device=system.device)
    sources = list(test.segments.values_list("source", flat=True))
    results: list[Translation] = []
    attempt.report(0, f"Translating {test}")
    for chunk in translate_in_chunks(system, sources, decoding, _CHUNK, f"{test}, segment"):
        results += chunk
        attempt.report(len(results) / len(sources), f"Translating {test}")
    # What a parent or a fused language model has read can leak into the output too.
    readers = trained.lineage() + (fused.lineage() if fused else [])
    corpora = list(dict.fromkeys(corpus for each in readers for corpus in each.corpora.all()))
    for corpus in corpora:
        check_overlaps(corpus, [test])
    provenance = system.provenance | {
        "model": trained.name,
        "model_key": str(trained.key),
        "corpora": [corpus.name for corpus in trained.corpora.all()],
        "parents": [parent.name for parent in trained.lineage()[1:]],
        "fused_with": fused.name if fused else None,
        "decoding": decoding.record(fused=bool(fused)),
        "cut": [number for number, result in enumerate(results, 1) if result.cut],
        "unknown": [number for number, result in enumerate(results, 1) if result.unknown],
        "split": sum(result.sentences > 1 for result in results),
        "warnings": overlap_warnings(corpora, [test]),
    }
    if not trained.is_ready and name == trained.name:  # That name is for the finished model.
        name = free_name(f"{name[:80]} ({system.provenance['checkpoint'][:30]})", test)
    texts = Texts([], outputs={name: [result.text for result in results]})
    add_outputs(test, texts, provenance, confirm=attempt.proceed)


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


def measure_perplexity(attempt: Attempt, model: int, testset: int) -> None:
    """Under the language model's name, so that a test set can have several side by side."""
    found, test = TrainedModel.objects.get(pk=model), _testset(testset)
    outputs = list(test.outputs.select_related("system"))
    if not outputs:
        return
    metric, name = metrics()["perplexity"], f"Perplexity ({found})"
    attempt.report(0, f"Measuring perplexity on {test}")
    setup = Setup(
        {metric.key: str(found.path)},
        progress=lambda share: attempt.proceed(progress=share),
        device=lambda words: attempt.proceed(device=words),
    )
    columns = {str(output): output.texts for output in outputs}
    texts = Translations(columns, {}, test.target_lang, setup=setup)
    measured = measure(replace(metric, key=name, name=name), texts)
    traits = {"aggregation": metric.key, "higher_is_better": False, "is_style": True}
    results = [as_result(output, measured[str(output)], {}, **traits) for output in outputs]
    with attempt.saving():  # All at once, as the earlier ones may be from other weights.
        for result in results:
            if test.outputs.filter(pk=result.output_id).exists():
                save_result(result)


def _testset(pk: int) -> TestSet:
    if not (found := TestSet.objects.filter(pk=pk).first()):
        raise InputError("The test set was deleted.")
    return found


def _fused(language_model: int | None) -> TrainedModel | None:
    found = TrainedModel.objects.filter(pk=language_model or 0).first()
    if language_model and not found:
        raise InputError("The language model was deleted.")
    return found


def _translator(model: TrainedModel, way: Sequence[str], fused: TrainedModel | None) -> Translator:
    return open_translator(model.path, way[0], way[1], model.prompt, fused.path if fused else None)


def _language_model(model: TrainedModel) -> "TrainedTranslator":
    require_extra()
    from mtcore.nmt.decoding.system import TrainedTranslator

    return TrainedTranslator.load(model.path)
