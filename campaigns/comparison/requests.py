"""Asks the analyst for a comparison's figures, so that computing them holds up no rater."""

from typing import Any

from evalsite.common import pool
from mtcore.models import TestSet

_FINDINGS = "campaigns.comparison.findings"  # Named, not imported: it brings pandas and SciPy.
_PATIENCE = 120


def find(what: str, testset: TestSet, query: str, *arguments: Any) -> dict[str, Any]:
    """Raises `analyst.Busy` if it cannot wait."""
    return pool.ask(f"{_FINDINGS}.{what}", testset.pk, query, *arguments, patience=_PATIENCE)
