from django.urls import path

from campaigns.web.planning import api, views

PAGES = [
    path("projects/<int:pk>/campaigns/new/", views.choose_testset, name="choose-testset"),
    path("testsets/<int:pk>/campaigns/new/", views.new_campaign, name="new-campaign"),
    path(
        "testsets/<int:pk>/campaigns/selected/",
        views.from_selection,
        name="campaign-from-selection",
    ),
    path("campaigns/labels/", views.moved_labels, name="moved-labels"),
    path("campaigns/<int:pk>/edit/", views.edit_campaign, name="edit-campaign"),
    path("campaigns/<int:pk>/copy/", views.copy_campaign, name="copy-campaign"),
    path("campaigns/<int:pk>/launch/", views.launch_campaign, name="launch-campaign"),
    path("campaigns/<int:pk>/discard/", views.delete_draft, name="delete-draft"),
]
API = [
    path("campaigns/", api.Campaigns.as_view()),
    path("campaigns/<int:pk>/", api.CampaignDetail.as_view()),
    path("campaigns/<int:pk>/copy/", api.Copy.as_view()),
    path("campaigns/<int:pk>/launch/", api.Launch.as_view()),
]
