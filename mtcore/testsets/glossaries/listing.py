"""A page of a stored glossary's terms."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator

from evalsite.common import pool
from mtcore.models import StoredGlossary, TestSet

TERMS_ON_A_PAGE = 100


@dataclass(frozen=True)
class Listing:
    """The names of the fields are the keys of the API's JSON."""

    file_name: str
    size: int
    segments: int  # That have a term.
    matching: int
    page: int
    pages: int
    terms: list[dict[str, Any]]  # Those that occur in most segments are first.


def listing_of(testset: TestSet, search: str = "", page: str | None = None) -> Listing | None:
    size = StoredGlossary.objects.filter(testset=testset).values_list("size", flat=True).first()
    return pool.run(_listing, testset.pk, search, page, size=size) if size else None


def _listing(testset: int, search: str, number: str | None) -> Listing | None:
    if not (row := StoredGlossary.objects.filter(testset=testset).first()):
        return None
    wanted = search.strip().casefold()
    terms = [
        term
        for term in sorted(row.terms, key=lambda term: -term["segments"])
        if wanted in "\n".join([term["source"], *term["targets"], *term["forbidden"]]).casefold()
    ]
    page = Paginator(terms, TERMS_ON_A_PAGE).get_page(number)
    pages = page.paginator.num_pages
    return Listing(
        row.file_name, row.size, row.segments, len(terms), page.number, pages, list(page)
    )
