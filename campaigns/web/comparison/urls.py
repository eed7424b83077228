from django.urls import path

from campaigns.web.comparison import api, views

PAGES = [
    path("testsets/<int:pk>/compare/", views.compare, name="compare"),
    path("testsets/<int:pk>/compare/<str:name>", views.compare),
    path("testsets/<int:pk>/style/", views.compare, {"style": True}, name="style"),
    path("testsets/<int:pk>/style/<str:name>", views.compare, {"style": True}),
    path("testsets/<int:pk>/side-by-side/", views.side_by_side, name="side-by-side"),
    path("testsets/<int:pk>/side-by-side/ngrams/", views.ngrams, name="ngrams"),
    path("testsets/<int:pk>/meta-evaluation/", views.trust, name="meta-evaluation"),
    path("testsets/<int:pk>/meta-evaluation/<str:name>", views.trust),
]
API = [
    path("testsets/<int:pk>/comparison/", api.Comparison.as_view()),
    path("testsets/<int:pk>/meta-evaluation/", api.MetaEvaluation.as_view()),
    path("testsets/<int:pk>/side-by-side/", api.SideBySide.as_view()),
    path("testsets/<int:pk>/ngrams/", api.Ngrams.as_view()),
]
