"""Kills the whole site ten times while simulated raters work, on SQLite and on PostgreSQL.

python -m benchmarks.crashes
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.evalsite.operations.crashes import kill_under_load
from tests.running_site import RunningSite
from tests.servers import Postgres, Redis

KILLS = 10


def is_sound(name: str, env: dict[str, str], database: Postgres | None = None) -> bool:
    with TemporaryDirectory() as home, RunningSite(Path(home), "--processes=2", env=env) as site:
        outcome = kill_under_load(site, KILLS, raters=32, ratings_between=300, database=database)
    print(f"{name}, {KILLS} kills: {outcome}")
    return not (outcome.lost or outcome.surplus or outcome.miscounted)


def main() -> None:
    on_sqlite = is_sound("SQLite", {})
    with Postgres() as postgres, Redis() as redis:
        env = {"DATABASE_URL": postgres.new_database(), "EVALSITE_BROKER_URL": redis.url}
        on_postgres = is_sound("PostgreSQL", env, postgres)
    sys.exit(not (on_sqlite and on_postgres))


if __name__ == "__main__":
    main()
