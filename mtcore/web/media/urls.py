from django.urls import path

from mtcore.web.media import api, views

PAGES = [
    path("testsets/<int:pk>/media/", views.add_media, name="add-media"),
    path("media/<int:pk>/", views.media_file, name="media-file"),
]
API = [
    path("testsets/<int:pk>/media/", api.TestSetMedia.as_view()),
    path("media/<int:pk>/", api.MediaContent.as_view()),
]
