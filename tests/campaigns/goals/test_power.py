import numpy as np
import pytest
from statsmodels.stats.power import TTestPower

from campaigns.collecting.states import set_state
from campaigns.models import Judgement
from campaigns.ratings.importing import Import, import_ratings
from campaigns.results.stats.power import Outlook
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_testset, rate
from tests.campaigns.answers import results_of
from tests.campaigns.goals import simulated
from tests.campaigns.goals.promises import confirmed_share
from tests.campaigns.goals.raters import Raters


@pytest.mark.parametrize(
    ("difference", "systems", "chance"), [(5, 2, 0.8), (2, 6, 0.9), (30, 2, 0.8)]
)
def test_without_documents_the_segments_are_those_of_statsmodels(difference, systems, chance):
    outlook = Outlook(25, 0, systems)
    expected = TTestPower().solve_power(difference / 25, alpha=outlook.level, power=chance)
    assert outlook.segments_needed(difference, chance) == np.ceil(expected)


def test_the_real_verdict_has_the_promised_power_and_a_paired_t_tests_plan_lacks_it():
    outlook = Outlook(25, 7, 2, (20,) * 12)
    segments = outlook.segments_needed(10, 0.8)
    assert confirmed_share(outlook, segments, 10, runs=60) == pytest.approx(0.8, abs=0.13)
    assert outlook.power(Outlook(25, 0, 2).segments_needed(10, 0.8), 10) < 0.6


def test_a_goal_decides_within_the_segments_that_the_planner_names():
    segments = Outlook(25, 0, 2).segments_with_goal(5, 0.8, span=100)
    differences = np.random.default_rng(1).normal(5, 25, (segments, 500))
    assert 0.8 <= (simulated.follow(differences, 0.05, 100).low > 0).mean() < 0.92
    segments = Outlook(23, 4, 2, (40,) * 4).segments_with_goal(8, 0.8, span=100)
    assert simulated.claims([40] * round(segments / 40), [8, 0], luck=4, runs=100)[0] >= 0.8


def ask(editor, testset, also=None, **fields):
    query = {f"power-{name}": value for name, value in ({"chance": "0.8"} | fields).items()}
    query |= {"protocol": "da", "outputs": [1, 2]} | (also or {})
    return editor.get(f"/testsets/{testset.pk}/power/", query)


def in_documents(project, size, documents):
    places = [Place(f"d{n % documents}" if documents else "") for n in range(size)]
    return make_testset(project, size, places=places)


def test_the_form_turns_a_difference_into_ratings_hours_and_money(editor, project):
    testset = in_documents(project, 6, documents=0)
    page = ask(editor, testset, difference=5, seconds=36, rate=50)
    need = page.context
    assert (need["segments"], need["ratings"], need["total_seconds"]) == (199, 398, 398 * 36)
    assert need["money"] == pytest.approx(199)
    assert "This test set has only 6 segments." in page.text
    curve = editor.get(f"/testsets/{testset.pk}/power/power.svg?{page.context['query']}")
    assert b"Power (%)" in curve.content
    assert "more than 1,000,000 segments" in ask(editor, testset, difference=0.001).text
    assert "Enter a number" in ask(editor, testset, difference="inf").text


@pytest.mark.parametrize(("documents", "lacks"), [(1, True), (4, True), (100, False)])
def test_the_form_says_when_documents_are_lacking_and_not_ratings(
    editor, project, documents, lacks
):
    page = ask(editor, in_documents(project, 400, documents), difference=5)
    assert ("You need more documents, not more ratings" in page.text) is lacks
    assert (page.context["documents_needed"] > documents) is lacks
    assert ("In documents of 10 segments" in page.text) is lacks
    assert 199 < page.context["in_short_documents"] < 330
    assert "To show it only for this test set, 189 segments are enough" in page.text


def test_whole_documents_take_more_segments_and_luck_is_part_of_the_spread(editor, project):
    testset = in_documents(project, 600, 60)
    whole = ask(editor, testset, {"by_document": "on"}).context
    assert whole["segments"] > 1.2 * ask(editor, testset).context["segments"]
    assert "must be under 17.7" in ask(editor, testset, luck=18).text
    query = whole["query"].replace("luck=4", "luck=40")
    assert editor.get(f"/testsets/{testset.pk}/power/power.svg?{query}").status_code == 404


def test_a_pilot_gives_the_spread_and_the_time_without_its_breaks(editor, project):
    testset = in_documents(project, 60, documents=0)
    pilot = make_campaign(testset)
    assert "too few segments" in ask(editor, testset, basis=pilot.pk).text
    Raters(pilot, quality=[0, 0], noise=5).work()
    with_breaks = Judgement.objects.values_list("pk", flat=True)[:9]
    Judgement.objects.filter(pk__in=list(with_breaks)).update(seconds=1800)
    set_state(pilot, "closed")
    (row,) = results_of(pilot)["detectable"]
    found = ask(editor, testset, basis=pilot.pk, difference=row["difference"]).context
    assert found["spread"] == pytest.approx(5 * 2**0.5, rel=0.2)
    assert found["seconds"] == Raters.SECONDS
    assert found["segments"] == pytest.approx(60, abs=1)


