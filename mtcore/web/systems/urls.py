from django.urls import path

from mtcore.web.systems import api, views

PAGES = [
    path("projects/<int:pk>/models/", views.models, name="models"),
    path("projects/<int:pk>/models/new/", views.new_model, name="new-model"),
    path("projects/<int:pk>/models/pretrained/", views.new_pretrained, name="new-pretrained"),
    path("models/<int:pk>/", views.model, name="model"),
    path("models/<int:pk>/delete/", views.delete_model, name="delete-model"),
    path("models/<int:pk>/curves/<str:name>", views.curve, name="curve"),
    path("models/<int:pk>/try/", views.try_model, name="try-model"),
    path("jobs/<int:pk>/trial/", views.trial, name="trial"),
    path("testsets/<int:pk>/translate/", views.translate, name="translate-testset"),
    path("testsets/<int:pk>/perplexity/", views.perplexity, name="perplexity"),
    path("outputs/<int:pk>/provenance/", views.provenance, name="provenance"),
]
API = [
    path("models/", api.Models.as_view()),
    path("models/pretrained/", api.PretrainedModels.as_view()),
    path("models/<int:pk>/", api.ModelDetail.as_view()),
    path("models/<int:pk>/translate/", api.Translate.as_view()),
    path("models/<int:pk>/perplexity/", api.Perplexity.as_view()),
]
