from django.urls import path

from campaigns.web.workload import views
from campaigns.web.workload.api import sheet_view
from campaigns.web.workload.files import FILES

PAGES = [
    path("campaigns/<int:pk>/workload/", views.of_campaign, name="campaign-workload"),
    path("projects/<int:pk>/workload/", views.of_project, name="project-workload"),
]
API = []
for file in FILES:
    kind = file.model._meta.model_name
    route, name = f"{kind}s/<int:pk>/{file.name}", f"{kind}-{file.name.replace('.', '-')}"
    PAGES.append(path(route, views.download, {"file": file}, name=name))
    API.append(path(route, sheet_view(file)))
