"""The site's settings with Django's own SQLite backend, for `benchmarks.load --stock-sqlite`."""

from evalsite.settings import *  # noqa: F403
from evalsite.settings import DATABASES

DATABASES["default"]["ENGINE"] = "django.db.backends.sqlite3"
