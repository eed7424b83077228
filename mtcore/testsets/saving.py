"""Saving test sets and outputs. Each function saves everything or nothing."""

from collections.abc import Iterable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import connection, transaction
from django.db.models import RestrictedError
from django.dispatch import Signal

from evalsite.accounts.models import Project
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.models import Output, Segment, System, TestSet
from mtcore.testsets.formats.base import Column, Place, Texts

_LONGEST_NAME = 120
_BYTES_PER_ROW = 50
_PACKED_GROWTH = 20  # How much work a byte of a workbook or a gzip file is, against plain text.

outputs_changed = Signal()
"""Sent inside the transaction, so that `mtcore.scoring` queues its job along with the change."""


def input_file(upload: UploadedFile, encoding: str = "") -> InputFile:
    limits.check_size(upload.name or "The file", upload.size or 0, limits.MOST_BYTES)
    return InputFile(upload.name or "upload", upload.read(), encoding)


def rows_in(files: Iterable[InputFile]) -> int:
    """About how many rows the files hold, told without reading them: the pool's `size`."""
    packed = (b"PK", b"\x1f\x8b")
    sizes = (len(f.data) * (_PACKED_GROWTH if f.data.startswith(packed) else 1) for f in files)
    return sum(sizes) // _BYTES_PER_ROW


def check_languages(texts: Texts) -> None:
    for side in ("source", "target"):
        if not getattr(texts, f"{side}_lang"):
            raise InputError(f"Name the {side} language: the files do not say.", f"{side}_lang")


@transaction.atomic
def create_testset(project: Project, name: str, texts: Texts) -> TestSet:
    check_languages(texts)
    testset = project.testsets.create(
        name=name,
        source_lang=texts.source_lang,
        target_lang=texts.target_lang,
        size=len(texts.places),
    )
    _insert_segments(testset, texts)
    add_outputs(testset, texts)
    return testset


def _insert_segments(testset: TestSet, texts: Texts) -> None:
    """Without model instances, which would hold the write lock many times as long."""
    rows = [
        (testset.pk, number, source, place.document, place.id, place.origlang, place.domain)
        for number, (source, place) in enumerate(
            zip(texts.source or [], texts.places, strict=True), 1
        )
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Segment._meta.db_table} (testset_id, number, source, document, "
            "id_in_document, origlang, domain) VALUES (%s, %s, %s, %s, %s, %s, %s)",
            rows,
        )


def all_texts(testset: TestSet) -> Texts:
    texts = source_texts(testset)
    for output in testset.outputs.select_related("system"):
        columns = texts.references if output.is_reference else texts.outputs
        columns[output.system.name] = output.texts
    return texts


def source_texts(testset: TestSet) -> Texts:
    """The saved source, for aligning more files with it."""
    rows = testset.segments.values_list(
        "source", "document", "id_in_document", "origlang", "domain"
    )
    return Texts(
        [Place(*place) for _, *place in rows],
        [row[0] for row in rows],
        source_lang=testset.source_lang,
        target_lang=testset.target_lang,
    )


@transaction.atomic
def add_outputs(
    testset: TestSet, texts: Texts, provenance: dict[str, Any] | None = None
) -> list[Output]:
    """Save the references and outputs in `texts`, and have them scored."""
    saved = [
        _add_output(testset, name, column, is_reference, provenance or {})
        for is_reference, columns in ((True, texts.references), (False, texts.outputs))
        for name, column in columns.items()
    ]
    outputs_changed.send(testset, references_changed=bool(texts.references))
    return saved


def _add_output(
    testset: TestSet, name: str, texts: Column, is_reference: bool, provenance: dict[str, Any]
) -> Output:
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"“{name[:40]}”: a name has 1 to {_LONGEST_NAME} printable characters.")
    coverage = sum(text is not None for text in texts)
    if not coverage:
        raise InputError(f"{name} holds no text.")
    system, _ = System.objects.get_or_create(project=testset.project, name=name)
    output, created = testset.outputs.get_or_create(
        system=system,
        defaults={
            "is_reference": is_reference,
            "texts": texts,
            "coverage": coverage,
            "provenance": provenance,
        },
    )
    if not created:
        raise InputError(f"{testset} already has a translation named {name}. Choose another name.")
    return output


@transaction.atomic
def delete_output(output: Output) -> None:
    try:
        output.delete()
    except RestrictedError as error:
        raise InputError(f"{output} is used by a campaign, so it cannot be deleted.") from error
    forget_answers(output.testset.project_id)
    outputs_changed.send(output.testset, references_changed=output.is_reference)
