import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.campaigns.evaluations.builders import REFERENCE, with_errors
from tests.mtcore.metrics.scoring import write


@pytest.fixture
def gate(tmp_path):
    def run(new, old, *options):
        files = [
            write(tmp_path, f"{name}.txt", *texts) for name, texts in (("new", new), ("old", old))
        ]
        reference = write(tmp_path, "ref.txt", *REFERENCE)
        arguments = [files[0], "--baseline", files[1], "--ref", reference, "--target-lang", "en"]
        printed = io.StringIO()
        try:
            call_command("score", *map(str, arguments), *options, stdout=printed)
        except SystemExit as stop:
            return stop.code, printed.getvalue()
        return 0, printed.getvalue()

    return run


@pytest.mark.parametrize("metric", ["chrf", "ter"])
@pytest.mark.parametrize(("errors", "status"), [(1, 0), (2, 0), (3, 3)])
def test_only_a_significant_loss_fails(gate, metric, errors, status):
    found, printed = gate(with_errors(errors), with_errors(2), "--metrics", metric)
    assert found == status and printed.startswith("## Failed" if status else "## Passed")
    assert ("worst regressions" in printed) == bool(status)


def test_one_bad_segment_passes_and_is_shown_as_text(gate):
    new = with_errors(2)
    new[4] = "@everyone `look` <img src=x>"
    status, printed = gate(new, with_errors(2))
    assert status == 0 and "- Segment 5, worse by" in printed
    assert "  - new: `` @everyone `look` <img src=x> ``" in printed


def test_json_stands_alone_and_has_the_verdict(gate):
    status, printed = gate(with_errors(4), with_errors(2), "--json", "--metrics", "bleu,ttr")
    report = json.loads(printed)
    assert status == 3 and list(report["systems"]) == ["new", "old"]
    assert [pair["metric"] for pair in report["gate"]["failures"]] == ["bleu"]
    assert len(report["gate"]["regressions"]) == 5


def test_bad_input_neither_passes_nor_fails(gate):
    with pytest.raises(CommandError, match="has 29 lines"):
        gate(with_errors(2)[1:], with_errors(2))
    with pytest.raises(CommandError, match="neither better nor worse"):
        gate(with_errors(2), with_errors(2), "--metrics", "ttr")
