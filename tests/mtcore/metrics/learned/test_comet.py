"""Our side of COMET's process, with the real runner and a stand-in for Unbabel's package."""

import subprocess
import sys
import time

import psutil
import pytest
from django.core.management import CommandError, call_command

from evalsite.common.errors import InputError
from mtcore.metrics.learned.comet_process import environment
from tests.mtcore.metrics.learned.scoring import measured
from tests.mtcore.metrics.learned.stand_in_comet import calls, save_checkpoint
from tests.mtcore.metrics.scoring import write

SOURCE, REFERENCE = ["one", "three", "seven"], ["a", "bb", "ccc"]
OUTPUTS = {"new": [" 猫\u2028x\n", "", "y" * 31], "old": ["eins", None, "sieben"]}
KIWI = "class_identifier: unified_metric\ninput_segments:\n- mt\n- src\n"


def scores(found):
    return found.segment_scores()[found.covered].round(2).tolist()


def test_each_segment_gets_its_own_score_from_one_process(comet_home, tmp_path):
    model, shares, devices = save_checkpoint(tmp_path / "my-comet"), [], []
    watching = {"progress": shares.append, "device": devices.append}
    found = measured("comet", model, OUTPUTS, REFERENCE, source=SOURCE, **watching)
    assert scores(found["new"]) == [2.03, -1.95, 28.05] and scores(found["old"]) == [3.03, 3.05]
    assert found["new"].warnings[0].endswith("number 3") and not found["old"].warnings
    assert found["new"].signature.startswith("nrefs:1|model:my-comet|revision:")
    assert shares == [0, 3 / 5] and devices[0].startswith("CPU")
    assert len({process for process, _ in calls(model)}) == 1


def test_several_references_are_averaged(comet_home, tmp_path):
    references = REFERENCE, ["aaa", None, "c"]
    found = measured("comet", save_checkpoint(tmp_path / "m"), OUTPUTS, *references, source=SOURCE)
    assert scores(found["new"]) == [1.03, -1.95, 29.05]


@pytest.mark.parametrize("settings", [KIWI, "class_identifier: referenceless_regression_metric"])
@pytest.mark.parametrize("key", ["comet", "comet-qe"])
@pytest.mark.parametrize("references", [[], [REFERENCE]])
def test_a_reference_free_checkpoint_sees_none(comet_home, tmp_path, settings, key, references):
    file = save_checkpoint(tmp_path / "m", settings=settings) / "checkpoints/model.ckpt"
    found = measured(key, file, OUTPUTS, *references, source=SOURCE)["old"]
    assert scores(found) == [4.03, 6.05] and found.signature.startswith("nrefs:0|model:m|")


def test_what_a_checkpoint_lacks_is_said_before_it_is_opened(comet_home, tmp_path):
    model = save_checkpoint(tmp_path / "m")
    with pytest.raises(InputError, match=r"m needs a reference\. Add one"):
        measured("comet", model, OUTPUTS, source=SOURCE)
    with pytest.raises(InputError, match="Use it with the metric comet"):
        measured("comet-qe", model, OUTPUTS, REFERENCE, source=SOURCE)
    with pytest.raises(InputError, match="COMET needs the source"):
        measured("comet", model, OUTPUTS, REFERENCE)
    (model / "hparams.yaml").unlink()
    with pytest.raises(InputError, match="m is no COMET model"):
        measured("comet", model, OUTPUTS, REFERENCE, source=SOURCE)
    assert not calls(model)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raises", "COMET failed: RuntimeError: size mismatch$"),
        ("dies", "ended early. It may need more memory"),
        ("overflows", "not a number"),
    ],
)
def test_a_failure_gives_a_message_and_no_scores(comet_home, tmp_path, fault, message):
    with pytest.raises(InputError, match=message):
        measured("comet", save_checkpoint(tmp_path / "m", fault), OUTPUTS, REFERENCE, source=SOURCE)


def test_cancelling_ends_the_process(comet_home, tmp_path):
    def cancel(share):
        raise KeyboardInterrupt

    model = save_checkpoint(tmp_path / "m", "hangs")
    with pytest.raises(KeyboardInterrupt):
        measured("comet", model, OUTPUTS, REFERENCE, source=SOURCE, progress=cancel)
    assert not psutil.pid_exists(calls(model)[0][0])


def test_the_process_ends_when_its_parent_is_killed(comet_home, tmp_path):
    model, text = save_checkpoint(tmp_path / "m", "hangs"), write(tmp_path, "text", "a")
    command = [sys.executable, "-m", "evalsite", "score", text, "--ref", text, "--source", text]
    command += ["--target-lang=de", "--metrics=comet", f"--model=comet={model}"]
    with subprocess.Popen(command) as parent:
        while not calls(model) and parent.poll() is None:
            time.sleep(0.05)
        child = psutil.Process(calls(model)[0][0])
        parent.kill()
    deadline = time.monotonic() + 60
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if child.status() == psutil.STATUS_ZOMBIE:  # In a container, nobody may collect it.
                raise psutil.NoSuchProcess(child.pid)
            time.sleep(0.05)


@pytest.fixture
def pip_calls(tmp_path, monkeypatch):
    """What the installation asks of pip, on a Linux whose index has no CPU build of torch."""
    asked = []

    def succeeds(*command, quiet=False):
        if "venv" in command:
            (tmp_path / "new/bin").mkdir(parents=True, exist_ok=True)
            (tmp_path / "new/bin/python").touch()
        elif "pip" in command:
            asked.append(" ".join(map(str, command[5:])))
        return not quiet

    monkeypatch.setenv("EVALSITE_COMET_HOME", str(tmp_path / "new"))
    monkeypatch.setattr(environment, "_succeeds", succeeds)
    monkeypatch.setattr(environment, "_PYTHONS", ["{}.{}".format(*sys.version_info)])
    monkeypatch.setattr(sys, "platform", "linux")
    return asked


def test_without_a_card_the_installation_takes_torchs_cpu_build(pip_calls, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "evalsite install comet" in environment.missing_environment()
    call_command("install", "comet")
    assert ["+cpu" in call for call in pip_calls] == [True, True, False]
    assert "--index-url" in pip_calls[1] and not environment.missing_environment()
    pip_calls.clear()
    call_command("install", "comet", "--cuda=yes")
    assert ["+cpu" in call for call in pip_calls] == [False]


def test_half_an_installation_is_not_used(pip_calls, monkeypatch):
    call_command("install", "comet", "--cuda=yes")
    monkeypatch.setattr(environment, "_succeeds", lambda *command: "pip" not in command)
    with pytest.raises(CommandError, match="pip could not install COMET"):
        call_command("install", "comet", "--cuda=yes")
    assert environment.missing_environment()


def test_the_installation_leaves_another_folder_alone(pip_calls, tmp_path):
    write(tmp_path, "new/thesis.txt", "Mine.")
    with pytest.raises(CommandError, match="holds something else"):
        call_command("install", "comet")
    assert not pip_calls
