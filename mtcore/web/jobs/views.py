from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalsite.accounts.access import fetch, project_context
from evalsite.accounts.models import Project
from mtcore.jobs import queue
from mtcore.models import Job
from mtcore.web.systems.curves import panel

_LOG_BYTES = 40_000


def jobs(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    listed = project.jobs.exclude(kind="trial").order_by("-pk")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    context = project_context(request, project) | {"page": page}
    return render(request, "mtcore/jobs/jobs.html", context)


def job(request: HttpRequest, pk: int) -> HttpResponse:
    job = fetch(request.user, Job, pk)
    context = project_context(request, job.project) | {"job": job, "log": _end_of_log(job)}
    if model := job.project.trained_models.filter(job=job, origin="").first():
        context |= panel(model)
    part = "#job" if request.headers.get("HX-Request") else ""
    return render(request, f"mtcore/jobs/job.html{part}", context)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    queue.cancel(job := fetch(request.user, Job, pk, edit=True))
    return redirect(job)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    queue.retry(job := fetch(request.user, Job, pk, edit=True))
    return redirect(job)


def _end_of_log(job: Job) -> str:
    if not job.log_path.exists():
        return ""
    with job.log_path.open("rb") as log:
        log.seek(max(0, job.log_path.stat().st_size - _LOG_BYTES))
        return log.read().decode(errors="replace")
