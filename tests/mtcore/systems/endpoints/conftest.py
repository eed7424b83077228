import pytest

from mtcore.llm.messages import Server
from mtcore.models import Endpoint
from mtcore.systems.endpoints.registering import save_endpoint
from tests.builders import make_testset, run_jobs
from tests.mock_endpoint import KEY


@pytest.fixture
def endpoint(project, mock_endpoint):
    return save_endpoint(Endpoint(), "Mock", Server(mock_endpoint.url, KEY, 1), [project])


@pytest.fixture
def testset(project):
    made = make_testset(project)
    run_jobs()
    return made


@pytest.fixture
def ask(api, endpoint, testset):
    def post(what, **body):
        body = {"endpoint": endpoint.pk, "model": "org/mock"} | body
        return api.post(f"/api/v1/testsets/{testset.pk}/{what}/", body)

    return post
