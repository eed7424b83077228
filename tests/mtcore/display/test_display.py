import io

import pytest
from django.core.management import CommandError, call_command

from mtcore.display.tables import Column, Table
from tests.browser.steps import read_csv
from tests.campaigns.results.written_ratings import analyze_files

TABLE = Table(
    "t",
    "50% of R&D",
    [Column("System"), Column("z ↑", "number"), Column("p", "p")],
    [["=1+1", -0.123456, 0.0001], ["[a]_$b$\n\\input{x}", float("nan"), None]],
    rules=[1],
)


def test_latex_prints_names_and_runs_none_of_them():
    lines = TABLE.latex().splitlines()
    assert lines[7:10] == [
        r"=1+1 & $-$0.12 & \textless{} 0.001 \\",
        r"\midrule",
        r"{[}a]\_\$b\$ \textbackslash{}input\{x\} & -- & -- \\",
    ]
    assert r"\caption{50\% of R\&D.}" in lines


def test_csv_keeps_every_digit_and_runs_no_formula():
    first, second = read_csv(TABLE.csv())
    assert first == {"System": "'=1+1", "z ↑": "-0.123456", "p": "0.0001"}
    assert second["z ↑"] == second["p"] == ""


@pytest.fixture
def files(tmp_path):
    for rater, shift in (("x", 0), ("y", 5)):
        rows = [
            f"{rater},{n},{s},{q + n + shift}"
            for n in range(1, 9)
            for s, q in (("A", 70), ("B", 20))
        ]
        (tmp_path / f"{rater}.csv").write_text("\n".join(["rater,segment,system,score", *rows]))
    return [str(tmp_path / name) for name in ("x.csv", "y.csv")]


def test_the_command_answers_first_and_writes_a_report(files, tmp_path):
    out = io.StringIO()
    call_command("analyze", *files, protocol="da", report=str(tmp_path / "r.html"), stdout=out)
    assert out.getvalue().startswith("A is better than B")
    assert "x and y" in out.getvalue() and "77.0" in out.getvalue()
    assert "2 raters gave 32 ratings" in (tmp_path / "r.html").read_text()
    assert analyze_files(*files, exclude=["y"])["systems"][0]["mean"] == 74.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "1-5"}, r"x\.csv, line 2: the score 71 is off the scale"),
        ({"protocol": "dq"}, "not a protocol"),
        ({"exclude": ["z"]}, "no rater “z”"),
        ({"only": "colour=red"}, "Split by one of"),
        ({"weights": "Major 5"}, "has no weights"),
    ],
)
def test_the_command_names_what_is_wrong(files, options, message):
    with pytest.raises(CommandError, match=message):
        analyze_files(*files, **options)
