import django.db.models.deletion
import django.utils.timezone
import evalsite.accounts.models
from django.db import migrations, models


def find_running_texts(apps, schema_editor):
    """The format was not stored. Lines of plain text have no note, and at most a number as id."""
    strings = ~models.Q(note="", media="", id_in_document__regex=r"^[0-9]*$")
    for testset in apps.get_model("mtcore", "TestSet").objects.all():
        testset.is_running_text = not testset.segments.filter(strings).exists()
        testset.save(update_fields=["is_running_text"])


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0004_demo_and_invitations'),
        ('mtcore', '0007_job_device'),
    ]

    operations = [
        migrations.AddField(
            model_name='testset',
            name='is_running_text',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='testset',
            name='notes_shown_since',
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name='MediaFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('content_type', models.CharField(max_length=40)),
                ('key', models.CharField(default=evalsite.accounts.models.new_secret, max_length=64)),
                ('added', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='media_files', to='accounts.project')),
            ],
        ),
        migrations.CreateModel(
            name='MediaUse',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uses', to='mtcore.mediafile')),
                ('segment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='media_uses', to='mtcore.segment')),
            ],
        ),
        migrations.RunPython(find_running_texts, migrations.RunPython.noop),
    ]
