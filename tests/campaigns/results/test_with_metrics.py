import numpy as np
import pytest

import evalsite
from evalsite.common.errors import InputError
from mtcore.metrics.external import mean_statistics
from mtcore.scoring.measurements import store_statistics
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_testset, rate, upload
from tests.campaigns.results.written_ratings import analyze_files, by_name

SIZE, RATED = 200, 40
SYSTEMS = ("alpha", "beta")
QUALITY = np.random.default_rng(0).integers(20, 80, (SIZE, 2)) + np.array([8, 0])
METRIC = QUALITY + np.random.default_rng(1).normal(0, 3, (SIZE, 2)) + [0, 30]  # It favours beta.


def quality(text):
    _, system, _, number = text.split()
    return int(QUALITY[int(number) - 1, int(system)])


def store(testset, scores, name="Simulated"):
    for system, own in zip(SYSTEMS, scores.T, strict=True):
        output = testset.outputs.get(system__name=system)
        store_statistics(output, name, mean_statistics(own), aggregation="mean", signature="")


def sampled(testset, **plan):
    campaign = make_campaign(testset, raters=1, **{"segments": RATED} | plan)
    rate(campaign.participants.get(), quality)
    return campaign


def results_of(api, campaign):
    return api.get(f"/api/v1/campaigns/{campaign}/results/").json()


def assert_close_to_the_truth(found):
    systems = by_name(found["systems"])
    assert [systems[name]["estimate"] for name in SYSTEMS] == pytest.approx(
        QUALITY.mean(0), abs=1.2
    )
    assert (found["segments"], found["rated_segments"]) == (SIZE, RATED)
    assert 3 * found["ratings"] < found["worth"] < 2 * SIZE


def test_new_scores_add_estimates_and_change_no_other_figure(api, editor, project):
    testset = make_testset(project, SIZE)
    campaign = sampled(testset)
    before = results_of(api, campaign.pk)
    store(testset, METRIC)
    after = results_of(api, campaign.pk)
    found = after.pop("with_metrics")
    assert_close_to_the_truth(found)
    assert found["pairs"][0]["ahead"] == "alpha"
    assert "the scores of Simulated as control variates" in after["methods"]
    assert after | {"methods": ""} == before | {"methods": ""}
    page = editor.get(f"/campaigns/{campaign.pk}/results/").text
    assert f"the 80 ratings are worth about {found['worth']}" in page

    store(testset, np.random.default_rng(2).permutation(METRIC))
    useless = results_of(api, campaign.pk)
    assert useless["with_metrics"]["worth"] <= 81
    assert "control variates" not in useless["methods"]


def test_the_estimate_is_for_the_segments_that_could_be_drawn(api, project):
    places = [Place(origlang="en" if n < 150 else "de") for n in range(SIZE)]
    testset = make_testset(project, SIZE, places=places)
    store(testset, METRIC)
    assert results_of(api, sampled(testset).pk)["with_metrics"]["segments"] == 150


@pytest.mark.parametrize(
    "plan", [{"segments": 10}, {"segments": None, "selection": [*range(1, 31)]}, {"segments": 39}]
)
def test_only_a_random_part_of_some_size_is_sharpened(api, project, plan):
    testset = make_testset(project, 40)
    store(testset, METRIC[:40])
    assert "with_metrics" not in results_of(api, sampled(testset, **plan).pk)


def ratings_table(numbers=range(3, SIZE + 1, 5)):
    rows = [f"r,{n},{s},{QUALITY[n - 1, i]}" for n in numbers for i, s in enumerate(SYSTEMS)]
    return "\n".join(["rater,segment,system,score", *rows])


def test_imported_ratings_are_sharpened_and_a_chosen_sample_is_pointed_out(api, editor, project):
    testset = make_testset(project, SIZE)
    store(testset, METRIC)
    worst = np.argsort(QUALITY[:, 0])[:RATED] + 1
    for table, is_chosen in ((ratings_table(), False), (ratings_table(worst), True)):
        body = {"name": "I", "protocol": "da", "testset": testset.pk}
        body["file"] = upload("ratings.csv", table)
        campaign = api.post("/api/v1/imports/", body, format="multipart").json()["id"]
        if not is_chosen:
            assert_close_to_the_truth(results_of(api, campaign)["with_metrics"])
        page = editor.get(f"/campaigns/{campaign}/results/").text
        assert ("no random sample" in page) == is_chosen


FILES = {
    "m.seg.score": [
        f"{s}\t{value}" for s, own in zip(SYSTEMS, METRIC.T, strict=True) for value in own
    ],
    "wide.csv": ["segment;Alpha;Beta", *(f"{n};{a};{b}" for n, (a, b) in enumerate(METRIC, 1))],
    "long.tsv": [
        "System\tSegment\tScore",
        *(
            f"{s}\t{n + 1}\t{METRIC[n, i]}"
            for n in reversed(range(SIZE))
            for i, s in enumerate(SYSTEMS)
        ),
    ],
}


@pytest.mark.parametrize("name", FILES)
def test_the_command_and_python_take_files_of_scores(tmp_path, name):
    (tmp_path / "ratings.csv").write_text(ratings_table())
    (tmp_path / name).write_text("\n".join(FILES[name]))
    found = analyze_files(tmp_path / "ratings.csv", scores=[str(tmp_path / name)])["with_metrics"]
    assert_close_to_the_truth(found)
    analysis = evalsite.analyze(tmp_path / "ratings.csv", "da", scores=tmp_path / name)
    assert analysis.figures["with_metrics"] == found


def test_scores_that_cannot_be_used_say_why(tmp_path):
    ratings, scores = tmp_path / "ratings.csv", tmp_path / "wide.csv"
    ratings.write_text(ratings_table(range(1, 41)))
    scores.write_text("\n".join(FILES["wide.csv"][:41]))
    warnings = evalsite.analyze(ratings, "da", scores=scores).warnings
    assert "The metric scores were not used: nearly all of their segments are rated." in warnings
    scores.write_text("\n".join(FILES["wide.csv"][:21]))
    with pytest.raises(InputError, match="segment 21"):
        evalsite.analyze(ratings, "da", scores=scores)
    scores.write_text("\n".join([*FILES["wide.csv"], "Total;9000;9500"]))
    with pytest.raises(InputError, match="Total"):
        evalsite.analyze(ratings, "da", scores=scores)
