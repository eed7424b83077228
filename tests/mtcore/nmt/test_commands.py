import io
import json
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from tests.mtcore.nmt import toy

# Hides the libraries named in the first argument, as if they were not installed.
WITHOUT = """
import runpy, sys
from importlib.machinery import PathFinder
absent, find = sys.argv.pop(1).split(), PathFinder.find_spec
PathFinder.find_spec = lambda name, *where: None if name in absent else find(name, *where)
"""


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments, text=""):
        stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
        monkeypatch.setattr(sys, "stdin", stdin)
        call_command(*map(str, arguments))
        return capsys.readouterr()

    return run


def test_translate_gives_a_line_for_each_line(toy_model, command, tmp_path):
    (first, _), (second, _) = rows = toy.pairs(2, seed=4)
    languages = ["--source-lang", "English", "--target-lang", "DE"]
    result = command("translate", toy_model, *languages, text=f"\ufeff{first}\r\n\r\n{second}")
    assert result.out == f"{rows[0][1]}\n\n{rows[1][1]}\n"

    options = ["--max-length", "2", "--beam", "1"]
    assert (
        "1 of 1 outputs were truncated" in command("translate", toy_model, *options, text=first).err
    )
    report = json.loads(command("translate", toy_model, *options, "--json", text=first).out)
    assert report["translations"][0]["cut"] and report["decoding"]["beam"] == 1

    toy.write(tmp_path, "given", [rows[0][1], rows[0][1]])
    scores = command(
        "translate", toy_model, "--score", tmp_path / "given.de", text=f"{first}\n{second}"
    )
    right, wrong = (float(line.split("\t")[0]) for line in scores.out.splitlines())
    assert wrong < right < 0


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["--source-lang", "de", "--target-lang", "en"], "", "translates en to de, not de to en"),
        (["--beam", "0"], "", "beam must be from 1 to 32"),
        ([], "dog\n" + "dog " * 3000, "line 2: it has 3,001 tokens"),
    ],
    ids=["languages", "beam", "long"],
)
def test_translate_names_what_is_wrong(toy_model, command, arguments, text, message):
    with pytest.raises(CommandError, match=message):
        command("translate", toy_model, *arguments, text=text)


def test_train_keeps_to_a_budget_in_minutes_and_reports(command, tmp_path):
    toy.write(tmp_path, "text", [*toy.sides(300)[1], "a test sentence"])
    toy.write(tmp_path, "test", ["A test sentence"])
    options = ["--method", "language-model", "--target-lang", "de", "--mono", tmp_path / "text.de"]
    options += ["--test", tmp_path / "test.de", "--out", tmp_path / "model", "--json"]
    with pytest.raises(CommandError, match="budget in minutes or in steps"):
        command("train", *options)
    report = json.loads(command("train", *options, "--minutes", "0.01").out)
    assert report["seconds"] >= 0.6 and report["bleu"] is None
    assert "1 segment of" in report["warnings"][0] and "Held out" in report["notes"][1]
    with pytest.raises(CommandError, match="language model, which cannot translate"):
        command("translate", tmp_path / "model")


def test_the_module_trains_without_the_sites_libraries(tmp_path):
    files = [str(file) for file in toy.request(tmp_path, steps=1).parts[0].corpus.files]
    absent = "django langcodes bs4 pandas scipy numba transformers ctranslate2"
    code = f"{WITHOUT}runpy.run_module('mtcore.nmt', run_name='__main__')"
    options = ["--source-lang", "en", "--target-lang", "de", "--steps", "1", "--parallel", *files]
    command = [sys.executable, "-c", code, absent, "train", *options, "--out", tmp_path / "model"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "BLEU" in done.stdout, done.stderr


def test_without_the_extra_the_site_loads_and_the_command_says_what_to_install(toy_model):
    absent = "torch sentencepiece safetensors transformers ctranslate2"
    code = f"{WITHOUT}import django; django.setup();"
    code += "import evalsite.urls, mtcore.systems.training_jobs;"
    code += "runpy.run_module('evalsite', run_name='__main__')"
    command = [sys.executable, "-c", code, absent, "translate", toy_model]
    done = subprocess.run(command, capture_output=True, text=True, input="")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "pip install '.[mt]'" in done.stderr
