from django.urls import path

from mtcore.web.corpora import synthetic_api as api
from mtcore.web.corpora import synthetic_forms as forms
from mtcore.web.corpora import synthetic_views, views

_KINDS = [
    ("back-translate", forms.TranslationForm, api.BackTranslate),
    ("split", forms.SplitForm, api.Split),
    ("select", forms.SelectionForm, api.Select),
    ("subset", forms.SubsetForm, api.Subset),
]
PAGES = [
    path("projects/<int:pk>/corpora/", views.corpora, name="corpora"),
    path("projects/<int:pk>/corpora/new/", views.new_corpus, name="new-corpus"),
    path("corpora/<int:pk>/", views.corpus, name="corpus"),
    path("corpora/<int:pk>/delete/", views.delete_corpus, name="delete-corpus"),
    *(
        path(
            f"corpora/<int:pk>/{verb}/",
            synthetic_views.derive,
            {"kind": form},
            name=f"{verb}-corpus",
        )
        for verb, form, _ in _KINDS
    ),
    path(
        "corpora/<int:pk>/mix/", synthetic_views.derive, {"kind": forms.MixForm}, name="mix-corpus"
    ),
    path("corpora/<int:pk>/figures/<str:name>", synthetic_views.figure),
    path("corpora/<int:pk>/files/<str:name>", synthetic_views.corpus_download, name="corpus-file"),
]
API = [
    *(path(f"corpora/<int:pk>/{verb}/", view.as_view()) for verb, _, view in _KINDS),
    path("corpora/mix/", api.Mix.as_view()),
    path("corpora/<int:pk>/files/<str:name>", api.CorpusFile.as_view()),
]
