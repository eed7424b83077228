from django.urls import path

from campaigns.web.rating import api, media, views

PAGES = [
    path("campaigns/<int:pk>/preview/", views.preview, name="preview"),
    path("r/<slug:token>/", views.rate, name="rate"),
]
API = [
    path("rate/next/", api.Next.as_view(), name="rate-next"),
    path("rate/progress/", api.OwnProgress.as_view()),
    path("rate/answered/", api.AnsweredList.as_view()),
    path("rate/answered/<int:number>/", api.Answered.as_view()),
    path("rate/media/<int:rater>/<int:file>/", media.OwnMedia.as_view(), name="rate-media"),
    path("rate/<int:assignment>/", api.OwnItem.as_view()),
    path("rate/<int:assignment>/page/", api.DocumentPage.as_view()),
]
