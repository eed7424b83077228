"""Ratings are never paid for twice: reuse, added systems, and segments with identical outputs."""

import pytest

from campaigns import deleting
from campaigns.collecting import additions, raters
from campaigns.collecting.progress import progress
from campaigns.collecting.states import set_state
from campaigns.goals.steering import steer_all
from campaigns.models import Campaign
from campaigns.planning.launch import launch
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_campaign, make_draft, make_testset, rate, shown_texts
from tests.campaigns.results.written_ratings import analyze_files

SIZE = 60
OLD = [f"old {n}" for n in range(SIZE)]
NEW = [f"new {n}" if n % 3 == 0 else text for n, text in enumerate(OLD)]  # A third is changed.
CHANGED = {text for text in NEW if text.startswith("new")}


def rate_all(campaign, harshness=0, gain=0, most=None):
    """Returns the texts of each screen. Nothing in a score is left to chance."""

    def score(text):
        kind, number = text.split()
        return 50 + int(number) % 20 + (gain if kind == "new" else 0) - harshness

    campaign.refresh_from_db()
    team = campaign.participants.filter(revoked=False)
    return [shown_texts(each) for rater in team for each in rate(rater, score, most)]


def add_new(testset, texts=NEW, name="v2"):
    (output,) = add_outputs(testset, Texts([], outputs={name: texts}))
    return output


def results(api, campaign, query=""):
    return api.get(f"/api/v1/campaigns/{campaign.pk}/results/{query}").json()


def lead(found, system="v2"):
    (pair,) = found["pairs"]
    return pair["difference"] * (1 if pair["a"] == system else -1)


@pytest.fixture
def first_week(project):
    testset = make_testset(project, SIZE, outputs={"v1": OLD})
    campaign = make_campaign(testset, name="Week 1", dealing="shares")
    rate_all(campaign)
    set_state(campaign, Campaign.State.CLOSED)
    return campaign


def second_week(first_week, **plan):
    testset = make_testset(first_week.project, SIZE, outputs={"v1": OLD, "v2": NEW})
    return make_campaign(testset, **{"name": "Week 2", "reuse": [first_week.pk]} | plan)


def by_adding(first_week, api):
    output = add_new(first_week.testset)
    reply = api.post(f"/api/v1/campaigns/{first_week.pk}/outputs/", {"output": output.pk})
    assert (reply.status_code, reply.json()["state"]) == (201, "open")
    return first_week


@pytest.mark.parametrize("way", ["reuse", "adding"])
@pytest.mark.parametrize("gain", [0, 9])
def test_only_new_texts_are_rated_and_harsher_raters_change_nothing(first_week, api, way, gain):
    campaign = second_week(first_week) if way == "reuse" else by_adding(first_week, api)
    shown = [text for (text,) in rate_all(campaign, harshness=15, gain=gain)]
    anchors = set(shown) - CHANGED
    assert len(shown) == 27 and len(anchors) == 7
    assert all(int(text.split()[1]) % 3 == 0 for text in anchors)
    assert progress(campaign).missing == 0

    found = results(api, campaign)
    assert lead(found) == pytest.approx(gain / 3)
    assert found["pairs"][0]["confirmed"] == bool(gain)
    assert found["ranked_by"] == "adjusted" and "15.0 points harsher" in found["caveats"][0]
    assert [system["segments"] for system in found["systems"]] == [SIZE, SIZE]


@pytest.mark.parametrize("way", ["reuse", "adding"])
def test_unrated_changes_do_not_make_a_version_look_unchanged(first_week, api, tmp_path, way):
    campaign = second_week(first_week) if way == "reuse" else by_adding(first_week, api)
    found = results(api, campaign)
    assert [system["name"] for system in found["systems"]] == ["v1"]
    assert found["caveats"][0].startswith("There is no score for v2")

    new = [text for (text,) in rate_all(campaign, gain=9, most=6) if text in CHANGED]
    set_state(campaign, Campaign.State.CLOSED)
    found = results(api, campaign)
    assert lead(found) == pytest.approx(3, abs=0.2) and 0 < len(new) < len(CHANGED)
    assert found["caveats"][0].startswith(f"Only {len(new) / len(CHANGED):.0%} of the changed")
    path = tmp_path / "ratings.csv"
    path.write_bytes(api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue())
    assert analyze_files(path, protocol="da")["pairs"] == found["pairs"]


def test_an_exclusion_in_the_second_week_does_not_shrink_the_third_weeks_differences(
    first_week, api
):
    second = second_week(first_week, dealing="shares")
    rate_all(second, gain=9)
    third = make_campaign(second.testset, reuse=[second.pk])
    raters.exclude(second.participants.first(), "Careless")
    found = results(api, third)
    assert lead(found) == pytest.approx(3, abs=0.2) and found["pairs"][0]["n"] < SIZE


