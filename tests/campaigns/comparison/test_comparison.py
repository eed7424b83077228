"""The comparison pages and their API, on a test set small enough to work out by hand."""

import html
import re
from unittest.mock import Mock

import pytest
import sacrebleu
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns.comparison import findings
from campaigns.comparison.differences import marked
from campaigns.ratings.importing import Import, import_ratings
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics.style import tagging
from mtcore.models import Job
from mtcore.scoring.measurements import store_statistics
from mtcore.scoring.scores import request_metrics
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_campaign, make_testset, rate, run_jobs

REFERENCE = ["der Hund bellt sehr laut", "die Katze schläft gern", "es regnet heute stark", "ja"]
SECOND = ["ein Hund bellt laut auf", "eine Katze ruht sich aus", None, None]
GOOD = ["der Hund bellt sehr laut", "die Katze schläft viel", "heute <b>Regen</b>", "ja"]
POOR = ["der Köter bellt", "Katze ruht sich aus", "es regnet heute stark", "ja"]
RATINGS = {"good": [6, 5, 2, 6], "$poor_$": [3, 5, 1, None]}


@pytest.fixture
def testset(project):
    places = [
        Place(origlang=o, domain=d) for o, d in zip(["en", "en", "de", "de"], "abab", strict=True)
    ]
    outputs, references = {"good": GOOD, "$poor_$": POOR}, {"first": REFERENCE, "second": SECOND}
    testset = make_testset(project, 4, places=places, outputs=outputs, references=references)
    rows = [f"r,{n},{name},{s}" for name, row in RATINGS.items() for n, s in enumerate(row, 1) if s]
    rows += ["harsh,1,good,0", "harsh,4,$poor_$,0"]
    file = InputFile("r.csv", "\n".join(["rater,segment,system,score", *rows]).encode())
    campaign = import_ratings(Import(project, "Rated", [file], "sxs-adequacy", testset=testset))
    campaign.participants.filter(name="harsh").update(excluded=True)
    run_jobs()
    return testset


@pytest.fixture
def get(api, testset):
    return lambda route, **query: api.get(f"/api/v1/testsets/{testset.pk}/{route}/", query).json()


def chrf(output, reference, *indices):
    pick = lambda texts: [texts[index] for index in indices]  # noqa: E731
    return pytest.approx(sacrebleu.corpus_chrf(pick(output), [pick(reference)]).score)


def test_each_part_is_scored_as_if_it_were_the_whole(get, testset):
    first = testset.outputs.get(system__name="first").pk
    found = get("comparison", metric="chrf", reference=first)
    parts = {p["label"]: p["scores"]["good"] for kind in found["breakdowns"].values() for p in kind}
    assert parts["German original"] == chrf(GOOD, REFERENCE, 2, 3)
    assert parts["a"] == chrf(GOOD, REFERENCE, 0, 2)
    assert parts["second"] == chrf(GOOD, SECOND, 0, 1)
    assert parts["1–10 words"] == found["systems"]["good"]["chrf"]["score"] == parts["first"]
    assert "nrefs:1" in found["systems"]["good"]["bleu"]["signature"]
    assert "nrefs:var" in get("comparison")["systems"]["good"]["bleu"]["signature"]
    narrowed = get("comparison", reference=first, origlang="en", domain="b")
    assert narrowed["systems"]["good"]["chrf"]["score"] == chrf(GOOD, REFERENCE, 1)


def test_two_systems_are_binned_where_both_were_rated(get, testset):
    found = get("comparison", metric="chrf", reference=testset.outputs.first().pk)
    assert found["systems"]["good"]["human"]["score"] == 19 / 4  # Without the excluded rater.
    good, poor = found["adequacy"]["systems"]
    assert good["counts"] == {"low": 1, "medium": 0, "high": 2}
    assert found["adequacy"]["both"]["shares"] == {"low": 1 / 3, "medium": 0, "high": 1 / 3}
    assert poor["scores"]["high"] == chrf(POOR, REFERENCE, 1) and poor["scores"]["medium"] is None


