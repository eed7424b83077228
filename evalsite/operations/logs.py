"""Keeps secrets out of the log, which more people read than the database."""

import logging
import re

# Every token, link and reset key holds a run of at least 32 hexadecimal digits.
_TOKEN = re.compile(r"[0-9a-f]{32,}")
_PASSWORD_IN_URL = re.compile(r"(://[^:/@\s]*:)[^@\s]+@")


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = _TOKEN.sub("[secret]", super().format(record))
        return _PASSWORD_IN_URL.sub(r"\1[secret]@", text)
