from django.urls import path

from campaigns.web.comparison import api
from campaigns.web.comparison.views import compare

PAGES = [
    path("testsets/<int:pk>/compare/", compare, {"page": "compare"}, name="compare"),
    path("testsets/<int:pk>/compare/<str:name>", compare, {"page": "compare"}),
    path("testsets/<int:pk>/style/", compare, {"page": "style"}, name="style"),
    path("testsets/<int:pk>/style/<str:name>", compare, {"page": "style"}),
    path("testsets/<int:pk>/side-by-side/", compare, {"page": "side-by-side"}, name="side-by-side"),
    path("testsets/<int:pk>/side-by-side/ngrams/", compare, {"page": "ngrams"}, name="ngrams"),
    path("testsets/<int:pk>/meta-evaluation/", compare, {"page": "meta"}, name="meta-evaluation"),
    path("testsets/<int:pk>/meta-evaluation/<str:name>", compare, {"page": "meta"}),
]
API = [
    path("testsets/<int:pk>/comparison/", api.ComparisonView.as_view()),
    path("testsets/<int:pk>/meta-evaluation/", api.MetaEvaluationView.as_view()),
    path("testsets/<int:pk>/side-by-side/", api.SideBySideView.as_view()),
    path("testsets/<int:pk>/ngrams/", api.NgramsView.as_view()),
]
