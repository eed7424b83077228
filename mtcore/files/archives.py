"""The files in a ZIP archive. They are read in memory, so no name can lead outside a folder."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
DAMAGE = (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, OSError, ValueError)


def unpacked(file: InputFile) -> list[InputFile]:
    """An archive's files, named by their paths in it. Any other file stands for itself."""
    if not file.data.startswith(SIGNATURES):
        return [file]
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            # Workbooks and other office files are archives too.
            if {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
                return [file]
            members = listed(file.name, archive)
            size = sum(info.file_size for info in members)
            limits.check_unpacked_size(file.name, len(file.data), size)
            return [_member(file, archive, info) for info in members]
    except DAMAGE as error:
        raise InputError(f"{file.name} is a damaged ZIP archive.") from error


def is_clutter(path: str) -> bool:
    """What operating systems and version control leave in a folder."""
    parts = PurePosixPath(path).parts
    is_hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
    return is_hidden or not parts or parts[-1].lower() in ("thumbs.db", "desktop.ini")


def listed(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Without folders and clutter. The caller checks the sizes that they state."""
    members = archive.infolist()
    limits.check_count(name, len(members), limits.MOST_FILES, "files")
    for info in members:
        path = PurePosixPath(path_of(info))
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"{name} holds a path that leads outside it: {str(path)[:200]}.")
        # bzip2 and LZMA are unpacked without a bound, whatever size the archive states.
        if info.flag_bits & 1 or info.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            cause = f"{name} has a password, or an unusual compression."
            raise InputError(f"{cause} Pack it again with the default settings.")
    kept = [
        info for info in members if not (path_of(info).endswith("/") or is_clutter(path_of(info)))
    ]
    if not kept:
        raise InputError(f"{name} holds no files.")
    return kept


def path_of(info: zipfile.ZipInfo) -> str:
    return info.filename.replace("\\", "/")


def _member(file: InputFile, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> InputFile:
    name = str(PurePosixPath(path_of(info)))
    limits.check_size(name, info.file_size)
    with archive.open(info) as stream:
        return InputFile(name, stream.read(info.file_size + 1), file.encoding)
