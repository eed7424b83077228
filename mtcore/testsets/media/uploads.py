"""Uploaded media files, singly or in ZIP archives. They can be large, so none is read whole."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import filetype

from evalsite.common.errors import InputError
from mtcore.files import archives, limits

KNOWN_FORMATS = "PNG, JPEG, GIF, WebP, AVIF, MP4, WebM, MOV, MP3, M4A, AAC, Ogg, WAV or FLAC"
# What browsers show and cannot run, by `filetype`'s name for it, with the type that it is sent as.
_CONTENT_TYPES = {
    "png": "image/png",
    "apng": "image/png",
    "jpg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "avif": "image/avif",
    "mp4": "video/mp4",
    "m4v": "video/mp4",
    "mov": "video/quicktime",
    "webm": "video/webm",
    "mp3": "audio/mpeg",
    "m4a": "audio/mp4",
    "aac": "audio/aac",
    "ogg": "audio/ogg",
    "wav": "audio/wav",
    "flac": "audio/flac",
}
_OTHER_ARCHIVES = ("tar", "gz", "bz2", "xz", "zst", "7z", "rar")
_CHUNK_BYTES = 1 << 14


@dataclass(frozen=True)
class MediaUpload:
    """A file or an archive as it arrived, in a form that another process can be given."""

    name: str
    content: Path | bytes

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        return self.content.open("rb")


@dataclass(frozen=True)
class OfferedFile:
    name: str  # With its folders, if it is in an archive.
    size: int
    open: Callable[[], IO[bytes]]

    def chunks(self) -> Iterator[bytes]:
        try:
            with self.open() as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    yield chunk
        except archives.DAMAGE as error:
            raise InputError(f"{self.name} is damaged. Pack it again.", "media") from error

    def content_type(self) -> str:
        """From its first bytes, whatever its name ends in. Empty if raters cannot be shown it."""
        start = next(self.chunks(), b"")
        if start.startswith(b"OggS") and b"\x80theora" in start:
            return ""  # Browsers play only the sound of an Ogg video.
        return _CONTENT_TYPES.get(filetype.guess_extension(start), "")

    def check_size(self, content_type: str) -> None:
        is_picture = content_type.startswith("image/")
        most = limits.MOST_PICTURE_BYTES if is_picture else limits.MOST_CLIP_BYTES
        if self.size > most:
            limit = f"the limit of {most // limits.MEGABYTE:,} MB"
            raise InputError(f"{self.name} is larger than {limit}.", "media")


@contextmanager
def offered_files(uploads: Sequence[MediaUpload]) -> Iterator[list[OfferedFile]]:
    """They can be read until the block ends. No name is ever used as a path."""
    files: list[OfferedFile] = []
    with ExitStack() as stack:
        for upload in uploads:
            files += _files_in(upload, stack)
            limits.check_count("The upload", len(files), limits.MOST_FILES, "files")
        limits.check_unpacked_media(sum(u.size for u in uploads), sum(f.size for f in files))
        yield files


def _files_in(upload: MediaUpload, stack: ExitStack) -> list[OfferedFile]:
    with upload.open() as stream:
        start = stream.read(_CHUNK_BYTES)
    if filetype.guess_extension(start) in _OTHER_ARCHIVES:
        raise InputError(f"{upload.name} is an archive, but no zip. Pack it as one.", "media")
    if not start.startswith(archives.SIGNATURES):
        is_clutter = archives.is_clutter(upload.name)
        return [] if is_clutter else [OfferedFile(upload.name, upload.size, upload.open)]
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(upload.open())))
    except archives.DAMAGE as error:
        raise InputError(f"{upload.name} is a damaged ZIP archive.", "media") from error
    # `zipfile` reads no further than the size that the archive states.
    return [
        OfferedFile(_name_of(member), member.file_size, partial(archive.open, member))
        for member in archives.listed(upload.name, archive)
    ]


def _name_of(member: zipfile.ZipInfo) -> str:
    name = archives.path_of(member)
    # macOS writes UTF-8 without the flag that says so, and `zipfile` then reads it as cp437.
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return name
