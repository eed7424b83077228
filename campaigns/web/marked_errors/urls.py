from django.urls import path

from campaigns.web.marked_errors.views import marked_errors

PAGES = [path("campaigns/<int:pk>/errors/", marked_errors, name="marked-errors")]
