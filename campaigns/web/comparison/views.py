"""A test set's pages Compare, Style, Side by side, and Meta-evaluation."""

from django.http import HttpRequest, HttpResponse

from campaigns.comparison import findings, queries
from campaigns.comparison.cache import find, form_for
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.errors import InputError
from evalsite.common.pool import Busy
from mtcore.models import TestSet
from mtcore.scoring.scores import current_scoring
from mtcore.web.downloads import file_response

# A page's form, what it shows, and its template.
_PAGES: dict[str, tuple[type[queries.ComparisonForm], findings.Finding, str]] = {
    "compare": (queries.QualityForm, findings.comparison_page, "compare"),
    "style": (queries.StyleForm, findings.comparison_page, "compare"),
    "meta": (queries.MetaEvaluationForm, findings.meta_evaluation_page, "meta_evaluation"),
    "side-by-side": (queries.BrowserForm, findings.side_by_side_page, "side_by_side"),
    "ngrams": (queries.BrowserForm, findings.ngrams, "ngrams"),
}


def compare(request: HttpRequest, pk: int, page: str, name: str = "") -> HttpResponse:
    """With a `name`, one of the page's tables or charts as a file."""
    testset = fetch(request.user, TestSet, pk)
    kind, finding, template = _PAGES[page]
    template = f"campaigns/comparison/{template}.html"
    context: findings.Context = {"job": current_scoring(testset), "files": request.path}
    try:
        form = form_for(kind, testset, request.GET)
        # The page's downloads keep its ratings, even if another campaign becomes the default.
        query = request.GET.copy()
        query["campaign"] = query.get("campaign") or next(iter(form.campaigns), "")
        context |= {"form": form, "query": query.urlencode()}
        if form.is_valid() and form.cleaned_data["outputs"]:
            context |= find(finding, form, name) if name else find(finding, form)
    except Busy:
        response = show(request, template, testset, 503, is_busy=True, **context)
        response["Retry-After"] = response["Refresh"] = "5"
        return response
    except InputError as error:
        return show(request, template, testset, 422, problem=str(error), **context)
    if name:
        return file_response(context.get("file"), name)
    return show(request, template, testset, **context)
