"""A released Evalsite, installed from git, and a site that it has filled."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running_site import RunningSite
from tests.upgrade.reading import read_exports, read_site

ROOT = Path(__file__).resolve().parents[2]
# Models this small gain nothing from threads, which only fight over the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def site_running(code, home, database_url=""):
    """A site without workers, so that the waiting jobs wait until a test starts some."""
    home.mkdir(exist_ok=True)
    env = {"PYTHONPATH": str(code), "DATABASE_URL": database_url} | ONE_THREAD
    return RunningSite(home, "--no-workers", env=env)


def imported_from(site):
    """The folders from which the site's processes import the three packages."""
    files = site.query("[__import__(n).__file__ for n in ('evalsite', 'mtcore', 'campaigns')]")
    return {Path(file).parents[1] for file in files}


class Release:
    """A site on SQLite: `notes` on what it holds, its `answers`, its `data` and a `backup`."""

    def __init__(self, commit, folder):
        self.commit, self.folder = commit, folder
        self.tree, self.packages = folder / "tree", folder / "packages"
        self.backup = folder / "sqlite.zip"
        self._install()
        site = site_running(self.packages, folder / "site")
        assert imported_from(site) == {self.packages}
        self.notes = self._fill(site)
        with site:
            self.answers = read_site(site, self.notes)
        self.exports, self.database_url = self.answers["exports"], ""
        site.run("backup", self.backup)
        # Moved away, so that no copy of the site can lean on a file at its first place.
        self.data = (site.home / "data").rename(folder / "data")

    def _install(self):
        find = ["git", "cat-file", "-e", f"{self.commit}^{{commit}}"]
        if not shutil.which("git") or subprocess.run(find, cwd=ROOT).returncode:
            pytest.skip(f"The git history does not hold the release {self.commit}.")
        run(
            "git", "archive", "--output", archive := self.folder / "tree.zip", self.commit, cwd=ROOT
        )
        shutil.unpack_archive(archive, self.tree)
        alone = ["--no-deps", "--no-build-isolation", "--no-index"]
        run(sys.executable, "-m", "pip", "install", *alone, "--target", self.packages, self.tree)

    def _fill(self, site):
        # The release comes first on the path, so the checkout lends only its `tests`.
        env = site.env | {
            "PYTHONPATH": os.pathsep.join([str(self.packages), str(ROOT)]),
            "DJANGO_SETTINGS_MODULE": "evalsite.settings",
        }
        filler = f"tests.upgrade.fill_{self.commit}"
        run(sys.executable, "-m", filler, self.tree, self.folder, env=env, cwd=site.home)
        notes = json.loads((self.folder / "notes.json").read_text())
        assert {Path(file).parents[1] for file in notes["code"]} == {self.packages}
        return notes


class OnPostgres:
    """The release's site, moved to PostgreSQL by the release itself, with a backup from there."""

    def __init__(self, release, home, database_url, with_exports):
        self.database_url, self.data = database_url, home / "data"
        self.backup = home / "postgres.zip"
        site = site_running(release.packages, home, database_url)
        site.run("restore", release.backup)
        if with_exports:
            with site:
                # PostgreSQL reorders the keys of stored JSON, which shows in the column `spans`.
                self.exports = read_exports(site, release.notes)
        site.run("backup", self.backup)
