from zipfile import ZipFile

import pytest
from django.core.management import call_command

from evalsite.accounts.models import User
from evalsite.common.errors import InputError
from mtcore.models import Endpoint, Job
from mtcore.systems.endpoints.registering import server_of
from tests.builders import run_jobs
from tests.mock_endpoint import KEY, failure


@pytest.fixture
def administrator(client, db, settings, tmp_path):
    settings.HOME = tmp_path
    client.force_login(User.objects.create_superuser("administrator"))
    return client


def save(client, address, url, **fields):
    return client.post(address, {"name": "A", "url": url, "concurrency": 2, "timeout": 9} | fields)


def keys_in(folder):
    return [path.read_text() for path in folder.glob("endpoint-keys/*")]


def test_a_key_may_come_as_a_header_and_models_on_one_line(administrator, mock_endpoint):
    fields = {"key": f"Bearer {KEY}", "allowed_models": "mock, org/large:7b;other"}
    save(administrator, "/site/endpoints/new/", mock_endpoint.url, **fields)
    endpoint = Endpoint.objects.get()
    assert server_of(endpoint).key == KEY
    assert endpoint.allowed_models == ["mock", "org/large:7b", "other"]


def test_a_key_is_kept_only_for_its_address_and_never_shown(
    administrator, project, mock_endpoint, tmp_path
):
    url = mock_endpoint.url
    refused = save(administrator, "/site/endpoints/new/", "nonsense", key=KEY)
    assert refused.status_code == 422 and KEY not in refused.text
    fields = {"projects": [project.pk], "allowed_models": "mock\r\n\r\nother\r\n"}
    save(administrator, "/site/endpoints/new/", f"{url}/chat/completions/", key=KEY, **fields)
    endpoint = project.endpoints.get()
    address = endpoint.get_absolute_url()
    assert (endpoint.url, endpoint.allowed_models) == (url, ["mock", "other"])
    checked = administrator.post(f"{address}check/", follow=True).text
    assert "lists 2 models: large, mock." in checked and "It does not list other." in checked
    assert KEY not in checked + administrator.get("/site/").text
    assert next(tmp_path.glob("endpoint-keys/*")).stat().st_mode & 0o077 == 0

    assert save(administrator, address, url).status_code == 302
    assert server_of(Endpoint.objects.get()).key == KEY
    assert "Enter it again" in save(administrator, address, f"{url}2").text
    save(administrator, address, f"{url}2", key="another")
    assert keys_in(tmp_path) == ["another"]
    save(administrator, address, url, removes_key="on")
    assert keys_in(tmp_path) == [] and server_of(Endpoint.objects.get()).key == ""
    save(administrator, address, url, key=KEY)
    assert "already an endpoint" in save(administrator, "/site/endpoints/new/", url, key="x").text
    administrator.post(f"{address}delete/")
    assert keys_in(tmp_path) == [] and not Endpoint.objects.exists()


def test_an_address_changed_in_the_database_does_not_get_the_key(endpoint):
    endpoint.url += "2"
    with pytest.raises(InputError, match="must enter it again"):
        server_of(endpoint)


def test_only_administrators_manage_endpoints(editor, endpoint):
    address = endpoint.get_absolute_url()
    assert editor.get(address).status_code == 403
    for path in ("/site/endpoints/new/", address, f"{address}check/", f"{address}delete/"):
        assert save(editor, path, endpoint.url).status_code == 403


def test_no_backup_or_log_holds_the_key(transactional_db, ask, mock_endpoint, tmp_path, capsys):
    def echo(request):
        said = request.headers["Authorization"]
        return failure(400, said) if request.source.endswith("1") else said

    mock_endpoint.answer = echo
    ask("translate", max_requests=6)
    run_jobs()
    assert Job.objects.get(kind="llm-translate").state == "done"
    call_command("backup", tmp_path / "site.zip")
    with ZipFile(tmp_path / "site.zip") as backup:
        stored = b"".join(backup.read(name) for name in backup.namelist())
    assert b"Bearer [key]" in stored and KEY.encode() not in stored
    assert KEY not in str(capsys.readouterr())
