import os
import subprocess
import sys

import pytest
from django.core.management import get_commands

from evalsite.cli import main
from evalsite.common.command_list import SUMMARIES


def run(code, *arguments, **environment):
    own = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=own | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imported_by(*arguments, **environment):
    code = "import sys; from evalsite.cli import main; main(); print(*sys.modules)"
    return set(run(code, *arguments, **environment).splitlines()[-1].split())


def test_help_lists_the_products_commands_and_not_djangos(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["evalsite", "--help"])
    main()
    listed = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "]
    own = [
        name for name, app in get_commands().items() if app in ("evalsite", "mtcore", "campaigns")
    ]
    assert listed == sorted(own) == list(SUMMARIES)


def test_help_imports_no_library():
    assert not {"django", "numpy"} & imported_by("--help")


def test_bleu_loads_neither_the_site_nor_a_compiler_and_makes_no_data_folder(tmp_path):
    (text := tmp_path / "text").write_text("It costs $3.50, or so.\n")
    arguments = "score", text, "--ref", text, "--target-lang", "en", "--metrics", "bleu"
    imported_by(*arguments)  # Compiles the kernels, if nothing has yet.
    modules = imported_by(*arguments, EVALSITE_HOME=str(tmp_path / "home"))
    assert "mtcore.metrics.kernels.ngrams" in modules
    assert not {"django.db.models", "scipy.linalg", "sacrebleu", "rapidfuzz", "pandas"} & modules
    assert not {"torch", "transformers", "huggingface_hub"} & modules
    assert not (tmp_path / "home").exists()


def test_a_child_watches_its_parent_without_reading_standard_input():
    code = (
        "import os, time; from evalsite.common.processes import exit_with_parent;"
        "exit_with_parent(); print(os.path.samestat(os.fstat(0), os.stat(os.devnull)), flush=True);"
        "time.sleep(600)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"EVALSITE_CHILD": "1"}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as child:
        answer = child.stdout.readline()
        child.stdin.close()
        assert child.wait(60) == 1
    assert answer == "True\n"


@pytest.mark.parametrize("name", ["My%20data", "a b?c#d;e+é@f"])
def test_the_broker_lies_in_the_data_folder_whatever_its_name(tmp_path, name):
    code = (
        "from mtcore.jobs.broker import app, brief_connection;"
        "app.send_task('task', connection=brief_connection())"
    )
    home = {"EVALSITE_HOME": str(tmp_path / name), "EVALSITE_BROKER_URL": ""}
    run(code, DJANGO_SETTINGS_MODULE="evalsite.settings", **home)
    assert list(tmp_path.glob("*/broker.sqlite3")) == [tmp_path / name / "broker.sqlite3"]
