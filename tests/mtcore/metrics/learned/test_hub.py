"""Finding a model on the hub, with a stand-in for the download."""

import shutil

import httpx
import huggingface_hub
import pytest

from evalsite.common.errors import InputError
from mtcore.metrics.learned.encoders.files import ENCODER
from mtcore.metrics.learned.model_files import find_model


@pytest.fixture
def hub(tmp_path, monkeypatch, encoder):
    """It has weights in both formats, and its main branch is the first entry."""
    commits = ["a" * 40]

    def download(name, revision, allow_patterns):
        if name != "owner/model":
            reply = httpx.Response(403, request=httpx.Request("GET", "http://127.0.0.1"))
            gated = huggingface_hub.errors.GatedRepoError("403", response=reply)
            raise gated if "gated" in name else OSError("404 Client Error.\nMore.")
        (folder := tmp_path / (revision or commits[0])).mkdir(exist_ok=True)
        for pattern in allow_patterns:
            for file in encoder.glob(pattern):
                shutil.copy(file, folder)
            if "bin" in pattern:
                (folder / "pytorch_model.bin").touch()
        return str(folder)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return commits


def test_a_pinned_name_keeps_its_revision_when_the_hub_moves_on(hub):
    first = find_model("https://huggingface.co/owner/model/", ENCODER)
    assert first.signed == ("model:owner/model", f"revision:{'a' * 12}")
    assert not (first.folder / "pytorch_model.bin").exists()
    hub.insert(0, "b" * 40)
    assert find_model(first.pinned, ENCODER) == first != find_model("owner/model", ENCODER)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("owner/gated", "Accept its terms .* HF_TOKEN"),
        ("owner/typo", "spelling.* 404 Client Error.$"),
    ],
)
def test_a_refusal_is_explained(hub, name, message):
    with pytest.raises(InputError, match=message):
        find_model(name, ENCODER)
