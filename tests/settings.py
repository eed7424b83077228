"""The product's settings, with a data folder of the test run's own."""

import atexit
import os
import shutil
import tempfile

os.environ["EVALSITE_HOME"] = tempfile.mkdtemp(prefix="evalsite-test-")
os.environ["EVALSITE_BROKER_URL"] = os.environ.get("EVALSITE_TEST_BROKER_URL", "memory://")
# The tests never touch a database that the developer's shell happens to name.
os.environ["DATABASE_URL"] = os.environ.get("EVALSITE_TEST_DATABASE_URL", "")
os.environ["EVALSITE_URL"] = ""
atexit.register(shutil.rmtree, os.environ["EVALSITE_HOME"], ignore_errors=True)

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, because threads must meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    # Waiting for the disk matters only at a power cut, and not when a process is killed.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Spares each test client a scan of the static files.
USE_PROCESS_POOL = False  # Another process would not see the tests' database.
