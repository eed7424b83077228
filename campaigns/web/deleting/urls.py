from django.urls import path

from campaigns.web.deleting import views

PAGES = [
    path("campaigns/<int:pk>/delete/", views.delete_campaign, name="delete-campaign"),
    path("testsets/<int:pk>/delete/", views.delete_testset, name="delete-testset"),
    path("projects/<int:pk>/delete/", views.delete_project, name="delete-project"),
    path("raters/<int:pk>/erase/", views.erase_rater, name="erase-rater"),
]
