"""Pages that span the apps."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from campaigns.collecting.progress import with_progress
from evalsite.accounts.access import fetch, project_context
from evalsite.accounts.models import Project


def project(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    context = {
        "testsets": project.testsets.annotate(output_count=Count("outputs")).order_by("-pk"),
        "campaigns": with_progress(project.campaigns.select_related("testset")).order_by("-pk"),
    }
    return render(request, "project.html", project_context(request, project) | context)
