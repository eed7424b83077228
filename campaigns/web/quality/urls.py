from django.urls import path

from campaigns.web.quality import api, views

PAGES = [
    path("campaigns/<int:pk>/quality/", views.all_raters, name="rater-quality"),
    path("raters/<int:pk>/quality/", views.one_rater, name="rater-checks"),
]
API = [
    path("campaigns/<int:pk>/profiles/", api.RaterProfiles.as_view()),
    path("raters/<int:pk>/profile/", api.RaterProfile.as_view()),
    path("raters/<int:pk>/exclusion/", api.RaterExclusion.as_view()),
]
