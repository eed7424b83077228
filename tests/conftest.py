import gc
import os
from pathlib import Path

import pytest
from django.db import connection
from hypothesis.internal.conjecture import providers

from evalsite.accounts.models import User
from evalsite.accounts.projects import create_project
from evalsite.accounts.users import issue_token
from tests.builders import ApiClient

SHARED = Path(os.environ.get("EVALSITE_SHARED", Path(__file__).resolve().parents[2] / "shared"))

pytest_plugins = ["tests.scheduling", "tests.mock_endpoint"]

# Hypothesis draws on the literals of whichever modules are loaded, so even a seeded test's examples
# would depend on the tests before it. No setting turns that off.
pytest.MonkeyPatch().setattr(providers, "_get_local_constants", providers.Constants)


def pytest_configure():
    """A site's large work has the lowest priority, and so gets 1% of a core that a test wants."""
    if hasattr(os, "nice"):
        os.nice(19)


def pytest_collection_finish():
    """The imported libraries stay, so neither a collection nor a fork need walk through them."""
    gc.freeze()


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test ids: archives hold the time, and workers must collect equal ids."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI everything is installed, so a skipped test would be a hidden failure."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("The public data sets are not in ../shared.")
    return SHARED


@pytest.fixture
def researcher(db):
    # Ids seed the order of a rater's texts, and would otherwise depend on the tests before this.
    if connection.vendor == "sqlite":
        connection.cursor().execute("DELETE FROM sqlite_sequence")
    return User.objects.create_user("researcher", password="a long passphrase")


@pytest.fixture
def project(researcher):
    return create_project(researcher, "Project")


@pytest.fixture
def editor(client, researcher):
    """A browser session of the project's editor."""
    client.force_login(researcher)
    return client


@pytest.fixture
def api(researcher):
    return ApiClient(issue_token(researcher))
