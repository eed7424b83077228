"""Pages that span the apps."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse

from campaigns.collecting.progress import filled_seats, with_progress
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show


def project(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, coordinators=True)
    testsets = project.testsets.annotate(output_count=Count("outputs")).order_by("-pk")
    campaigns = with_progress(project.campaigns.select_related("testset")).order_by("-pk")
    filled = filled_seats(project.campaigns.all())
    listed = [(campaign, filled[campaign.pk]) for campaign in campaigns]
    evaluations = project.evaluations.annotate(size=Count("inclusions")).order_by("-pk")
    context = {"evaluations": evaluations, "testsets": testsets, "campaigns": listed}
    return show(request, "project.html", project, **context)