def test_the_browser_sorts_searches_and_filters(get):
    def selection(**query):
        return get("side-by-side", **query)["selection"]

    assert selection(metric="ter", sort="first")[0] == selection(sort="second")[-1] == 1
    assert selection(metric="human", sort="gap") == [1, 3, 2, 4]
    assert selection(search="KÖTER") == [1] and selection(search="nowhere") == []
    assert selection(search="a", origlang="de", show="low") == [3]
    assert selection(show="different", limit=2) == [1, 2]
    assert selection(show="disputed", metric="chrf") == [3]
    assert selection(ngram="sehr laut") == [1]
    good, poor = ({n["text"] for n in side["ngrams"]} for side in get("ngrams")["systems"])
    assert (
        {"Hund", "sehr laut"} <= good and "regnet" in poor and not {"bellt", "viel"} & (good | poor)
    )


def test_differences_keep_the_text_whole():
    pieces = [("Der ", False), ("alte  Hund", True), (" bellt.", False)]
    assert marked("Der alte  Hund bellt.", "Der Köter bellt.") == pieces
    assert marked("我喜欢猫", "我喜欢狗") == [("我喜欢", False), ("猫", True)]


def test_pages_and_downloads(editor, testset):
    url = f"/testsets/{testset.pk}"
    assert "but cannot be told apart from" in editor.get(f"{url}/compare/").text
    assert r"\$poor\_\$" in editor.get(f"{url}/compare/parts-origin.tex").text
    assert "$poor_$" in editor.get(f"{url}/compare/ranking-chart.svg").text
    assert editor.get(f"{url}/meta-evaluation/scatter-systems.pdf").content.startswith(b"%PDF")
    assert "With 2 systems this says little" in editor.get(f"{url}/meta-evaluation/").text
    page = editor.get(f"{url}/side-by-side/?show=different").text
    assert "<b>Regen" not in page and 'name="segments" value="1-3"' in page
    assert editor.get(f"{url}/compare/nothing.csv").status_code == 404


@pytest.mark.parametrize("page", ["compare", "style", "side-by-side", "meta-evaluation"])
def test_pages_explain_a_bad_query_and_survive_an_empty_choice(editor, project, testset, page):
    request_metrics(testset, ["ttr", "length-ratio"])
    run_jobs()
    url = f"/testsets/{testset.pk}/{page}/"
    assert editor.get(url, {"outputs": "999999", "metric": "x"}).status_code == 422
    alone = {"outputs": testset.outputs.last().pk, "sort": "gap"}
    uncovered = {"reference": testset.outputs.all()[1].pk, "origlang": "de", "sort": "gap"}
    assert [editor.get(url, query).status_code for query in (alone, uncovered)] == [200, 200]
    for bare in (
        make_testset(project, systems=(), references={}),
        make_testset(project, references={}),
    ):
        assert editor.get(f"/testsets/{bare.pk}/{page}/").status_code == 200


def test_no_sentence_is_tagged_twice_even_after_a_new_reference(api, testset, get, monkeypatch):
    tagged, tag = [], tagging._tag
    monkeypatch.setattr(
        tagging, "_tag", lambda name, texts: tagged.extend(texts) or tag(name, texts)
    )
    wanted = {"metrics": ["pos-ter-source", "pos-ter-reference"]}
    assert api.post(f"/api/v1/testsets/{testset.pk}/metrics/", wanted).status_code == 202
    run_jobs()
    add_outputs(testset, Texts([], references={"third": POOR}))
    run_jobs()
    assert len(tagged) == len(set(tagged)) == 14
    assert get("comparison")["systems"]["$poor_$"]["pos-ter-reference"]["score"] == 0
    first = get("side-by-side")["segments"][0]["outputs"][0]["tags"][0]
    assert first == {"word": "der", "universal": "DET", "fine": "ART"}


