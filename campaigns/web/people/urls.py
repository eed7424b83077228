from django.urls import path

from campaigns.web.people import api, rater_views, views

PAGES = [
    path("projects/<int:pk>/people/", views.people, name="people"),
    path("projects/<int:pk>/links.csv", views.links, name="personal-links"),
    path("people/<int:pk>/", views.person, name="person"),
    path("people/<int:pk>/manage/", views.manage, name="manage-person"),
    path("people/<int:pk>/erase/", views.erase, name="erase-person"),
    path("raters/<int:pk>/identity/", views.identity, name="rater-identity"),
    path("testsets/<int:pk>/people/", views.choices, name="people-choices"),
    path("p/<slug:token>/", rater_views.task_list, name="tasks"),
    path("p/<slug:token>/<int:number>/", rater_views.task, name="task"),
]
API = [
    path("projects/<int:pk>/people/", api.People.as_view()),
    path("people/<int:pk>/", api.PersonDetail.as_view()),
    path("people/<int:pk>/erase/", api.Erasure.as_view()),
    path("people/<int:pk>/link/", api.PersonalLink.as_view()),
    path("raters/<int:pk>/", api.RaterIdentity.as_view()),
    path("raters/<int:pk>/person/", api.PersonFromRater.as_view()),
]