def test_a_change_of_harshness_is_no_disagreement(first_week, api):
    campaign = second_week(first_week)
    rate_all(campaign, harshness=15)
    agreement = results(api, campaign)["agreement"]
    assert (agreement["pairable_items"], agreement["intra"]["n"]) == (0, 0)


def test_the_plan_the_export_and_the_methods_say_what_is_reused(first_week, api, editor, tmp_path):
    add_new(first_week.testset)
    campaign = make_draft(first_week.testset, reuse=[first_week.pk])
    assert (
        "Reuse saves 53 screens, or 66% of the work" in editor.get(campaign.get_absolute_url()).text
    )
    launch(campaign)
    rate_all(campaign, harshness=15, gain=9)
    found = results(api, campaign)
    assert "60 were reused from “Week 1”" in found["methods"]
    reused = [rating for rating in ratings_of(campaign) if rating.reused_from]
    assert {(r.reused_from, r.rating_round) for r in reused} == {("Week 1", 1)}
    # Two typed names are not known to be one person.
    assert {rating.rater for rating in reused} == {"rater1 (Week 1)", "rater2 (Week 1)"}

    path = tmp_path / "ratings.csv"
    path.write_bytes(api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue())
    assert analyze_files(path, protocol="da")["pairs"] == found["pairs"]
    paid = api.get(f"/api/v1/campaigns/{campaign.pk}/raters/").json()
    assert sum(rater["screens"] for rater in paid) == 27


def test_excluding_and_erasing_reach_reused_ratings(first_week, api):
    campaign = second_week(first_week)
    rate_all(campaign)
    before = sum(system["n"] for system in results(api, campaign)["systems"])
    one, other = first_week.participants.all()
    theirs = sum(rating.rater == "rater1 (Week 1)" for rating in ratings_of(campaign))
    raters.exclude(one, "Careless")
    found = results(api, campaign)
    assert sum(system["n"] for system in found["systems"]) == before - theirs < before
    assert found["excluded"] == [{"name": "rater1 (Week 1)", "reason": "Careless"}]

    deleting.erase_rater(other, comments=True)
    export = api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue().decode()
    assert "Erased rater 1" in export and "rater2 (Week 1)" not in export
    assert "rater2 (Week 1)" not in str(results(api, campaign))


def test_a_projects_rater_keeps_one_name_and_is_excluded_in_both(project, api):
    person = project.people.create(name="Rater A")
    testset = make_testset(project, SIZE, outputs={"v1": OLD})
    first = make_campaign(testset, raters=0, people=[person.pk])
    rate_all(first)
    campaign = second_week(first, raters=0, people=[person.pk])
    rate_all(campaign)
    assert {rating.rater for rating in ratings_of(campaign)} == {"Rater A"}
    raters.exclude(campaign.participants.get(), "Careless")
    assert results(api, campaign)["systems"] == [] != results(api, first)["systems"]


def test_a_third_week_reaches_the_first_through_the_second(first_week, api):
    second = second_week(first_week)
    rate_all(second, harshness=15, gain=9)
    newest = [f"newest {n}" if n % 6 < 2 else text for n, text in enumerate(NEW)]
    testset = make_testset(first_week.project, SIZE, outputs={"v2": NEW, "v3": newest})
    third = make_campaign(testset, reuse=[second.pk], anchor_share=0.5)
    assert [reuse.origin for reuse in third.reuses.all()] == [first_week, second]
    assert len(rate_all(third, harshness=30, gain=9)) == 30
    # Ten of the newest texts lose the gain of 9, and ten replace old ones.
    assert lead(results(api, third), "v3") == pytest.approx(-9 * 10 / SIZE)


def test_segments_are_found_by_their_source_and_a_repeated_one_counts_once(first_week):
    source = ["Another", *(f"source sentence {n}" for n in (3, 2, 2))]
    outputs = {"v2": ["old 0", "old 2", "old 1", "old 1"]}
    testset = make_testset(first_week.project, 4, source=source, outputs=outputs)
    campaign = make_campaign(testset, reuse=[first_week.pk])
    assert sorted(rating.segment for rating in ratings_of(campaign)) == [2, 3]
    assert campaign.planned == 2


def test_a_week_without_changes_has_results_and_no_work(first_week, api, editor):
    testset = make_testset(first_week.project, SIZE, outputs={"v1": OLD, "v2": OLD})
    campaign = make_draft(testset, reuse=[first_week.pk], dealing="shares", controls=0.2)
    assert "raters have nothing to do" in editor.get(campaign.get_absolute_url()).text
    assert editor.get(f"/campaigns/{campaign.pk}/preview/").status_code == 200
    launch(campaign)
    assert rate_all(campaign) == [] and lead(results(api, campaign)) == 0
    assert editor.get(campaign.get_absolute_url()).status_code == 200


