from django.urls import path

from campaigns.models import Study
from campaigns.studies.running import resume, stop
from campaigns.web.studies import api, views
from evalsite.accounts.pages import action_view

PAGES = [
    path("projects/<int:pk>/studies/", views.project_studies, name="studies"),
    path("projects/<int:pk>/studies/new/", views.new_study, name="new-study"),
    path("studies/<int:pk>/", views.study, name="study"),
    path("studies/<int:pk>/recipe/", views.edit_study, name="edit-study"),
    path("studies/<int:pk>/report/", views.report, name="study-report"),
    path("studies/<int:pk>/report/<str:name>", views.report_file, name="study-file"),
    path("studies/<int:pk>/stop/", action_view(Study, stop), name="stop-study"),
    path("studies/<int:pk>/resume/", action_view(Study, resume), name="resume-study"),
    path("studies/<int:pk>/delete/", views.delete_study, name="delete-study"),
]
API = [
    path("studies/", api.Studies.as_view()),
    path("studies/<int:pk>/", api.StudyDetail.as_view()),
    path("studies/<int:pk>/stop/", api.Stop.as_view()),
    path("studies/<int:pk>/resume/", api.Resume.as_view()),
    path("studies/<int:pk>/report/", api.Report.as_view()),
    path("studies/<int:pk>/report/<str:name>", api.ReportFile.as_view()),
]
