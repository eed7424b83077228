from django.urls import path

from mtcore.web.corpora import api, synthetic_api, views
from mtcore.web.corpora.synthetic_forms import FORMS

PAGES = [
    path("projects/<int:pk>/corpora/", views.corpora, name="corpora"),
    path("projects/<int:pk>/corpora/new/", views.new_corpus, name="new-corpus"),
    path("corpora/<int:pk>/", views.corpus, name="corpus"),
    path("corpora/<int:pk>/delete/", views.delete_corpus, name="delete-corpus"),
    path("corpora/<int:pk>/figures/<str:name>", views.figure),
    path("corpora/<int:pk>/files/<str:name>", views.corpus_download, name="corpus-file"),
]
PAGES += [
    path(f"corpora/<int:pk>/{form.verb}/", views.derive, {"kind": form}, name=f"{form.verb}-corpus")
    for form in FORMS
]
API = [
    path("corpora/", api.Corpora.as_view()),
    path("corpora/mix/", synthetic_api.MixCorpora.as_view()),
    path("corpora/<int:pk>/", api.CorpusDetail.as_view()),
    path("corpora/<int:pk>/files/<str:name>", api.CorpusFile.as_view()),
    path("corpora/<int:pk>/back-translate/", synthetic_api.BackTranslateCorpus.as_view()),
    path("corpora/<int:pk>/split/", synthetic_api.SplitCorpus.as_view()),
    path("corpora/<int:pk>/select/", synthetic_api.SelectFromCorpus.as_view()),
    path("corpora/<int:pk>/subset/", synthetic_api.SampleCorpus.as_view()),
]