def test_too_few_earlier_raters_spare_nothing(first_week):
    assert second_week(first_week, raters_per_item=2).planned == 2 * 80


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"protocol": "esa"}, "its protocol is"),
        ({"scale": "1-5", "labels": {}}, "its scale is 0–100, not 1–5"),
        ({"against": "reference"}, "compared with: source"),
        ({"goal": {"kind": "pair", "budget": 90}}, "cannot reuse"),
        ({"reuse": [999_999]}, "no campaign with the id"),
        ({"target_lang": "nl"}, "other languages"),
    ],
)
def test_unlike_ratings_are_refused(first_week, api, change, cause):
    language = change.pop("target_lang", "de")
    outputs = {"v1": OLD, "v2": NEW}
    testset = make_testset(first_week.project, SIZE, outputs=outputs, target_lang=language)
    ids = [output.pk for output in testset.outputs.filter(is_reference=False)]
    body = {"name": "N", "testset": testset.pk, "protocol": "da", "outputs": ids, "raters": ["a"]}
    reply = api.post("/api/v1/campaigns/", body | {"reuse": [first_week.pk]} | change)
    assert reply.status_code == 400 and cause in reply.json()["reuse"][0]


def test_the_form_offers_earlier_campaigns(first_week, editor):
    address = f"/testsets/{first_week.testset_id}/campaigns/new/?protocol="
    assert "Reuse the ratings of" not in editor.get(f"{address}esa").text
    form = editor.get(f"{address}da").context["form"]
    values = {field.name: field.value() for field in form if field.value() not in (None, False)}
    reply = editor.post(f"{address}da", values | {"raters": "2", "reuse": [first_week.pk]})
    assert Campaign.objects.get(pk=reply.url.split("/")[2]).reuses.get().origin == first_week


def test_reused_ratings_cannot_be_deleted_from_under_a_campaign(first_week, editor):
    campaign = second_week(first_week)
    for holder in (first_week, first_week.testset):
        with pytest.raises(InputError, match="reused in “Week 2”"):
            deleting.delete(holder)
    assert "cannot be deleted" in editor.get(f"/campaigns/{first_week.pk}/delete/").text
    assert len(list(ratings_of(campaign))) == 100
    deleting.delete(first_week.project)
    assert not Campaign._base_manager.exists()


def test_side_by_side_only_pairs_with_a_new_text_are_shown(project, api):
    other = [f"other {n}" for n in range(SIZE)]
    testset = make_testset(project, SIZE, outputs={"v1": OLD, "other": other})
    first = make_campaign(testset, "sxs-adequacy")
    for rater in first.participants.all():
        rate(rater, lambda text: 3)
    output = add_new(testset)
    reusing = make_campaign(testset, "sxs-adequacy", reuse=[first.pk])
    additions.add_outputs(first, [output.pk])
    for campaign in (reusing, first):
        team = campaign.participants.all()
        screens = [
            shown_texts(each) for r in team for each in rate(r, lambda t: 1 + (t in CHANGED))
        ]
        assert len(screens) == 40 and all(CHANGED.intersection(texts) for texts in screens)
        pairs = {frozenset((p["a"], p["b"])): p for p in results(api, campaign)["pairs"]}
        assert abs(pairs[frozenset(("v1", "v2"))]["difference"]) == pytest.approx(1 / 3, abs=0.1)
        assert pairs[frozenset(("v1", "other"))]["difference"] == pytest.approx(0, abs=0.1)


def test_a_system_joins_whole_documents_with_controls(project, api):
    testset = make_testset(project, SIZE, outputs={"v1": OLD})
    plan = {"by_document": True, "scores_document": True, "controls": 0.1, "dealing": "shares"}
    campaign = make_campaign(testset, **plan)
    for rater in campaign.participants.all():
        rate(rater)
    changed = [text if n < 30 else NEW[n] for n, text in enumerate(OLD)]
    additions.add_outputs(campaign, [add_new(testset, changed).pk])
    for rater in campaign.participants.all():
        rate(rater)
    assert progress(campaign).missing == 0
    rows = [rating for rating in ratings_of(campaign) if rating.system == "v2"]
    assert {r.segment: r.target for r in rows if r.kind == "system"} == dict(enumerate(changed, 1))
    assert len([rating for rating in rows if rating.kind == "document"]) == 20
    assert not any(r.rating_round == 2 for r in rows if r.segment <= 30)


