from django.urls import path

from campaigns.models import Campaign
from campaigns.web.renaming import api, views
from evalsite.accounts.models import Project
from mtcore.models import Output, TestSet

PAGES = [
    path("projects/<int:pk>/rename/", views.rename, {"model": Project}, name="rename-project"),
    path("testsets/<int:pk>/rename/", views.rename, {"model": TestSet}, name="rename-testset"),
    path("outputs/<int:pk>/rename/", views.rename, {"model": Output}, name="rename-system"),
    path("campaigns/<int:pk>/rename/", views.rename, {"model": Campaign}, name="rename-campaign"),
]
API = [
    path("projects/<int:pk>/", api.ProjectDetail.as_view()),
    path("testsets/<int:pk>/", api.TestSetDetail.as_view()),
    path("outputs/<int:pk>/", api.OutputDetail.as_view()),
]
