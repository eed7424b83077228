from django.urls import path

from mtcore.web.glossaries import api, views

PAGES = [
    path("testsets/<int:pk>/glossary/", views.glossary, name="glossary"),
    path("testsets/<int:pk>/glossary/delete/", views.remove, name="delete-glossary"),
]
API = [path("testsets/<int:pk>/glossary/", api.GlossaryView.as_view())]
