"""Saving test sets and outputs. Each function saves everything or nothing."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import connection, transaction
from django.db.models import RestrictedError
from django.dispatch import Signal
from django.utils import timezone

from evalsite.accounts.models import Project
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from mtcore.files import limits
from mtcore.files.input_file import InputFile, check_encoding
from mtcore.metrics.checks.failures import any_has_placeholders
from mtcore.models import Output, Segment, System, TestSet
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.media.delivery import Delivery
from mtcore.testsets.media.storing import publish_media, stage_media
from mtcore.testsets.staging import encoded, in_steps, publishing, staging

_PLACE_FIELDS = ("document", "id_in_document", "origlang", "domain", "note", "media")  # As `Place`.
_BYTES_PER_ROW = 50
_PACKED_GROWTH = 20  # How much work a byte of a workbook or a gzip file is, against plain text.

outputs_changed = Signal()
"""Sent inside the transaction, so that `mtcore.scoring` queues its job along with the change."""


def input_file(upload: UploadedFile, encoding: str = "") -> InputFile:
    limits.check_size(upload.name or "The file", upload.size or 0)
    return InputFile(upload.name or "upload", upload.read(), check_encoding(encoding))


def rows_in(files: Iterable[InputFile]) -> int:
    """About how many rows the files hold, told without reading them: the pool's `size`."""
    packed = (b"PK", b"\x1f\x8b")
    sizes = (len(f.data) * (_PACKED_GROWTH if f.data.startswith(packed) else 1) for f in files)
    return sum(sizes) // _BYTES_PER_ROW


def rows_of(testset: TestSet | None) -> int:
    return testset.size * (1 + testset.outputs.count()) if testset else 0


def check_languages(texts: Texts) -> None:
    for side, language in (("source", texts.source_lang), ("target", texts.target_lang)):
        if not language:
            raise InputError(f"Name the {side} language: the files do not say.", f"{side}_lang")


def create_testset(
    project: Project, name: str, texts: Texts, media: Delivery | None = None
) -> TestSet:
    with staging() as stage:
        testset = stage_testset(stage, project, name, texts)
        if media:
            stage_media(stage, [testset], media)
        with publishing(stage, project):
            publish_testset(testset, project)
            publish_media(stage, project)
    return testset


