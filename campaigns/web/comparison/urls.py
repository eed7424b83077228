from django.urls import path

from campaigns.web.comparison import api
from campaigns.web.comparison.views import show

PAGES = [
    path("testsets/<int:pk>/compare/", show, {"page": "compare"}, name="compare"),
    path("testsets/<int:pk>/compare/<str:name>", show, {"page": "compare"}),
    path("testsets/<int:pk>/style/", show, {"page": "style"}, name="style"),
    path("testsets/<int:pk>/style/<str:name>", show, {"page": "style"}),
    path("testsets/<int:pk>/side-by-side/", show, {"page": "side-by-side"}, name="side-by-side"),
    path("testsets/<int:pk>/side-by-side/ngrams/", show, {"page": "ngrams"}, name="ngrams"),
    path("testsets/<int:pk>/meta-evaluation/", show, {"page": "meta"}, name="meta-evaluation"),
    path("testsets/<int:pk>/meta-evaluation/<str:name>", show, {"page": "meta"}),
]
API = [
    path("testsets/<int:pk>/comparison/", api.ComparisonView.as_view()),
    path("testsets/<int:pk>/meta-evaluation/", api.MetaEvaluationView.as_view()),
    path("testsets/<int:pk>/side-by-side/", api.SideBySideView.as_view()),
    path("testsets/<int:pk>/ngrams/", api.NgramsView.as_view()),
]
