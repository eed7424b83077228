from django.urls import path

from campaigns.web.imports import api, views

PAGES = [path("projects/<int:pk>/import/", views.new_import, name="import-ratings")]
API = [path("imports/", api.Imports.as_view())]
