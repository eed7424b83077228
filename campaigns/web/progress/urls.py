from django.urls import path

from campaigns.web.progress import api, rater_views, views

PAGES = [
    path("campaigns/<int:pk>/", views.overview, name="campaign"),
    path("campaigns/<int:pk>/state/", views.change_state, name="campaign-state"),
    path("campaigns/<int:pk>/deal-flagged/", views.deal_flagged, name="deal-flagged"),
    path("campaigns/<int:pk>/links.csv", views.links, name="links"),
    path("raters/<int:pk>/", rater_views.rater, name="rater"),
]
API = [
    path("campaigns/<int:pk>/progress/", api.CampaignProgress.as_view()),
    path("campaigns/<int:pk>/raters/", api.CampaignRaters.as_view()),
    path("campaigns/<int:pk>/deal-flagged/", api.FlaggedScreens.as_view()),
    path("raters/<int:pk>/link/", api.RaterLink.as_view()),
    path("raters/<int:pk>/cap/", api.RaterCap.as_view()),
    path("raters/<int:pk>/move/", api.RaterMove.as_view()),
]
