"""A test set's glossary in the database."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from mtcore.metrics.terms.glossary import Glossary, Term
from mtcore.models import StoredGlossary, TestSet
from mtcore.testsets.staging import encoded


def glossary_of(testset: TestSet) -> Glossary | None:
    """It reads every term, so call it once for a job, and not in the web process."""
    rows = StoredGlossary.objects.filter(testset=testset).values_list("terms", flat=True).first()
    return Glossary(map(_term, rows), testset.source_lang, testset.target_lang) if rows else None


def has_glossary(testset: TestSet) -> bool:
    return StoredGlossary.objects.filter(testset=testset).exists()


def as_row(testset: TestSet, glossary: Glossary, file_name: str) -> StoredGlossary:
    """Unsaved. Call it outside a transaction, as it looks for the terms in every segment."""
    counts: Counter[str] = Counter()
    segments = 0
    for source in list(testset.segments.values_list("source", flat=True)):
        found = glossary.terms_in(source)
        counts.update(term.source for term in found)
        segments += bool(found)
    rows = [asdict(term) | {"segments": counts[term.source]} for term in glossary.terms]
    return StoredGlossary(
        testset=testset,
        file_name=file_name[-255:],
        size=len(rows),
        terms=encoded(rows),
        segments=segments,
    )


def _term(row: dict[str, Any]) -> Term:
    return Term(row["source"], tuple(row["targets"]), tuple(row["forbidden"]), row["note"])
