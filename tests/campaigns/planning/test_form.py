"""What the campaign form asks for, and what it chooses by itself."""

import pytest
from bs4 import BeautifulSoup

from campaigns.planning.launch import launch
from campaigns.protocols import protocols
from tests.builders import make_testset, rate
from tests.campaigns.planning.test_settings import send, shown

USUAL = list(protocols()["da"].scale.labels.values())


def address_of(testset, protocol="da"):
    return f"/testsets/{testset.pk}/campaigns/new/?protocol={protocol}"


def create(editor, testset, protocol="da", **typed):
    address = address_of(testset, protocol)
    return send(editor, address, shown(editor.get(address)) | {"raters": "2"} | typed)


def edit(editor, campaign, **typed):
    address = f"/campaigns/{campaign.pk}/edit/"
    return send(editor, address, shown(editor.get(address)) | typed)


def in_sight(page):
    fields = BeautifulSoup(page.text, "lxml").select("main form [name]:not([type=hidden])")
    folds = ((field["name"], field.find_parent("details")) for field in fields)
    return {name for name, fold in folds if not fold or fold.has_attr("open")}


@pytest.mark.parametrize("protocol", protocols())
def test_the_form_asks_for_systems_raters_and_size(project, editor, protocol):
    testset = make_testset(project)
    assert in_sight(editor.get(address_of(testset, protocol))) == {"outputs", "raters", "segments"}
    for raters in ("1", "3"):
        campaign = create(editor, testset, protocol, raters=raters)
        page = editor.get(f"/campaigns/{campaign.pk}/edit/")
        assert in_sight(page) == {"outputs", "raters", "segments"}
    assert campaign.name == f"Test set: {protocols()[protocol].name} (2)"


def test_a_fold_opens_for_an_error_or_a_changed_value(project, editor):
    testset = make_testset(project)
    typed = shown(editor.get(address_of(testset))) | {"raters": "2", "seed": "7", "scale": "x"}
    seen = in_sight(editor.post(address_of(testset), {k: v for k, v in typed.items() if v}))
    assert {"seed", "scale"} <= seen and not {"cap", "name", "goal_kind"} & seen
    seen = in_sight(editor.get(f"/campaigns/{create(editor, testset, cap='99').pk}/edit/"))
    assert "cap" in seen and not {"seed", "scale", "name"} & seen


@pytest.mark.parametrize(
    ("typed", "share"),
    [
        ({}, 0.1),
        ({"segments": "40"}, 0.25),
        ({"selection": "1-8"}, 0.5),
        ({"raters": "1"}, 0),
        ({"raters": "", "crowd_size": "3"}, 0.1),
        ({"raters_per_item": "2"}, 0),
        ({"double_share": ""}, 0),
        ({"double_share": "5", "segments": "40"}, 0.05),
    ],
)
def test_the_share_rated_twice_follows_the_other_fields(project, editor, typed, share):
    testset = make_testset(project, 120)
    assert shown(editor.get(address_of(testset)))["double_share"] == "10.0"
    assert create(editor, testset, **typed).double_share == share


def test_the_form_deals_shares_unless_there_is_a_goal(project, editor):
    testset = make_testset(project, 12)
    campaign = create(editor, testset)
    assert campaign.dealing == "shares"
    assert edit(editor, campaign, goal_kind="best", goal_budget="90").dealing == "pool"
    assert edit(editor, campaign, goal_kind="").dealing == "shares"
    assert edit(editor, campaign, dealing="pool").dealing == "pool"
    assert edit(editor, campaign, segments="5").dealing == "pool"
    assert create(editor, testset, goal_kind="best", goal_budget="90").dealing == "pool"


def test_an_edit_moves_the_suggested_share_but_not_a_chosen_one(project, editor):
    campaign = create(editor, make_testset(project, 40))
    assert edit(editor, campaign, raters="1").double_share == 0
    assert edit(editor, campaign, raters="3").double_share == 0.25
    assert edit(editor, campaign, double_share="30").double_share == 0.3
    assert edit(editor, campaign, segments="10").double_share == 0.3


@pytest.mark.parametrize(("protocol", "size"), [("da", 4), ("da", 30), ("sxs-adequacy", 6)])
def test_the_defaults_give_a_kappa(project, editor, api, protocol, size):
    campaign = create(editor, make_testset(project, size), protocol, raters="3")
    launch(campaign)
    for rater in campaign.participants.all():
        rate(rater, lambda text: 3 * int(text.split()[1]) + int(text[-1]) % 3)
    agreement = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()["agreement"]
    assert agreement["fleiss"] == 1
    assert any(pair["quadratic"] == 1 for pair in agreement["cohen"])


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ({}, protocols()["da"].scale.labels),
        ({"scale": "1-5"}, dict(zip([1, 2, 4, 5], USUAL, strict=True))),
        ({"scale": "0-200"}, dict(zip([0, 66, 134, 200], USUAL, strict=True))),
        ({"scale": "0-1"}, {0: USUAL[0], 1: USUAL[3]}),
        ({"scale": "1-5", "labels": "5 Good"}, {5: "Good"}),
        ({"scale": "1-5", "labels": ""}, {}),
    ],
)
def test_the_default_labels_follow_the_scale(project, editor, typed, labels):
    assert create(editor, make_testset(project), **typed).settings.scale.labels == labels


def test_default_labels_follow_again_and_own_labels_are_never_dropped(project, editor):
    campaign = create(editor, make_testset(project), scale="0-1")
    labels = edit(editor, campaign, scale="1-7").settings.scale.labels
    assert labels == dict(zip([1, 3, 5, 7], USUAL, strict=True))
    edit(editor, campaign, labels="1 Bad\n7 Good")
    address = f"/campaigns/{campaign.pk}/edit/"
    page = editor.post(address, shown(editor.get(address)) | {"scale": "1-5"})
    assert "There is a label for 7, which is off the scale." in page.text
    assert shown(page)["labels"] == "1 Bad\n7 Good"
