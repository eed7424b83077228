from django.urls import path

from mtcore.web.corpora import api, forms, views

_DERIVING = {
    "back-translate": forms.TranslationForm,
    "split": forms.SplitForm,
    "select": forms.SelectionForm,
    "subset": forms.SubsetForm,
    "mix": forms.MixForm,
}

PAGES = [
    path("projects/<int:pk>/corpora/", views.corpora, name="corpora"),
    path("projects/<int:pk>/corpora/new/", views.new_corpus, name="new-corpus"),
    path("corpora/<int:pk>/", views.corpus, name="corpus"),
    path("corpora/<int:pk>/delete/", views.delete_corpus, name="delete-corpus"),
    path("corpora/<int:pk>/figures/<str:name>", views.figure),
    path("corpora/<int:pk>/files/<str:name>", views.corpus_download, name="corpus-file"),
]
PAGES += [
    path(f"corpora/<int:pk>/{verb}/", views.derive, {"kind": form}, name=f"{verb}-corpus")
    for verb, form in _DERIVING.items()
]
API = [
    path("corpora/", api.Corpora.as_view()),
    path("corpora/mix/", api.MixCorpora.as_view()),
    path("corpora/<int:pk>/", api.CorpusDetail.as_view()),
    path("corpora/<int:pk>/files/<str:name>", api.CorpusFile.as_view()),
    path("corpora/<int:pk>/back-translate/", api.back_translate),
    path("corpora/<int:pk>/split/", api.split),
    path("corpora/<int:pk>/select/", api.select),
    path("corpora/<int:pk>/subset/", api.subset),
]
