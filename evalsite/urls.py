from importlib import import_module

from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import TemplateView
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView

from evalsite import views
from evalsite.common.registry import subpackages


def _routes(kind: str) -> list[URLPattern]:
    """`kind` is `PAGES` or `API`, which each subject's `urls` module defines."""
    subjects = [*subpackages("mtcore.web"), *subpackages("campaigns.web")]
    modules = [import_module(f"{subject}.urls") for subject in subjects]
    return [route for module in modules for route in getattr(module, kind, [])]


api: list[URLPattern | URLResolver] = [
    *_routes("API"),
    path(
        "schema/",
        SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]),
        name="api-schema",
    ),
    path("docs/", login_not_required(TemplateView.as_view(template_name="api.html")), name="api"),
]

handler400 = "evalsite.common.middleware.bad_request"
urlpatterns = [
    path("api/v1/", include(api)),
    path("", include("evalsite.operations.urls")),
    path("projects/<int:pk>/", views.project, name="project"),
    path("", include("evalsite.accounts.urls")),
    *_routes("PAGES"),
]