def test_a_plan_from_a_pilot_with_luck_agrees_with_what_the_pilot_could_detect(editor, project):
    testset, random = in_documents(project, 40, documents=8), np.random.default_rng(1)
    pilot, luck = make_campaign(testset, raters=1), random.normal(50, 9, (2, 8))

    def score(text):
        _, system, _, number = text.split()
        return round(random.normal(luck[int(system), int(number) % 8], 6))

    rate(pilot.participants.get(), score)
    (pair,) = results_of(pilot)["pairs"]
    found = ask(editor, testset, basis=pilot.pk, difference=pair["detectable"]).context
    assert found["luck"] > 0.3 * found["spread"]
    assert found["power_of_all"] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("plan", "ratings"),
    [
        (
            {"raters_per_item": 2, "double_share": 10},
            2 * 398,
        ),  # The form then leaves the share out.
        ({"double_share": 10}, 398 + 2 * 20),
        ({"double_share": 10, "raters": "2"}, 398 + 2 * 20),
        ({"double_share": 10, "raters": "1"}, 398),
        ({"controls": 20}, 498),
        ({"protocol": "sxs-adequacy", "baseline": 1, "scale": "0-100", "raters_per_item": 3}, 597),
    ],
)
def test_the_ratings_include_the_forms_overlap_and_controls(editor, project, plan, ratings):
    found = ask(editor, in_documents(project, 6, documents=0), plan, spread=25, seconds=10).context
    assert (found["segments"], found["ratings"]) == (199, ratings)
    assert found["total_seconds"] == 10 * ratings


def test_the_difference_follows_the_forms_scale(editor, project):
    testset = in_documents(project, 6, documents=0)
    found = ask(editor, testset, {"scale": "1-5"}).context
    assert (found["difference"], found["spread"], found["segments"]) == (0.2, 1, 199)
    assert "so large on a scale of 1–5" in ask(editor, testset, {"scale": "1-5"}, difference=5).text
    assert "is not a scale" in ask(editor, testset, {"scale": "1-"}).text
    assert "Controls (%): Ensure this value" in ask(editor, testset, {"controls": 100}).text


def test_only_the_segments_that_can_be_rated_are_counted(editor, project):
    places = [Place(f"d{n // 4}", origlang="en" if n < 12 else "de") for n in range(24)]
    outputs = {"all": ["x"] * 24, "some": [None] * 2 + ["y"] * 22}
    testset = make_testset(project, 24, places=places, outputs=outputs)
    chosen = {"outputs": [output.pk for output in testset.outputs.filter(is_reference=False)]}
    for plan, left in (
        ({}, "22 segments in 6 documents"),
        ({"only_original": "on"}, "10 segments in 3 documents"),
        ({"selection": "5-6, 24"}, "3 segments in 2 documents"),
    ):
        page = editor.post(f"/testsets/{testset.pk}/power/?protocol=da", chosen | plan)
        assert f"These settings leave only {left}" in page.text
    assert "sizes=1x1-1x2" in page.context["query"]


def test_short_stretches_meet_more_documents_and_so_take_fewer_segments(editor, project):
    testset = in_documents(project, 1200, 30)
    pooled, shared, single = (
        ask(editor, testset, {"by_document": "on"} | plan).context["segments"]
        for plan in ({}, {"dealing": "shares"}, {"stretch": 1})
    )
    assert pooled > 1.3 * shared > 1.3 * single
    assert single == ask(editor, testset).context["segments"]


def test_wmt18s_breaks_do_not_count_as_time_per_rating(editor, project, shared):
    """Its mean is 188 s, because a few screens were left open for a day."""
    files = [InputFile.open(shared / "data/wmt18-ende/ratings.csv")]
    basis = import_ratings(Import(project, "WMT18", files, "da", None))
    found = ask(editor, in_documents(project, 6, documents=0), basis=basis.pk).context
    assert found["seconds"] == pytest.approx(23, abs=1)
    assert 2 <= found["total_seconds"] / 3600 <= 4


def test_several_translations_on_a_screen_take_fewer_ratings_and_less_time(editor, project):
    testset = make_testset(project, 6, list("abcdef"), places=[Place()] * 6)
    chosen = {"outputs": [output.pk for output in testset.outputs.filter(is_reference=False)]}
    path = f"/testsets/{testset.pk}/power/?protocol=esa"
    one, three = (editor.post(path, chosen | {"per_screen": n}).context for n in (1, 3))
    assert one["ratings"] == 3 * three["ratings"]
    assert one["total_seconds"] / 3 < three["total_seconds"] < one["total_seconds"]
