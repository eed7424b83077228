from django.db import migrations


def note_demo(apps, schema_editor):
    alias = schema_editor.connection.alias
    if apps.get_model("accounts", "Project").objects.using(alias).filter(is_demo=True).exists():
        raters = apps.get_model("campaigns", "Participant").objects.using(alias)
        guests = raters.filter(campaign__project__is_demo=True, name="Guest", revoked=False)
        token = guests.order_by("pk").values_list("token", flat=True).first()
        apps.get_model("accounts", "Demo").objects.using(alias).create(printed_token=token or "")


def end_invitations_of_disabled_editors(apps, schema_editor):
    alias = schema_editor.connection.alias
    disabled = apps.get_model("accounts", "Membership").objects.using(alias).filter(
        role="editor", user__is_active=False
    )
    invitations = apps.get_model("accounts", "Invitation").objects.using(alias)
    invitations.filter(project__in=disabled.values("project")).update(is_ended=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_invitation_maker"), ("campaigns", "0001_initial")]

    operations = [
        migrations.RunPython(note_demo, migrations.RunPython.noop),
        migrations.RunPython(end_invitations_of_disabled_editors, migrations.RunPython.noop),
    ]
