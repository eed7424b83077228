"""What each page and API route shows. These run in the pool, and return plain data.

Each takes a test set's id and a page's query, which the view has already checked.
"""

from typing import Any, TypeVar

from django.core.paginator import Paginator
from django.http import QueryDict

from campaigns.comparison import trust_sections
from campaigns.comparison.conclusion import conclusion
from campaigns.comparison.figures import comparison_json
from campaigns.comparison.queries import (
    BrowserForm,
    ComparisonForm,
    QualityForm,
    StyleForm,
    TrustForm,
)
from campaigns.comparison.sections import SECTIONS
from campaigns.comparison.trust import judge_metrics
from evalsite.common.errors import InputError
from mtcore.display.sections import parts_of, render_part
from mtcore.models import TestSet

F = TypeVar("F", bound=ComparisonForm)
Findings = dict[str, Any]


def _form(kind: type[F], testset: int, query: str) -> F:
    found = TestSet.objects.filter(pk=testset).first()
    if not (found and (form := kind(found, QueryDict(query))).is_valid()):
        raise InputError("The test set has just changed. Ask again.")
    return form


def compare(testset: int, query: str, style: bool, file: str = "") -> Findings:
    """For a `file`, only the section that holds it."""
    comparison = _form(StyleForm if style else QualityForm, testset, query).comparison()
    if not (metric := comparison.metric):
        return {}
    wanted = [build for key, build in SECTIONS.items() if not file or file.startswith(f"{key}-")]
    sections = [section for build in wanted if (section := build(comparison, metric))]
    if file:
        return _file({"sections": sections}, query, file)
    systems = [str(output) for output in comparison.outputs if not output.is_reference]
    return {
        "sections": sections,
        "conclusion": conclusion(comparison, metric),
        "unscored": [name for name in systems if name not in comparison.measured(metric)],
        "has_segment_scores": not metric.pooled,
    }


def trust(testset: int, query: str, file: str = "") -> Findings:
    form = _form(TrustForm, testset, query)
    if not (people := form.people(comparison := form.comparison())):
        return {}
    metric, human = comparison.metric, form.cleaned_data["human"]
    sections = trust_sections.scatter(comparison, people, metric) if metric else []
    found: Findings = {"sections": sections, "is_rated": True, "simulated": people.is_simulated}
    if not file.startswith("scatter") and (rows := judge_metrics(comparison, people, human)):
        first, *others = trust_sections.tables(comparison, people, rows)
        found["sections"] = [first, *sections, *others]
        found["conclusion"] = trust_sections.conclusion(rows)
    return _file(found, query, file) if file else found


def _file(found: Findings, query: str, name: str) -> Findings:
    return {"file": render_part(parts_of(found["sections"]), name, dark="dark" in QueryDict(query))}


def side_by_side(testset: int, query: str, on_a_page: int) -> Findings:
    browser = _form(BrowserForm, testset, query).browser()
    pages = Paginator(browser.indices, on_a_page)
    page, metric = pages.get_page(QueryDict(query).get("page")), browser.comparison.metric
    return {
        "selection": [index + 1 for index in browser.indices],
        "page": page.number,
        "pages": pages.num_pages,
        "outputs": [{"id": o.pk, "name": str(o)} for o in browser.comparison.outputs],
        "gap_in": metric.key if metric else None,
        "scores": [{"key": m.key, "name": m.name, "digits": m.digits} for m in browser.metrics],
        "segments": browser.rows(list(page)),
    }


def ngrams(testset: int, query: str) -> Findings:
    return {"systems": _form(BrowserForm, testset, query).browser().ngrams()}


def comparison(testset: int, query: str) -> Findings:
    return comparison_json(_form(ComparisonForm, testset, query).comparison())


def meta_evaluation(testset: int, query: str) -> Findings:
    form = _form(TrustForm, testset, query)
    if not (people := form.people(chosen := form.comparison())):
        raise InputError("There are no ratings of this test set’s systems yet.")
    rows = judge_metrics(chosen, people, form.cleaned_data["human"])
    levels = "system", "system_without_outliers", "segment"
    undefined = any(None in row[level].values() for row in rows for level in levels)
    why = "A figure is null where there are too few systems or segments, or all scores are equal."
    return {"human": people.name, "metrics": rows, "warnings": [why] if undefined else []}
