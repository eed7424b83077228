"""What each page and API route shows for a valid form. These run in the pool.

A page's function also gets the name of a `file`, if only one of its tables or charts is wanted.
"""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator

from campaigns.comparison import meta_sections
from campaigns.comparison.figures import compare
from campaigns.comparison.meta_evaluation import judge_metrics
from campaigns.comparison.meta_spans import judge_spans, spans_section
from campaigns.comparison.queries import BrowserForm, ComparisonForm, MetaEvaluationForm
from campaigns.comparison.sections import SECTIONS
from campaigns.planning.selections import write_numbers
from campaigns.results.figures import plain
from evalsite.common.errors import InputError
from mtcore.display.sections import Section, parts_of, render_part

Json = dict[str, Any]  # A route's reply.
Context = dict[str, Any]  # What a page's template gets.
Finding = Callable[..., Json | Context]


def comparison(form: ComparisonForm) -> Json:
    return plain(compare(form.comparison()))


def comparison_page(form: ComparisonForm, file: str = "") -> Context:
    comparison = form.comparison()
    if not (metric := comparison.metric):
        return {}
    wanted = [build for key, build in SECTIONS.items() if not file or file.startswith(f"{key}-")]
    sections = [section for build in wanted if (section := build(comparison, metric))]
    if file:
        return _file(form, sections, file)
    return {
        "sections": sections,
        "conclusion": comparison.conclusion,
        "unscored": [s for s in comparison.systems if s not in comparison.measured(metric)],
        "is_by_judge": metric.sends_texts,
        "has_segment_scores": not metric.pooled,
    }


def meta_evaluation(form: MetaEvaluationForm) -> Json:
    comparison = form.comparison()
    if not (human := form.human_scores(comparison)):
        raise InputError("There are no ratings of this test set’s systems yet.")
    rows = judge_metrics(comparison, human)
    levels = [level for r in rows for level in (r.system, r.system_without_outliers, r.segment)]
    why = "A figure is null where there are too few systems or segments, or all scores are equal."
    warnings = [why] if any(None in level.values() for level in levels) else []
    spans = judge_spans(comparison)
    return {
        "human": human.metric.name,
        "metrics": plain(rows),
        "judge_spans": plain(spans),
        "warnings": warnings + (spans.warnings if spans else []),
    }


def meta_evaluation_page(form: MetaEvaluationForm, file: str = "") -> Context:
    comparison = form.comparison()
    if not (human := form.human_scores(comparison)):
        return {}
    context: Context = {"is_rated": True, "simulated": human.is_simulated}
    metric = comparison.metric
    sections = meta_sections.scatter(comparison, human, metric) if metric else []
    if not file.startswith("scatter") and (rows := judge_metrics(comparison, human)):
        first, *others = meta_sections.tables(comparison, human, rows)
        sections = [first, *sections, *others]
        context["conclusion"] = meta_sections.conclusion(rows)
    if (not file or file.startswith("judge-spans")) and (spans := judge_spans(comparison)):
        sections.insert(1, spans_section(spans))
        context["span_warnings"] = spans.warnings
    return _file(form, sections, file) if file else context | {"sections": sections}


def side_by_side(form: BrowserForm, on_a_page: int = 100) -> Json:
    browser = form.browser()
    page = Paginator(browser.indices, on_a_page).get_page(form.data.get("page"))
    metric = browser.comparison.metric
    return {
        "selection": [index + 1 for index in browser.indices],
        "page": page.number,
        "pages": page.paginator.num_pages,
        "outputs": [{"id": o.pk, "name": str(o)} for o in browser.comparison.outputs],
        "gap_in": metric.key if metric else None,
        "scores": [{"key": m.key, "name": m.name, "digits": m.digits} for m in browser.metrics],
        "segments": plain(browser.rows(list(page))),
    }


def side_by_side_page(form: BrowserForm, on_a_page: int = 20) -> Context:
    found = side_by_side(form, on_a_page)
    selection = found.pop("selection")  # The web process need not load so long a list.
    return found | {
        "page": Paginator(range(len(selection)), on_a_page).page(found["page"]),
        "ranges": write_numbers(sorted(selection)).replace(" ", ""),
        "gap": next((s for s in found["scores"] if s["key"] == found["gap_in"]), None),
    }


def ngrams(form: BrowserForm) -> Json:
    return {"systems": plain(form.browser().ngrams())}


def _file(form: ComparisonForm, sections: list[Section], name: str) -> Context:
    return {"file": render_part(parts_of(sections), name, dark="dark" in form.data)}
