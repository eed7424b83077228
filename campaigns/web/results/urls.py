from django.urls import path

from campaigns.web.results import api, views

PAGES = [
    path("campaigns/<int:pk>/results/", views.results, name="results"),
    path("campaigns/<int:pk>/results/<str:name>", views.results_file, name="results-file"),
]
API = [
    path("campaigns/<int:pk>/results/", api.ResultsView.as_view()),
    path("campaigns/<int:pk>/results/<str:name>", api.ResultsFileView.as_view()),
]
