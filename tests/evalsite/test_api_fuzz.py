from tests.evalsite.api_fuzz import fuzz


def test_schemathesis_finds_nothing_in_a_short_run(tmp_path):
    for run in fuzz(tmp_path, "--phases=fuzzing", "--max-examples=3", "--seed=1"):
        assert run.returncode == 0, run.stdout + (tmp_path / "serve.log").read_text()
