from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from evalsite.accounts import members, passwords, views

urlpatterns = [
    path("", views.project_list, name="projects"),
    path("login/", LoginView.as_view(template_name="evalsite/accounts/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("setup/<slug:key>/", views.setup, name="setup"),
    path("join/<slug:key>/", views.join, name="join"),
    path("account/", views.account, name="account"),
    path("account/password/", passwords.Change.as_view(), name="change-password"),
    path("reset/<slug:uidb64>/<slug:token>/", passwords.Reset.as_view(), name="reset-password"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("projects/<int:pk>/members/", members.members, name="members"),
    path("members/<int:pk>/", members.change_member, name="change-member"),
    path("invitations/<int:pk>/withdraw/", members.withdraw_invitation, name="withdraw-invitation"),
]
