"""The field for media files, which several forms have."""

from collections.abc import Sequence
from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from evalsite.common.forms import MultipleFileField
from mtcore.testsets.media.uploads import MediaUpload


def media_field(*, required: bool) -> MultipleFileField:
    return MultipleFileField(
        label="Pictures, audio and video",
        required=required,
        allow_empty_file=True,  # It is refused by name later, if a segment asks for it.
        help_text="A zip, or the files that a column headed media names.",
    )


def media_uploads(files: Sequence[UploadedFile]) -> list[MediaUpload]:
    """A large one stays where Django spooled it, which lasts as long as the request."""
    return [
        MediaUpload(file.name or "upload", Path(file.temporary_file_path()))
        if isinstance(file, TemporaryUploadedFile)
        else MediaUpload(file.name or "upload", file.read())
        for file in files
    ]
