from django.urls import path

from campaigns.models import Evaluation
from campaigns.web.evaluations import api, campaign_views, upload_views, views
from evalsite.accounts.models import Project

_NEW, _ONE = "projects/<int:pk>/evaluations/", "evaluations/<int:pk>/"
PAGES = [
    path(f"{_NEW}new/", upload_views.upload, {"into": Project}, name="new-evaluation"),
    path(f"{_NEW}group/", views.group, name="group-testsets"),
    path(_ONE, views.results, name="evaluation"),
    path(f"{_ONE}outputs/", upload_views.upload, {"into": Evaluation}, name="evaluation-outputs"),
    path(f"{_ONE}imports/", upload_views.import_ratings, name="evaluation-import"),
    path(f"{_ONE}media/", upload_views.add_media, name="evaluation-media"),
    path(f"{_ONE}glossary/", upload_views.add_glossary, name="evaluation-glossary"),
    path(f"{_ONE}settings/", views.settings, name="evaluation-settings"),
    path(f"{_ONE}metrics/", views.add_metric, name="evaluation-metrics"),
    path(f"{_ONE}delete/", views.delete, name="delete-evaluation"),
    path(f"{_ONE}campaigns/", campaign_views.overview, name="evaluation-campaigns"),
    path(f"{_ONE}campaigns/new/", campaign_views.new_campaigns, name="new-campaigns"),
    path(f"{_ONE}campaigns/drafts/", campaign_views.act_on_drafts, name="evaluation-drafts"),
    path(f"{_ONE}<str:stem>.<str:ending>", views.download),
]
API = [
    path("evaluations/", api.Evaluations.as_view()),
    path("evaluations/upload/", api.EvaluationUpload.as_view()),
    path(_ONE, api.EvaluationDetail.as_view()),
    path(f"{_ONE}outputs/", api.EvaluationOutputs.as_view()),
    path(f"{_ONE}media/", api.EvaluationMedia.as_view()),
    path(f"{_ONE}glossary/", api.EvaluationGlossary.as_view()),
    path(f"{_ONE}imports/", api.EvaluationImports.as_view()),
    path(f"{_ONE}metrics/", api.EvaluationMetrics.as_view()),
    path(f"{_ONE}campaigns/", api.EvaluationCampaigns.as_view()),
    path(f"{_ONE}files/<str:name>", api.EvaluationFile.as_view()),
]
