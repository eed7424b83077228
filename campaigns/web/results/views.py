"""The results page, its tables and charts as files, and the report."""

import math
import time
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from campaigns.models import Campaign
from campaigns.results import cache
from campaigns.results.cache import ResultsQuery, for_page, part_file, report_of, sections_of
from campaigns.results.figures import Results
from campaigns.results.sections.splits import SPLITS
from campaigns.web.frame import campaign_context
from evalsite.accounts.access import fetch
from evalsite.common.errors import InputError
from mtcore.web.downloads import file_response


def results(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk)
    question, since = ResultsQuery(campaign, request.GET.get("only", "")), asked_at(request)
    context = campaign_context(request, campaign) | {
        "since": f"{since:.3f}",
        "only": question.split,
    }
    try:
        found = for_page(question, since, draw=True)
    except InputError as error:
        return render(request, "campaigns/results/results.html", context | {"problem": str(error)})
    if found is None:
        if is_poll(request):
            return HttpResponse(status=204)
        context["is_computing"] = True
        earlier = cache.latest(question)
        found = earlier.results if earlier and earlier.drawings else None
    if found:
        context |= _shown(request, found, question)
    return render(request, "campaigns/results/results.html", context)


def asked_at(request: HttpRequest) -> float:
    """A page that waits for results says since when. New ratings would else keep it waiting."""
    try:
        since = float(request.GET["since"])
    except (KeyError, ValueError):
        return time.time()
    return since if math.isfinite(since) else time.time()


def is_poll(request: HttpRequest) -> bool:
    return "since" in request.GET and "HX-Request" in request.headers


def _shown(request: HttpRequest, found: Results, question: ResultsQuery) -> dict[str, Any]:
    a, b = request.GET.get("a", ""), request.GET.get("b", "")
    sections = sections_of(found, a, b)
    bins = next((section.parts[0] for section in sections if section.key == "bins"), None)
    pair = [row[0] for row in getattr(bins, "rows", [])[:2]]
    query = {"shown": 1, "only": question.split, "a": a, "b": b}
    return {
        "results": found,
        "sections": sections,
        "splits": [
            (SPLITS[key], [(f"{key}={group.group}", group.group) for group in groups])
            for key, groups in (found.figures.splits or {}).items()
        ],
        "bins_pair": list(zip("ab", pair, strict=False)),
        "no_bins": bool(a and b) and [a, b] != pair,
        "files": request.path,
        "query": urlencode({name: value for name, value in query.items() if value}),
    }


def file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    return results_file(fetch(request.user, Campaign, pk), name, request.GET)


def results_file(campaign: Campaign, name: str, query: QueryDict) -> HttpResponse:
    question = ResultsQuery(campaign, query.get("only", ""))
    if name == "report.html":
        saved_as = f"{slugify(campaign.name) or 'campaign'}-report.html"
        headers = {"Content-Disposition": content_disposition_header(True, saved_as)}
        return HttpResponse(report_of(question), headers=headers)
    pair = query.get("a", ""), query.get("b", "")
    content = part_file(question, name, pair=pair, dark="dark" in query, as_shown="shown" in query)
    return file_response(content, name)
