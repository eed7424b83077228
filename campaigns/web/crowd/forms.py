from collections.abc import Mapping
from typing import Any

from django import forms

# Ours, Prolific's and Mechanical Turk's.
_ID_PARAMETERS = ("worker", "worker_id", "workerid", "prolific_pid")
# No braces or blanks, so a placeholder that the platform failed to fill in is nobody's id.
_ID = r"^\w[\w.@+:=-]*\Z"


class WorkerForm(forms.Form):
    worker = forms.RegexField(_ID, max_length=120, strip=True)


class LimitForm(forms.Form):
    limit = forms.IntegerField()


def worker_id_in(query: Mapping[str, Any]) -> str:
    given = {name.lower(): query[name] for name in query}
    return next((given[name] for name in _ID_PARAMETERS if given.get(name)), "")
