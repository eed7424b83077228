from django.urls import path

from evalsite.accounts.models import Project
from mtcore.models import TestSet
from mtcore.web.testsets import api, views
from mtcore.web.testsets.upload_views import upload

PAGES = [
    path("projects/<int:pk>/testsets/new/", upload, {"into": Project}, name="new-testset"),
    path("testsets/<int:pk>/", views.testset, name="testset"),
    path("testsets/<int:pk>/outputs/new/", upload, {"into": TestSet}, name="new-outputs"),
    path("testsets/<int:pk>/notes/", views.show_notes, name="show-notes"),
    path("outputs/<int:pk>/delete/", views.delete_output, name="delete-output"),
    path("testsets/<int:pk>/texts.csv", views.download, {"ending": "csv"}, name="texts-csv"),
    path("testsets/<int:pk>/texts.xlsx", views.download, {"ending": "xlsx"}, name="texts-xlsx"),
    path("testsets/<int:pk>/texts.jsonl", views.download, {"ending": "jsonl"}, name="texts-jsonl"),
]
API = [
    path("testsets/<int:pk>/texts.csv", api.TestSetCsv.as_view()),
    path("testsets/<int:pk>/texts.jsonl", api.TestSetJsonLines.as_view()),
    path("testsets/", api.TestSets.as_view()),
    path("testsets/<int:pk>/outputs/", api.Outputs.as_view()),
    path("testsets/<int:pk>/notes/", api.Notes.as_view()),
]
