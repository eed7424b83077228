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
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, Error, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from evalsite.common.errors import InputError
from evalsite.operations.tables import create_tables, replace_rows, sqlite_file, tables_of

FORMAT = 1
_MANIFEST, _DATABASE, _FILES = "manifest.json", "database.sqlite3", "files"


def back_up(path: Path) -> None:
    """Write the site as it is at one moment. An older file stays until the new one is whole."""
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise InputError(f"{path} is among the files that are backed up. Choose another place.")
    if path.exists() and not _is_backup(path) and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists and is not a backup. Choose another name.")
    with _failing_as(f"Cannot write {path}"), _scratch(path.parent) as scratch:
        _snapshot(scratch / _DATABASE)
        _pack(scratch / _DATABASE, packed := scratch / "backup.zip")
        packed.replace(path)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A folder with the backup's contents, checked and migrated. The site is not touched."""
    with _scratch(settings.HOME) as scratch:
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
        if site.vendor == "sqlite":
            site.close()
            name = site.settings_dict["NAME"]
            for journal in ("-wal", "-shm"):
                Path(f"{name}{journal}").unlink(missing_ok=True)
            _flush(contents / _DATABASE)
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


def _snapshot(path: Path) -> None:
    site = connections[DEFAULT_DB_ALIAS]
    if site.vendor == "sqlite":
        # Reads in one transaction, which stops no writer, and leaves out deleted rows' bytes.
        with closing(sqlite3.connect(site.settings_dict["NAME"], timeout=60)) as reader:
            reader.execute("VACUUM INTO ?", [str(path)])
        return
    with transaction.atomic(), site.cursor() as cursor, sqlite_file(path, "backup") as backup:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        create_tables(backup, tables := tables_of(site))
        replace_rows(site, backup, tables)


def _pack(database: Path, path: Path) -> None:
    manifest = {"format": FORMAT, "evalsite": version("evalsite"), "time": f"{timezone.now()}"}
    path.touch(mode=0o600)  # It holds the raters' links.
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.write(database, _DATABASE)
        # After the database, so that every file that it names is there.
        for file in sorted(Path(settings.MEDIA_ROOT).rglob("*")):
            with suppress(FileNotFoundError):  # A running job has replaced its checkpoint.
                if file.is_file():
                    archive.write(file, _FILES / file.relative_to(settings.MEDIA_ROOT))
    _flush(path)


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
    (media := Path(settings.MEDIA_ROOT)).mkdir(exist_ok=True)
    with _scratch(media) as old:
        for entry in set(media.iterdir()) - {old}:
            entry.rename(old / entry.name)
        for entry in list(files.glob("*")):
            shutil.move(entry, media / entry.name)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """Beside the result, so that it has the same room and can be renamed into place."""
    with TemporaryDirectory(prefix=".evalsite-", dir=parent) as folder:
        yield Path(folder)


@contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, Error, sqlite3.Error, BadZipFile, zlib.error, json.JSONDecodeError) as error:
        raise InputError(f"{what}: {getattr(error, 'strerror', None) or error}") from error
