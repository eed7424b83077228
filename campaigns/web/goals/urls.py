from django.urls import path

from campaigns.web.goals import api, power_views, views

PAGES = [
    path("campaigns/<int:pk>/goal/", views.goal_page, name="goal"),
    path("campaigns/<int:pk>/goal/decisions.json", views.log, name="goal-log"),
    path("testsets/<int:pk>/power/", power_views.planner, name="power"),
    path("testsets/<int:pk>/power/<str:name>", power_views.chart),
]
API = [path("campaigns/<int:pk>/goal/", api.GoalDetail.as_view())]
