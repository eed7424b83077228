from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from evalsite.accounts.access import fetch
from evalsite.accounts.pages import action_view, acts_on, show
from evalsite.common.forms import errors_as_messages
from mtcore.models import Output, TestSet
from mtcore.scoring.scores import current_scoring, score_remarks, score_table
from mtcore.systems.corpora.overlaps import overlap_warnings
from mtcore.systems.translating import coming_jobs
from mtcore.testsets import saving
from mtcore.testsets.downloads import testset_table
from mtcore.testsets.media.storing import count_missing, media_of


def testset(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk)
    coming = coming_jobs(testset)  # First, since each of them leaves a scoring job behind.
    job = current_scoring(testset)
    outputs = list(testset.listed_outputs())
    table = score_table(outputs)
    segments = testset.segments.order_by()
    page = Paginator(testset.segments.all(), 10).get_page(request.GET.get("page"))
    media = media_of(testset, list(page))
    context: dict[str, Any] = {
        "columns": table.columns,
        "rows": [(o, list(zip(table.columns, table.rows[str(o)], strict=True))) for o in outputs],
        "has_reference": any(output.is_reference for output in outputs),
        "remarks": score_remarks(testset),
        "job": job,
        "coming": coming,
        "overlaps": overlap_warnings(testset.project.corpora.all(), [testset]),
        "documents": segments.exclude(document="").values("document").distinct().count(),
        "origins": segments.exclude(origlang="").values_list("origlang").annotate(Count("pk")),
        "page": page,
        "segments": [(segment, media.get(segment.pk, [])) for segment in page],
        "has_notes": segments.exclude(note="").exists(),
        "names_media": segments.exclude(media="").exists(),
        "missing_media": count_missing(testset),
    }
    return show(request, "mtcore/testsets/testset.html#scores", testset, **context)


delete_output = action_view(Output, saving.delete_output, lambda output: redirect(output.testset))


@acts_on(TestSet)
def show_notes(request: HttpRequest, testset: TestSet) -> None:
    saving.show_notes(testset, request.POST.get("shown") == "yes")


def download(request: HttpRequest, pk: int, ending: str) -> HttpResponseBase:
    testset = fetch(request.user, TestSet, pk)
    with errors_as_messages(request):
        return testset_table(testset, ending)
    return redirect(testset)
