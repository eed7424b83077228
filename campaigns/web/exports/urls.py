from django.urls import path

from campaigns.ratings.writers import writers
from campaigns.web.exports import views
from campaigns.web.exports.api import export_view

PAGES = [path("campaigns/<int:pk>/export/", views.exports, name="exports")]
API = []
for key, writer in writers().items():
    route = f"campaigns/<int:pk>/{key}"
    PAGES.append(path(route, views.download, {"key": key}, name=key.replace(".", "-")))
    API.append(path(route, export_view(writer)))
