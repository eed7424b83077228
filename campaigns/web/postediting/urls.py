from django.urls import path

from campaigns.web.postediting import api, views

PAGES = [
    path("campaigns/<int:pk>/memory/", views.change_memory, name="memory"),
    path("campaigns/<int:pk>/reference/", views.new_reference, name="new-reference"),
]
API = [
    path("campaigns/<int:pk>/memory/", api.TranslationMemory.as_view()),
    path("campaigns/<int:pk>/reference/", api.PostEditsAsReference.as_view()),
]