def test_harsher_raters_do_not_lower_an_added_systems_document_scores(project, api):
    testset = make_testset(project, SIZE, outputs={"v1": OLD})
    campaign = make_campaign(testset, by_document=True, scores_document=True, dealing="shares")
    for rater in campaign.participants.all():
        rate(rater, lambda text: 70)
    additions.add_outputs(campaign, [add_new(testset).pk])
    for rater in campaign.participants.all():
        rate(rater, lambda text: 55)
    means = [row["mean"] for row in results(api, campaign)["documents"]]
    assert means == pytest.approx([70, 70])


def test_a_worker_finishes_an_addition_that_was_cut_short(first_week, monkeypatch):
    store, calls = additions.store_batches, []

    def store_twice(*arguments):
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls.append(1) or store(*arguments)

    monkeypatch.setattr(additions, "_SEATS_PER_STEP", 3)
    monkeypatch.setattr(additions, "store_batches", store_twice)
    with pytest.raises(KeyboardInterrupt):
        additions.add_outputs(first_week, [add_new(first_week.testset).pk])
    monkeypatch.undo()
    additions.finish_additions()
    additions.settle(first_week)
    shown = [text for (text,) in rate_all(first_week)]
    assert sorted(text for text in shown if text in CHANGED) == sorted(CHANGED)
    assert first_week.planned == SIZE + len(shown) and progress(first_week).missing == 0


def test_what_cannot_be_added_is_refused(first_week, api, editor):
    def refusal(campaign, output):
        reply = api.post(f"/api/v1/campaigns/{campaign.pk}/outputs/", {"output": output.pk})
        assert reply.status_code == 400
        return str(reply.json())

    testset = first_week.testset
    assert "already" in refusal(first_week, first_week.outputs().get())
    assert "does not belong" in refusal(first_week, make_testset(testset.project).outputs.first())
    output = add_new(testset)
    assert "draft" in refusal(make_draft(testset), output)
    with_goal = make_campaign(testset, goal={"kind": "best", "budget": 100})
    assert "goal" in refusal(with_goal, add_new(testset, name="v3"))
    address = f"/campaigns/{first_week.pk}/systems/"
    assert "27 more ratings" in editor.post(address, {"output": output.pk}, follow=True).text


@pytest.mark.parametrize(
    "plan", [{"skip_identical": True}, {"goal": {"kind": "pair", "budget": 99}}]
)
def test_identical_outputs_need_no_rater_and_count_as_ties(project, api, tmp_path, plan):
    campaign = make_campaign(make_testset(project, SIZE, outputs={"v1": OLD, "v2": NEW}), **plan)
    shown = [text for (text,) in rate_all(campaign, gain=9)]
    assert len(shown) == 40 and all(int(text.split()[1]) % 3 == 0 for text in shown)
    found = results(api, campaign)
    (pair,) = found["pairs"]
    assert (lead(found), pair["same"], pair["n"]) == (pytest.approx(3), 40, SIZE)
    first, second = (system["adjusted"] for system in found["systems"])
    assert first - second == pytest.approx(3) and "67% of the sampled" in found["methods"]
    path = tmp_path / "ratings.csv"
    path.write_bytes(api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue())
    assert analyze_files(path, protocol="da")["pairs"] == found["pairs"]


def test_a_goal_shows_the_difference_that_its_results_do(project, api):
    testset = make_testset(project, SIZE, outputs={"v1": OLD, "v2": NEW})
    campaign = make_campaign(testset, goal={"kind": "pair", "budget": 99})
    rate_all(campaign, gain=9)
    steer_all()
    (shown,) = api.get(f"/api/v1/campaigns/{campaign.pk}/goal/").json()["standing"]["pairs"]
    (pair,) = results(api, campaign)["pairs"]
    assert shown["lead"] == pytest.approx(3)
    assert shown["test_set_low"] == pytest.approx(pair["test_set_low"])
    assert shown["test_set_low"] < 3 < shown["test_set_high"]


def test_a_skipped_segment_is_rated_once_an_added_system_differs_on_it(project, api):
    testset = make_testset(project, SIZE, outputs={"v1": OLD, "v2": NEW})
    campaign = make_campaign(testset, skip_identical=True)
    rate_all(campaign)
    additions.add_outputs(campaign, [add_new(testset, ["old 0", "new 1", *OLD[2:]], "v3").pk])
    assert sorted(rate_all(campaign)) == [["new 1"], ["old 1"]]
    assert campaign.identical_share == pytest.approx(39 / SIZE)


def test_wholly_identical_systems_leave_nothing_to_rate(project):
    testset = make_testset(project, SIZE, outputs={"v1": OLD, "v2": OLD})
    with pytest.raises(InputError, match="nothing to rate"):
        make_draft(testset, skip_identical=True)
