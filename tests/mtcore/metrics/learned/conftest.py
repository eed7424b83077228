import pytest

from tests.mtcore.metrics.learned import stand_in_comet


@pytest.fixture(scope="package")
def encoder(tmp_path_factory):
    import torch

    from tests.mtcore.metrics.learned.tiny_models import save_encoder

    torch.set_num_threads(1)  # Test workers share the cores.
    return save_encoder(tmp_path_factory.mktemp("models") / "tiny-bert")


@pytest.fixture
def encoded(monkeypatch):
    """Every text that an encoder gets, by call."""
    from mtcore.metrics.learned.encoders.encoder import Encoder

    calls, encode = [], Encoder.encode

    def recording(self, texts):
        calls.append(list(texts))
        return encode(self, texts)

    monkeypatch.setattr(Encoder, "encode", recording)
    return calls


@pytest.fixture
def comet_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSITE_COMET_HOME", str(tmp_path / "comet"))
    return stand_in_comet.install(tmp_path / "comet")
