"""A test set's glossary in the database."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from mtcore.metrics.terms.glossary import Glossary, Term
from mtcore.models import StoredGlossary, TestSet
from mtcore.testsets.staging import encoded


class _Loaded(Glossary):
    def __init__(self, row: StoredGlossary, testset: TestSet) -> None:
        super().__init__(map(_term, row.terms), testset.source_lang, testset.target_lang)
        self.row = row.pk


def glossary_of(testset: TestSet) -> Glossary | None:
    """It reads every term, so call it once for a job, and not in the web process."""
    row = StoredGlossary.objects.filter(testset=testset).first()
    return _Loaded(row, testset) if row else None


def is_current(testset: TestSet, glossary: Glossary | None) -> bool:
    """In a transaction: whether the test set still has it. It then keeps it until the commit."""
    rows = StoredGlossary.objects.filter(testset=testset).select_for_update()
    return isinstance(glossary, _Loaded) and glossary.row in rows.values_list("pk", flat=True)


def glossary_from(rows: list[dict[str, Any]], testset: TestSet) -> Glossary:
    return Glossary(map(_term, rows), testset.source_lang, testset.target_lang)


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
