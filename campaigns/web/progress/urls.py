from django.urls import path

from campaigns.web.progress import views

PAGES = [
    path("campaigns/<int:pk>/", views.overview, name="campaign"),
    path("campaigns/<int:pk>/state/", views.change_state, name="campaign-state"),
    path("campaigns/<int:pk>/links.csv", views.links, name="links"),
    path("raters/<int:pk>/", views.rater, name="rater"),
]
