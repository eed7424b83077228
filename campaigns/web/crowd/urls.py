from django.urls import path

from campaigns.web.crowd import api, views

PAGES = [
    path("c/<slug:token>/", views.door, name="crowd-door"),
    path("campaigns/<int:pk>/crowd/", views.manage, name="manage-crowd"),
    path("campaigns/<int:pk>/workers.csv", views.codes, name="crowd-codes"),
]
API = [
    path("rate/code/", api.Code.as_view()),
]