def test_a_very_long_segment_is_named_and_the_rest_is_scored(project, editor):
    testset = make_testset(
        project, 2, outputs={"runaway": ["a", "the " * 6000], "sound": ["a", "b"]}
    )
    run_jobs()
    scored = set(testset.outputs.values_list("system__name", "results__metric"))
    assert {("runaway", "bleu"), ("sound", "ter")} <= scored and ("runaway", "ter") not in scored
    assert Job.objects.get().state == "failed"
    assert "Segment 2 of runaway" in editor.get(f"/testsets/{testset.pk}/compare/").text


def test_a_metric_that_scored_fewer_systems_is_not_ranked_with_the_others(editor, testset, get):
    request_metrics(testset, ["cer"], [testset.outputs.last().pk])
    run_jobs()
    assert get("meta-evaluation")["metrics"][-1]["metric"] == "cer"
    page = editor.get(f"/testsets/{testset.pk}/meta-evaluation/").text
    assert "for some of these systems: CER." in page


def test_excluding_a_rater_shows_at_once(get, testset):
    assert get("comparison")["systems"]["good"]["human"]["score"] == 19 / 4
    testset.campaigns.get().participants.update(excluded=False)
    assert get("comparison")["systems"]["good"]["human"]["score"] == 16 / 4


def test_a_comparison_is_computed_again_only_when_scores_or_ratings_change(
    get, testset, monkeypatch
):
    computed = Mock(wraps=findings.compare)
    monkeypatch.setattr(findings, "compare", computed)
    good = testset.outputs.get(system__name="good")

    def with_scores(*scores):
        rows = [[score, 1] for score in scores]
        store_statistics(good, "judge", rows, aggregation="mean", signature="")
        return get("comparison", metric="judge", domain="a")["systems"]["good"]["judge"]["score"]

    assert get("comparison") == get("comparison") and computed.call_count == 1
    testset.campaigns.get().participants.update(excluded=False)
    get("comparison")
    assert computed.call_count == 2
    assert (with_scores(1, 2, 3, 4), with_scores(2, 1, 4, 3)) == (2, 3)


@pytest.mark.parametrize("page", ["compare", "side-by-side"])
def test_a_cached_page_reads_no_segments(editor, testset, page):
    url = f"/testsets/{testset.pk}/{page}/?domain=a&length=1-10"
    editor.get(url)
    with CaptureQueriesContext(connection) as queries:
        assert "German original" in editor.get(url).text
    assert not [query for query in queries if "mtcore_segment" in query["sql"]]


def test_an_error_is_shown_with_its_own_message_and_waiting_is_no_error(
    editor, api, testset, monkeypatch
):
    url = f"/testsets/{testset.pk}/compare/"
    monkeypatch.setattr(pool, "ask", Mock(side_effect=InputError("The work was stopped.")))
    failed = editor.get(url)
    assert failed.status_code == 422 and "The work was stopped." in failed.text
    monkeypatch.setattr(pool, "ask", Mock(side_effect=pool.Busy))
    for waiting in (editor.get(url), api.get(f"/api/v1/testsets/{testset.pk}/comparison/")):
        assert waiting.status_code == 503 and waiting["Retry-After"]
        assert "being computed" in waiting.text


def test_a_new_campaign_takes_neither_the_default_nor_a_pages_downloads(editor, get, testset):
    before = get("comparison")["adequacy"]
    page = editor.get(f"/testsets/{testset.pk}/compare/").text
    link = html.unescape(re.search(r'href="([^"]*adequacy-shares.csv[^"]*)"', page)[1])
    table = editor.get(link).content
    campaign = make_campaign(testset)
    assert before and get("comparison")["adequacy"] == before
    rate(campaign.participants.first())
    assert get("comparison")["adequacy"] != before
    assert editor.get(link).content == table
