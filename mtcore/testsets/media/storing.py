"""Storing media files, all of an upload or none, and finding what each segment shows."""

import os
from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from mtcore.models import MediaFile, MediaUse, Segment, TestSet
from mtcore.testsets.formats.base import Place
from mtcore.testsets.media.delivery import Delivery, MediaReport, delivery_of
from mtcore.testsets.media.uploads import MediaUpload
from mtcore.testsets.staging import in_steps, publishing, staging


def stage_media(stage: Project, testsets: Sequence[TestSet], delivery: Delivery) -> None:
    """The rows come first, so that whoever removes a killed upload's stage removes its files."""
    rows = {
        name: MediaFile(project=stage, name=name, content_type=delivery.content_types[name])
        for name in delivery.files
    }
    if not rows:
        return
    in_steps(list(rows.values()), MediaFile.objects.bulk_create)
    for name, row in rows.items():
        row.path.parent.mkdir(parents=True, exist_ok=True)
        with row.path.open("wb") as file:
            file.writelines(delivery.files[name].chunks())
            file.flush()
            os.fsync(file.fileno())
    for testset, shown in zip(testsets, delivery.shown, strict=True):
        uses = [
            MediaUse(segment_id=pk, file_id=rows[name].pk)
            for pk, names in zip(testset.segments.values_list("pk", flat=True), shown, strict=False)
            for name in names
        ]
        in_steps(uses, MediaUse.objects.bulk_create)


def publish_media(stage: Project, project: Project) -> None:
    stage.media_files.update(project=project, added=timezone.now())


def add_media(
    testsets: Sequence[TestSet], uploads: Sequence[MediaUpload], save: bool
) -> MediaReport:
    """Match files with saved test sets of one project. They replace a segment's earlier ones."""
    places = [_places(testset) for testset in testsets]
    held = {n for t in testsets for n in uses_in(t).values_list("segment__media", flat=True)}
    with delivery_of(uploads, places, held) as delivery:
        if not delivery.files:
            raise InputError(" ".join(["None of the files fits.", *delivery.report.warnings]))
        if save:
            project = testsets[0].project
            with staging() as stage:
                stage_media(stage, testsets, delivery)
                with publishing(stage, project, *testsets):
                    publish_media(stage, project)
                for testset in testsets:
                    _forget_replaced(testset)  # The end of the block removes the unused files.
        return delivery.report


def _places(testset: TestSet) -> list[Place]:
    rows = testset.segments.values_list("document", "media")
    return [Place(document, media=media) for document, media in rows]


def uses_in(testset: TestSet) -> QuerySet[MediaUse]:
    """Without those of an upload that is still being written."""
    return MediaUse.objects.filter(segment__testset=testset, file__project=testset.project_id)


def count_missing(testset: TestSet) -> int:
    """The segments that name a file, and have none."""
    named = testset.segments.exclude(media="")
    return named.exclude(pk__in=uses_in(testset).values("segment")).count()


def media_of(
    testset: TestSet, segments: Sequence[Segment] | None = None, at: datetime | None = None
) -> dict[int, list[MediaFile]]:
    """By a segment's id, the files that it shows, or showed `at` an earlier time."""
    uses = uses_in(testset).select_related("file").order_by("file__added", "pk")
    if segments is not None:
        uses = uses.filter(segment__in=segments)
    if at:
        uses = uses.filter(file__added__lte=at)
    shown: dict[int, list[MediaFile]] = {}
    for use in uses:
        earlier = shown.get(use.segment_id, [])
        shown[use.segment_id] = [*(f for f in earlier if f.added == use.file.added), use.file]
    return shown


def _forget_replaced(testset: TestSet) -> None:
    """Drop what later uploads have replaced, unless a campaign was launched while it was shown."""
    uses = list(uses_in(testset).values_list("pk", "segment", "file"))
    launches = testset.campaigns.exclude(launched=None).values_list("launched", flat=True)
    kept = {
        (segment, file.pk)
        for moment in {None, *launches}
        for segment, files in media_of(testset, at=moment).items()
        for file in files
    }
    replaced = [pk for pk, segment, file in uses if (segment, file) not in kept]
    in_steps(replaced, lambda some: MediaUse.objects.filter(pk__in=some).delete())
