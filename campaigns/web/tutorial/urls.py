from django.urls import path

from campaigns.web.tutorial import api, views

PAGES = [
    path("campaigns/<int:pk>/tutorial/", views.items, name="tutorial"),
    path("campaigns/<int:pk>/tutorial/required/", views.require, name="require-tutorial"),
    path("practice/<int:pk>/", views.expected_answer, name="practice"),
    path("practice/<int:pk>/remove/", views.remove, name="remove-practice"),
]
API = [
    path("rate/tutorial/", api.Tutorial.as_view()),
    path("rate/tutorial/skip/", api.Skip.as_view()),
    path("rate/tutorial/<int:number>/", api.PracticeAnswer.as_view()),
]
