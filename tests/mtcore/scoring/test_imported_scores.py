import math

import numpy as np
import pytest

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics import metrics
from mtcore.metrics.measuring import Measurement
from mtcore.scoring.imported_scores import import_scores
from mtcore.scoring.measurements import as_result
from mtcore.scoring.scores import score_table
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_testset, run_jobs, upload


@pytest.fixture
def testset(project):
    return make_testset(project, 2)


def imported(testset, name, text):
    import_scores(testset, [InputFile(name, text.encode())])
    table = score_table(testset.outputs.filter(is_reference=False))
    return [column.name for column in table.columns], table.rows


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("COMET.csv", "system,segment,score\nalpha,2,.5\nalpha,1,0\nbeta,1,1\nbeta,2,\n"),
        ("COMET.csv", "Run 3\n\nSystem;Score\nALPHA;0\nalpha.;0,5\nbeta;1\nbeta;NA\n;\n"),
        (
            "x.tsv",
            "model\tline\tmt\tnote\tCOMET\nalpha\t1\tvariant 0 of 1\tok\t0\n"
            "alpha\t2\tvariant 0 of 2\t\t.5\nbeta\t1\t\t\t1",
        ),
        ("x.csv", "metric,system,segment,value\nCOMET,alpha,1,.25\nCOMET,beta,2,1\n"),
        ("COMET.csv", "segment,beta,alpha\n1,1,0\n2,,0.5\n"),
        ("COMET.csv", "alpha,beta\n0,1\n0.5,None\n"),
        ("x.csv", "system,COMET\nalpha,0.25\nbeta,1\n"),
        ("COMET.seg.score", "alpha\t0\r\nalpha\t0.5\r\n\r\nbeta 1\r\nbeta None"),
        ("COMET.sys.score", "alpha\t0.25\nbeta\t1\n"),
    ],
)
def test_every_layout_gives_the_same_scores(testset, name, text):
    assert imported(testset, name, text) == (["COMET"], {"alpha": [0.25], "beta": [1]})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "system,segment,score\nalpha,0,1\n",
            "no segment 0. Its segments run from 1 to 2",
        ),
        ("a.csv", "system,segment,score\nalpha,1,1\nalpha,1,2\n", "line 3.* second, different"),
        ("a.csv", "system,segment,score\nalpha,1,1\nbeta,1,good\n", "“good” is not a number"),
        ("a.csv", "system,segment,score\ngamma,1,1\n", "no system named gamma. It has: human"),
        ("a.csv", "system,COMET,BLEURT\nalpha,1,3 pts\n", "“3 pts” is not a number"),
        ("a.csv", "x,y\nu,v\n", "needs the columns system, segment and score"),
        ("a.csv", "x,y\n1,2\n", "does not say whose scores it holds"),
        ("a.seg.score", "alpha 1\nalpha 1\nalpha 1\n", "3 scores for alpha, not 2"),
        ("a.seg.score", "alpha 1\nalpha 1e999\n", "line 2"),
    ],
)
def test_a_bad_file_is_explained_and_stores_nothing(testset, name, text, message):
    with pytest.raises(InputError, match=message):
        imported(testset, name, text)
    assert not score_table(testset.outputs.all()).columns


def test_imports_leave_built_in_scores_alone_and_outlive_a_new_reference(testset):
    imported(testset, "bleu.csv", "system,score\nalpha,7\n")
    add_outputs(testset, Texts([], references={"second": ["one", "two"]}))
    run_jobs()
    table = score_table(testset.outputs.all())
    assert [column.name for column in table.columns] == ["BLEU", "chrF", "TER", "bleu (imported)"]
    assert table.rows["alpha"][-1] == 7


def test_perplexity_is_of_the_total_loss_over_the_total_tokens(testset, api):
    output = testset.outputs.get(system__name="alpha")
    measured = Measurement(metrics()["perplexity"], "lm", np.array([[2.0, 1], [4, 3]]))
    result = as_result(output, measured, {}, aggregation="perplexity", is_style=True)
    result.metric = "Perplexity (LM)"
    result.save()
    found = api.get(f"/api/v1/testsets/{testset.pk}/comparison/").json()
    assert found["systems"]["alpha"]["Perplexity (LM)"]["score"] == pytest.approx(math.exp(1.5))


def test_the_page_imports_and_deletes(testset, editor):
    url, output = f"/testsets/{testset.pk}/scores/new/", testset.outputs.last()
    short = {"action": "align", "output": output.pk, "file": upload("a.txt", "0-1 1-0")}
    assert "a.txt has 1 lines, but there are 2" in editor.post(url, short).text
    editor.post(url, short | {"file": upload("a.txt", "0-1 1-0\n0-1 1-0\n")})
    result = output.results.get()
    assert result.score == -1 and result.metric in editor.get(url).text
    editor.post(f"/testsets/{testset.pk}/scores/delete/", {"name": result.metric})
    assert not output.results.exists()
