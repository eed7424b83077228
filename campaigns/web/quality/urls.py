from django.urls import path

from campaigns.web.quality import api, views

PAGES = [
    path("campaigns/<int:pk>/quality/", views.raters, name="rater-quality"),
    path("raters/<int:pk>/quality/", views.rater, name="rater-checks"),
]
API = [
    path("campaigns/<int:pk>/profiles/", api.Profiles.as_view()),
    path("raters/<int:pk>/profile/", api.Profile.as_view()),
    path("raters/<int:pk>/exclusion/", api.Exclusion.as_view()),
]
