"""Keeps parts of speech between jobs, so that no sentence is tagged twice."""

from collections.abc import Iterator, Sequence

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.metrics.base import Column
from mtcore.metrics.measuring import Translations
from mtcore.metrics.style.tagging import pipeline_version
from mtcore.models import Output, Tagging, TestSet


def load_tags(testset: TestSet, outputs: Sequence[Output], texts: Translations) -> None:
    for output, column, language, pipeline in _sides(outputs, texts):
        if saved := testset.taggings.filter(output=output, pipeline=pipeline).first():
            pairs = zip(column, saved.rows, strict=True)
            tagged = {text: row for text, row in pairs if row and text is not None}
            texts.tags.setdefault(language, {}).update(tagged)


def save_tags(testset: TestSet, outputs: Sequence[Output], texts: Translations) -> None:
    existing = set(testset.outputs.values_list("pk", flat=True))
    for output, column, language, pipeline in _sides(outputs, texts):
        known = texts.tags.get(language, {})
        rows = [known.get(text) if text else None for text in column]
        if any(rows) and (output is None or output.pk in existing):
            Tagging.objects.update_or_create(
                testset=testset, output=output, defaults={"pipeline": pipeline, "rows": rows}
            )


def _sides(
    outputs: Sequence[Output], texts: Translations
) -> Iterator[tuple[Output | None, Column, str, str]]:
    for output in (None, *outputs):
        language = base_language(texts.target_lang if output else texts.source_lang)
        try:
            pipeline = pipeline_version(language)
        except InputError:
            continue  # A metric that needs the pipeline says that it is missing.
        yield output, output.texts if output else texts.source or [], language, pipeline
