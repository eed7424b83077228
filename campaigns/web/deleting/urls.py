from django.urls import path

from campaigns.models import Campaign
from campaigns.web.deleting import views
from evalsite.accounts.models import Project
from mtcore.models import TestSet

PAGES = [
    path("campaigns/<int:pk>/delete/", views.delete, {"model": Campaign}, name="delete-campaign"),
    path("testsets/<int:pk>/delete/", views.delete, {"model": TestSet}, name="delete-testset"),
    path("projects/<int:pk>/delete/", views.delete, {"model": Project}, name="delete-project"),
    path("raters/<int:pk>/erase/", views.erase_rater, name="erase-rater"),
]
