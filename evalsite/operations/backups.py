"""A backup is a ZIP file: a manifest, the database as SQLite whatever the site runs on, and files.

The database records its own migrations, so a later release brings it up to date like any other.
"""

import json
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, Error, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from evalsite.common.errors import InputError
from evalsite.common.scratch import HALF_RESTORED, is_scratch, scratch_folder
from evalsite.operations.tables import create_tables, replace_rows, sqlite_file, tables_of

FORMAT = 1
_MANIFEST, _DATABASE, _FILES = "manifest.json", "database.sqlite3", "files"


def back_up(path: Path) -> None:
    """Write the site as it is at one moment. An older file stays until the new one is whole."""
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise InputError(f"{path} is among the files that are backed up. Choose another place.")
    if path.exists() and not _is_backup(path) and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists and is not a backup. Choose another name.")
    with _failing_as(f"Cannot write {path}"):
        path.parent.stat()
        _remove_old_leftovers(path.parent)
        # The copy of the database needs a name, so it stays in the data folder if it can.
        has_room = shutil.disk_usage(settings.HOME).free > 2 * _database_bytes()
        with scratch_folder(settings.HOME if has_room else path.parent) as scratch:
            _snapshot(scratch / _DATABASE)
            with _whole_file(path) as file:
                _pack(scratch / _DATABASE, file)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A folder with the backup's contents, checked and migrated. The site is not touched."""
    with scratch_folder() as scratch:
        with _failing_as(f"Cannot read {path}"):
            path.stat()
            if not _is_backup(path):
                raise InputError(f"{path} is not an Evalsite backup, or it is cut short.")
            with ZipFile(path) as archive:
                if json.loads(archive.read(_MANIFEST)).get("format") != FORMAT:
                    raise _too_new(path)
                _check_room(archive, path)
                archive.extractall(scratch)
            _bring_up_to_date(scratch / _DATABASE, path)
        yield scratch


def install(contents: Path) -> None:
    """Replace the site's database and files by those of an unpacked backup."""
    site = connections[DEFAULT_DB_ALIAS]
    with _failing_as("Cannot restore"):
        (settings.HOME / HALF_RESTORED).touch()
        if site.vendor == "sqlite":
            site.close()
            name = site.settings_dict["NAME"]
            for journal in ("-wal", "-shm"):
                Path(f"{name}{journal}").unlink(missing_ok=True)
            with (contents / _DATABASE).open("r+b") as file:
                os.fsync(file.fileno())
            shutil.move(contents / _DATABASE, name)
        else:
            call_command("migrate", verbosity=0, skip_checks=True)
            with sqlite_file(contents / _DATABASE, "backup") as backup:
                replace_rows(backup, site, tables_of(site))
            with site.cursor() as cursor:
                cursor.execute("ANALYZE")  # Or the first raters get plans made for empty tables.
        ContentType.objects.clear_cache()
        _replace_files(contents / _FILES)
        shutil.rmtree(settings.HOME / "cache", ignore_errors=True)  # Ids now mean other rows.
        (settings.HOME / HALF_RESTORED).unlink()


def _snapshot(path: Path) -> None:
    site = connections[DEFAULT_DB_ALIAS]
    if site.vendor == "sqlite":
        # Reads in one transaction, which stops no writer, and leaves out deleted rows' bytes.
        with closing(sqlite3.connect(site.settings_dict["NAME"], timeout=60)) as reader:
            reader.execute("VACUUM INTO ?", [str(path)])
        return
    with transaction.atomic(), site.cursor() as cursor, sqlite_file(path, "backup") as backup:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        tables = tables_of(site)
        create_tables(backup, tables)
        replace_rows(site, backup, tables)


def _database_bytes() -> int:
    site = connections[DEFAULT_DB_ALIAS]
    if site.vendor == "sqlite":
        return Path(site.settings_dict["NAME"]).stat().st_size
    with site.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return cursor.fetchone()[0]


@contextmanager
def _whole_file(path: Path) -> Iterator[BinaryIO]:
    """A private file that replaces `path` after the block. On Linux it has no name until then."""
    try:
        nameless = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o600)
    except (AttributeError, OSError):
        with scratch_folder(path.parent) as folder:
            (folder / path.name).touch(mode=0o600)
            with (folder / path.name).open("wb") as file:
                yield file
            (folder / path.name).replace(path)
        return
    with os.fdopen(nameless, "wb") as file:
        yield file
        with scratch_folder(path.parent) as folder:  # A link cannot replace an older backup.
            # Python follows the link in /proc only if it is given some `src_dir_fd`.
            os.link(f"/proc/self/fd/{nameless}", folder / path.name, src_dir_fd=nameless)
            (folder / path.name).replace(path)


def _pack(database: Path, target: BinaryIO) -> None:
    manifest = {"format": FORMAT, "evalsite": version("evalsite"), "time": f"{timezone.now()}"}
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.write(database, _DATABASE)
        # After the database, so that every file that it names is there.
        for file in sorted(Path(settings.MEDIA_ROOT).rglob("*")):
            with suppress(FileNotFoundError):  # A running job has replaced its checkpoint.
                name = file.relative_to(settings.MEDIA_ROOT)
                if file.is_file() and not is_scratch(name):
                    archive.write(file, _FILES / name)
    target.flush()
    os.fsync(target.fileno())


def _remove_old_leftovers(parent: Path) -> None:
    """The folders that version 1 left when it was killed. They are known by what they hold."""
    for database in parent.glob(f".evalsite-????????/{_DATABASE}"):
        shutil.rmtree(database.parent, ignore_errors=True)


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return {_MANIFEST, _DATABASE} <= set(archive.namelist())


def _check_room(archive: ZipFile, path: Path) -> None:
    needed = sum(member.file_size for member in archive.infolist())
    if needed > shutil.disk_usage(settings.HOME).free:
        raise InputError(f"{path} needs {needed / 1e6:,.0f} MB, more than {settings.HOME} has.")


def _bring_up_to_date(database: Path, path: Path) -> None:
    # As the default database, because that is where a migration's own queries go.
    with sqlite_file(database, DEFAULT_DB_ALIAS) as backup:
        loader = MigrationLoader(backup)
        squashed = {key for each in loader.disk_migrations.values() for key in each.replaces}
        if set(loader.applied_migrations) - set(loader.disk_migrations) - squashed:
            raise _too_new(path)
        call_command("migrate", verbosity=0, skip_checks=True)


def _too_new(path: Path) -> InputError:
    return InputError(f"{path} was made by a later release. Upgrade Evalsite to restore it.")


def _replace_files(files: Path) -> None:
    # The folder itself stays, since it may be a link or a disk of its own.
    media = Path(settings.MEDIA_ROOT)
    media.mkdir(exist_ok=True)
    with scratch_folder(media) as old:
        for entry in set(media.iterdir()) - set(media.glob(f"{old.name}*")):
            entry.rename(old / entry.name)
        for entry in list(files.glob("*")):
            shutil.move(entry, media / entry.name)


@contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, Error, sqlite3.Error, BadZipFile, zlib.error, json.JSONDecodeError) as error:
        raise InputError(f"{what}: {getattr(error, 'strerror', None) or error}") from error
