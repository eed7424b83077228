from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show
from mtcore.models import Job
from mtcore.web.systems.curves import panel

_LOG_BYTES = 40_000


def jobs(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    listed = project.jobs.exclude(kind="trial").order_by("-pk")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    return show(request, "mtcore/jobs/jobs.html", project, page=page)


def job(request: HttpRequest, pk: int) -> HttpResponse:
    job = fetch(request.user, Job, pk)
    model = job.project.trained_models.filter(job=job, origin="").first()
    run = panel(model) if model else {}
    return show(request, "mtcore/jobs/job.html#job", job, log=_end_of_log(job), **run)


def _end_of_log(job: Job) -> str:
    if not job.log_path.exists():
        return ""
    with job.log_path.open("rb") as log:
        log.seek(max(0, job.log_path.stat().st_size - _LOG_BYTES))
        return log.read().decode(errors="replace")
