"""Runs the tests that use the database against a throwaway PostgreSQL and Redis.

python -m tests.on_postgres [pytest's options]
"""

import os
import subprocess
import sys


def pytest_collection_modifyitems(items):
    """The other tests would do just what they do with SQLite."""
    items[:] = [
        item for item in items if _uses_database(item) and not item.get_closest_marker("sqlite")
    ]


def _uses_database(item):
    fixtures = {"db", "transactional_db"} & set(item.fixturenames)
    return fixtures or item.get_closest_marker("django_db")


def main():
    from tests.servers import Postgres, Redis

    # Autovacuum would see none of a test's uncommitted rows, and have queries planned for none.
    with Postgres("fsync=off", "autovacuum=off") as postgres, Redis() as redis:
        servers = {
            "EVALSITE_TEST_DATABASE_URL": postgres.new_database(),
            "EVALSITE_TEST_BROKER_URL": redis.url,
        }
        command = [sys.executable, "-m", "pytest", "-p", "tests.on_postgres", *sys.argv[1:]]
        return subprocess.run(command, env=os.environ | servers).returncode


if __name__ == "__main__":
    sys.exit(main())