def stage_testset(stage: Project, project: Project, name: str, texts: Texts) -> TestSet:
    """Write a test set that is meant for `project`, where nobody sees it yet."""
    check_languages(texts)
    check_outputs(texts)
    testset = stage.testsets.create(
        name=name,
        source_lang=texts.source_lang,
        target_lang=texts.target_lang,
        size=len(texts.places),
        had_canary=texts.had_canary,
        has_placeholders=any_has_placeholders(texts.source or (), texts.source_lang),
        is_running_text=texts.is_running_text,
        notes_shown_since=None if texts.has_private_notes else timezone.now(),
    )
    # Without model instances, which would hold the write lock many times as long.
    fields = ("testset_id", "number", "source", *_PLACE_FIELDS)
    insert = (
        f"INSERT INTO {Segment._meta.db_table} ({', '.join(fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    segments = zip(texts.source or [], texts.places, strict=True)
    rows: list[tuple[Any, ...]] = [
        (testset.pk, number, source, *vars(place).values())
        for number, (source, place) in enumerate(segments, 1)
    ]
    with connection.cursor() as cursor:
        in_steps(rows, lambda some: cursor.executemany(insert, some))
    _write_outputs(testset, project, texts, {})
    return testset


def publish_testset(testset: TestSet, project: Project) -> None:
    testset.project = project
    testset.save(update_fields=["project"])
    outputs_changed.send(None, testset=testset, references_changed=False)


def show_notes(testset: TestSet, is_shown: bool) -> None:
    """To the raters of campaigns that are launched from now on."""
    testset.notes_shown_since = (testset.notes_shown_since or timezone.now()) if is_shown else None
    testset.save(update_fields=["notes_shown_since"])


def all_texts(testset: TestSet) -> Texts:
    texts = source_texts(testset)
    for output in testset.outputs.select_related("system"):
        columns = texts.references if output.is_reference else texts.outputs
        columns[output.system.name] = output.texts
    return texts


def source_texts(testset: TestSet) -> Texts:
    """The saved source, for aligning more files with it."""
    rows = testset.segments.values_list("source", *_PLACE_FIELDS)
    return Texts(
        [Place(*place) for _, *place in rows],
        [row[0] for row in rows],
        source_lang=testset.source_lang,
        target_lang=testset.target_lang,
        had_canary=testset.had_canary,
    )


def add_outputs(
    testset: TestSet,
    texts: Texts,
    provenance: dict[str, Any] | None = None,
    confirm: Callable[[], None] = lambda: None,
) -> list[Output]:
    """Save the translations and have them scored. `confirm` can still raise, in the last step."""
    add_to_several([(testset, texts)], confirm, provenance)
    return list(testset.listed_outputs().filter(system__name__in=texts.references | texts.outputs))


def add_to_several(
    additions: Sequence[tuple[TestSet, Texts]],
    confirm: Callable[[], None],
    provenance: dict[str, Any] | None = None,
) -> None:
    """As `add_outputs`, for test sets of one project."""
    project = additions[0][0].project
    for testset, texts in additions:
        check_outputs(texts, testset)
    with staging() as stage:
        stand_ins = [_stand_in(stage, testset) for testset, _ in additions]
        for stand_in, (_, texts) in zip(stand_ins, additions, strict=True):
            _write_outputs(stand_in, project, texts, provenance or {})
        with publishing(stage, project, *(testset for testset, _ in additions)):
            for stand_in, (testset, texts) in zip(stand_ins, additions, strict=True):
                # A name may be taken by now.
                check_new_names(texts.references | texts.outputs, testset)
                stand_in.outputs.update(testset=testset)
                outputs_changed.send(
                    None, testset=testset, references_changed=bool(texts.references)
                )
            confirm()


@transaction.atomic
def _stand_in(stage: Project, testset: TestSet) -> TestSet:
    """A hidden test set that holds new outputs until they move to the real one."""
    # That move takes SQLite five times as long if the two ids differ in their number of bytes,
    # because it then writes all the texts again. An id and its mirror below zero do not differ.
    mirror = 0 if testset.pk == 1 else -testset.pk - 1
    is_free = connection.vendor == "sqlite" and not TestSet.objects.filter(pk=mirror).exists()
    return stage.testsets.create(pk=mirror if is_free else None, size=testset.size)


def check_outputs(texts: Texts, testset: TestSet | None = None) -> None:
    check_new_names([*texts.references, *texts.outputs], testset)
    for name, column in (texts.references | texts.outputs).items():
        if all(text is None for text in column):
            raise InputError(f"{name} holds no text.")


def check_name(name: str, field: str = "", longest: int = 120) -> None:
    if not name or len(name) > longest or not name.isprintable():
        raise InputError(f"“{name[:40]}”: a name has 1 to {longest} printable characters.", field)


def check_new_names(names: Iterable[str], testset: TestSet | None, field: str = "") -> None:
    taken = list(testset.outputs.values_list("system__name", flat=True)) if testset else []
    for name in names:
        check_name(name, field)
        if name in taken:
            cause = f"{testset or 'The test set'} already has a translation named {name}"
            raise InputError(f"{cause}. Choose another name.", field)
        taken.append(name)


def _write_outputs(
    testset: TestSet, project: Project, texts: Texts, provenance: dict[str, Any]
) -> None:
    for name, column in (texts.references | texts.outputs).items():
        output = Output(
            testset=testset,
            is_reference=name in texts.references,
            texts=encoded(column),
            coverage=sum(text is not None for text in column),
            provenance=provenance,
        )
        with write_step():
            # Locked, because a system that has no output may be deleted at any moment.
            systems = System.objects.select_for_update(no_key=True)
            output.system, _ = systems.get_or_create(project=project, name=name)
            output.save()


@transaction.atomic
def delete_output(output: Output) -> None:
    try:
        output.delete()
    except RestrictedError as error:
        raise InputError(f"{output} is used by a campaign, so it cannot be deleted.") from error
    forget_answers(output.testset.project_id)
    outputs_changed.send(None, testset=output.testset, references_changed=output.is_reference)
