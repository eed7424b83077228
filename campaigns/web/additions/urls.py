from django.urls import path

from campaigns.web.additions import api, views

PAGES = [path("campaigns/<int:pk>/systems/", views.add_systems, name="add-systems")]
API = [path("campaigns/<int:pk>/outputs/", api.CampaignOutputs.as_view())]
