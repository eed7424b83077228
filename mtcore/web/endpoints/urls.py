from django.urls import path

from mtcore.web.endpoints import administration, api, views

PAGES = [
    path("site/endpoints/new/", administration.endpoint, name="new-endpoint"),
    path("site/endpoints/<int:pk>/", administration.endpoint, name="endpoint"),
    path("site/endpoints/<int:pk>/check/", administration.check_endpoint, name="check-endpoint"),
    path("site/endpoints/<int:pk>/delete/", administration.delete_endpoint, name="delete-endpoint"),
    path("testsets/<int:pk>/translate/llm/", views.translate, name="llm-translate"),
    path("testsets/<int:pk>/judge/", views.judge, name="llm-judge"),
]
API = [
    path("testsets/<int:pk>/endpoints/", api.Endpoints.as_view()),
    path("testsets/<int:pk>/translate/", api.Translate.as_view()),
    path("testsets/<int:pk>/judge/", api.Judge.as_view()),
]
