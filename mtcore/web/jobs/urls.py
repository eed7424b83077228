from django.urls import path

from evalsite.accounts.pages import action_view
from mtcore.jobs import queue
from mtcore.models import Job
from mtcore.web.jobs import api, views

PAGES = [
    path("projects/<int:pk>/jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/", views.job, name="job"),
    path("jobs/<int:pk>/cancel/", action_view(Job, queue.cancel), name="cancel-job"),
    path("jobs/<int:pk>/retry/", action_view(Job, queue.retry), name="retry-job"),
]
API = [
    path("jobs/<int:pk>/", api.JobDetail.as_view()),
    path("jobs/<int:pk>/cancel/", api.Cancel.as_view()),
    path("jobs/<int:pk>/retry/", api.Retry.as_view()),
]
