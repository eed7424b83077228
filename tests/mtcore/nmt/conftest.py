import pytest

from tests.mtcore.nmt import toy


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Test workers share the cores, and torch's threads would wait for each other."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        pytest.importorskip("torch").set_num_threads(1)
        yield


@pytest.fixture(scope="package")
def toy_model(tmp_path_factory, one_thread):
    from mtcore.nmt.training.run import train

    folder = tmp_path_factory.mktemp("toy")
    train(toy.request(folder, steps=200, validations=5), folder / "model")
    return folder / "model"
