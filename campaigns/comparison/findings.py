"""What each page and API route shows for a valid form. These run in the pool.

A page's function also gets the name of a `file`, if only one of its tables or charts is wanted.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator

from campaigns.comparison import meta_sections
from campaigns.comparison.figures import comparison_json
from campaigns.comparison.meta_evaluation import judge_metrics
from campaigns.comparison.queries import BrowserForm, ComparisonForm, MetaEvaluationForm
from campaigns.comparison.sections import SECTIONS, conclusion
from evalsite.common.errors import InputError
from mtcore.display.sections import Section, parts_of, render_part

Findings = dict[str, Any]
Finding = Callable[..., Findings]


def comparison(form: ComparisonForm) -> Findings:
    return comparison_json(form.comparison())


def comparison_page(form: ComparisonForm, file: str = "") -> Findings:
    comparison = form.comparison()
    if not (metric := comparison.metric):
        return {}
    wanted = [build for key, build in SECTIONS.items() if not file or file.startswith(f"{key}-")]
    sections = [section for build in wanted if (section := build(comparison, metric))]
    if file:
        return _file(form, sections, file)
    systems = [str(output) for output in comparison.outputs if not output.is_reference]
    return {
        "sections": sections,
        "conclusion": conclusion(comparison, metric),
        "unscored": [name for name in systems if name not in comparison.measured(metric)],
        "has_segment_scores": not metric.pooled,
    }


def meta_evaluation(form: MetaEvaluationForm) -> Findings:
    if not (human := form.human_scores(comparison := form.comparison())):
        raise InputError("There are no ratings of this test set’s systems yet.")
    rows = judge_metrics(comparison, human, form.cleaned_data["human"])
    levels = "system", "system_without_outliers", "segment"
    undefined = any(None in row[level].values() for row in rows for level in levels)
    why = "A figure is null where there are too few systems or segments, or all scores are equal."
    return {"human": human.metric.name, "metrics": rows, "warnings": [why] if undefined else []}


def meta_evaluation_page(form: MetaEvaluationForm, file: str = "") -> Findings:
    if not (human := form.human_scores(comparison := form.comparison())):
        return {}
    metric, imported = comparison.metric, form.cleaned_data["human"]
    sections = meta_sections.scatter(comparison, human, metric) if metric else []
    found: Findings = {"sections": sections, "is_rated": True, "simulated": human.is_simulated}
    if not file.startswith("scatter") and (rows := judge_metrics(comparison, human, imported)):
        first, *others = meta_sections.tables(comparison, human, rows)
        found["sections"] = [first, *sections, *others]
        found["conclusion"] = meta_sections.conclusion(rows)
    return _file(form, found["sections"], file) if file else found


def side_by_side(form: BrowserForm, on_a_page: int = 100) -> Findings:
    browser = form.browser()
    pages = Paginator(browser.indices, on_a_page)
    page, metric = pages.get_page(form.data.get("page")), browser.comparison.metric
    return {
        "selection": [index + 1 for index in browser.indices],
        "page": page.number,
        "pages": pages.num_pages,
        "outputs": [{"id": o.pk, "name": str(o)} for o in browser.comparison.outputs],
        "gap_in": metric.key if metric else None,
        "scores": [{"key": m.key, "name": m.name, "digits": m.digits} for m in browser.metrics],
        "segments": browser.rows(list(page)),
    }


def side_by_side_page(form: BrowserForm, on_a_page: int = 20) -> Findings:
    found = side_by_side(form, on_a_page)
    return found | {
        "page": Paginator(found["selection"], on_a_page).page(found["page"]),
        "ranges": _ranges(found["selection"]),
        "gap": next((s for s in found["scores"] if s["key"] == found["gap_in"]), None),
    }


def ngrams(form: BrowserForm) -> Findings:
    return {"systems": form.browser().ngrams()}


def _file(form: ComparisonForm, sections: list[Section], name: str) -> Findings:
    return {"file": render_part(parts_of(sections), name, dark="dark" in form.data)}


def _ranges(numbers: Sequence[int]) -> str:
    """Like `1,5,9-12`."""
    places = enumerate(sorted(numbers))
    runs = ([n for _, n in run] for _, run in groupby(places, lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
