"""Giving a test set a glossary or taking it away, which outdates its scores of terminology."""

from django.db import transaction

from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from mtcore.files.input_file import InputFile
from mtcore.metrics.checks.failures import TERMINOLOGY
from mtcore.models import MetricResult, StoredGlossary, TestSet
from mtcore.scoring.scores import request_scores
from mtcore.testsets.glossaries.reading import read_glossary
from mtcore.testsets.glossaries.stored import as_row
from mtcore.testsets.saving import rows_in


def set_glossary(
    testset: TestSet, file: InputFile, *, must_name_language: bool = False
) -> list[str]:
    """Returns the warnings. A file that is refused leaves the earlier glossary as it was."""
    size = testset.size + rows_in([file])
    return pool.run(_set_glossary, testset, file, must_name_language, size=size)


@transaction.atomic
def remove_glossary(testset: TestSet) -> None:
    StoredGlossary.objects.filter(testset=testset).defer("terms").delete()
    MetricResult.objects.filter(
        output__testset=testset, metric=TERMINOLOGY, aggregation=""
    ).delete()


def _set_glossary(testset: TestSet, file: InputFile, must_name_language: bool) -> list[str]:
    glossary, warnings, is_named = read_glossary(file, testset.source_lang, testset.target_lang)
    if must_name_language and not is_named:
        raise InputError(
            f"{file.name} does not say which language its translations are in. Head their column "
            "with it, or add the file on one test set’s tab “Glossary”."
        )
    row = as_row(testset, glossary, file.name)
    if not row.segments:
        warnings.append("None of the terms occurs in the source. Are the two columns swapped?")
    with write_step():
        unchanged = TestSet.objects.filter(pk=testset.pk, project=testset.project_id)
        if not unchanged.select_for_update(no_key=True).first():
            raise InputError(f"{testset} was deleted meanwhile, so nothing was saved.")
        remove_glossary(testset)
        row.save()
        request_scores(testset, references_changed=False)
    return warnings
