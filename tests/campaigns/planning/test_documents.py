"""Document mode, and campaigns on chosen segments. The test sets have documents of three."""

from collections import Counter

import pytest
from django.utils import timezone

from campaigns.collecting import raters
from campaigns.collecting.progress import progress
from campaigns.collecting.seats import LEASE
from campaigns.models import Campaign
from campaigns.planning.planner import Planner
from campaigns.planning.selections import read_numbers, write_numbers
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from tests.builders import ApiClient, make_campaign, make_draft, make_testset
from tests.campaigns.answers import texts, work


def sample(campaign):
    return sorted(segment.number for segment in Planner(campaign).segments)


def test_whole_documents_are_sampled(project):
    numbers = sample(make_draft(make_testset(project, 30), by_document=True, segments=7))
    assert list(Counter((n - 1) // 3 for n in numbers).values()) == [3, 3, 3]


def test_a_test_set_without_documents_is_refused(project):
    with pytest.raises(InputError, match="documents"):
        make_draft(make_testset(project, 2, places=[Place()] * 2), by_document=True)


@pytest.mark.parametrize("protocol", protocols())
def test_a_page_holds_one_document_in_order_with_each_system_in_one_place(project, protocol):
    plan = {"by_document": True, "scores_document": protocol != "postedit"}
    campaign = make_campaign(make_testset(project), protocol, raters_per_item=2, **plan)
    seen = work(campaign.participants.first())
    rows = list(ratings_of(campaign))
    size = 3 + campaign.scores_document
    for first in range(1, len(seen), size):
        page = [r for r in rows if first <= r.number < first + size]
        segments = list(dict.fromkeys(r.segment for r in page))
        assert segments in ([1, 2, 3], [4, 5, 6])
        assert len({(r.system, r.position) for r in page}) == len(texts(seen[first]))
    whole = [(r.segment, r.system, r.score) for r in rows if r.kind == "document"]
    expected = [(n, name, 3) for n in (1, 4) for name in ("alpha", "beta")]
    assert sorted(whole) == expected * campaign.scores_document


def test_outputs_are_merged_only_if_the_whole_document_is_the_same(project):
    outputs = {"a": ["x", "y", "z"], "b": ["x", "y", "z"], "c": ["x", "y", "other"]}
    campaign = make_campaign(make_testset(project, 3, outputs=outputs), raters=1, by_document=True)
    assert len(work(campaign.participants.get())) == 6
    assert Counter(r.system for r in ratings_of(campaign)) == {"a": 3, "b": 3, "c": 3}


def test_the_page_comes_with_the_raters_own_answers_only(project):
    campaign = make_campaign(make_testset(project), raters_per_item=2, by_document=True)
    one, other = campaign.participants.all()
    work(other, lambda item: {"scores": [99]})
    (first,) = work(one, most=1)
    path = f"/api/v1/rate/{first['assignment']}/page/"
    page = ApiClient(one.token).get(path).json()
    assert [item.get("answer", {}).get("scores") for item in page] == [[3], None, None]
    assert ApiClient(other.token).get(path).status_code == 404


def test_an_abandoned_document_is_taken_over_whole(project):
    campaign = make_campaign(make_testset(project, 3, systems="a"), by_document=True)
    leaver, stayer = campaign.participants.all()
    work(leaver, most=2)
    campaign.participants.filter(pk=leaver.pk).update(last_seen=timezone.now() - 2 * LEASE)
    assert [item["source"][-1] for item in work(stayer)] == ["1", "2", "3"]
    found = progress(campaign)
    assert (found.filled, found.planned, len(list(ratings_of(campaign)))) == (3, 3, 5)


def test_a_cap_lets_a_rater_finish_the_document(project):
    one = make_campaign(make_testset(project), by_document=True).participants.first()
    raters.set_cap(one, 2)
    assert len(work(one)) == 3


def test_a_control_is_a_whole_document_too(project):
    plan = {"by_document": True, "scores_document": True, "controls": 0.25}
    campaign = make_campaign(make_testset(project, 9), raters=1, **plan)
    assert len(work(campaign.participants.get())) == 8 * 4
    kinds = Counter(r.kind for r in ratings_of(campaign))
    assert kinds == {"system": 18, "document": 6, "degraded": 3, "repeat": 3}


def test_document_scores_get_their_own_table_and_change_no_mean(project, api):
    campaign = make_campaign(
        make_testset(project), raters=1, by_document=True, scores_document=True
    )
    work(campaign.participants.get(), lambda item: {"scores": [90 if item.get("whole") else 10]})
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert [(s["n"], s["mean"]) for s in results["systems"]] == [(6, 10)] * 2
    assert [(s["n"], s["mean"]) for s in results["documents"]] == [(2, 90)] * 2


def test_a_selection_limits_the_sample_and_brings_its_documents(project):
    testset = make_testset(project, 9)
    assert sample(make_draft(testset, selection=[8, 2])) == [2, 8]
    assert sample(make_draft(testset, selection=[8], by_document=True)) == [7, 8, 9]


def test_lists_of_segments_are_read_as_people_type_them():
    assert read_numbers("7; 1 – 3,\n2 9-8", 9) == [1, 2, 3, 7, 8, 9]
    assert write_numbers([1, 2, 3, 7, 9]) == "1-3, 7, 9"
    for text, reason in (("1-10", "no segment 10"), ("0", "no segment 0"), ("x", "should read")):
        with pytest.raises(InputError, match=reason):
            read_numbers(text, 9)


def test_selected_segments_reach_the_form_and_survive_an_edit(project, editor):
    testset = make_testset(project)
    start = editor.post(f"/testsets/{testset.pk}/campaigns/selected/", {"segments": "5,1,2"})
    path = f"{start.url}&protocol=da"
    form = editor.get(path).context["form"]
    typed = {field.name: field.value() for field in form if field.value() not in (None, False)}
    draft = editor.post(path, typed | {"raters": "1", "controls": "20"}).url
    saved = editor.get(f"{draft}edit/").context["form"].initial
    assert (saved["selection"], saved["controls"]) == ("1-2, 5", 20)
    assert sample(Campaign.objects.get()) == [1, 2, 5]


def in_documents(project, *lengths):
    places = [Place(f"doc{n}") for n, length in enumerate(lengths) for _ in range(length)]
    return make_testset(project, len(places), places=places)


@pytest.mark.parametrize(
    ("plan", "pages"),
    [
        ({}, [(1, 21), (22, 24)]),
        ({"dealing": "shares"}, [(1, 7), (8, 14), (15, 21), (22, 24)]),
        ({"stretch": 20}, [(1, 10), (11, 21), (22, 24)]),
    ],
)
def test_a_long_document_is_cut_into_even_stretches(project, plan, pages):
    planner = Planner(make_draft(in_documents(project, 21, 3), by_document=True, **plan))
    firsts = [batch.pages[0].screens for batch in planner.batches()]
    assert sorted((page[0].segment.number, page[-1].segment.number) for page in firsts) == pages


def test_the_stretches_of_a_document_count_as_one_document(project, api):
    plan = {"by_document": True, "scores_document": True, "stretch": 2}
    campaign = make_campaign(in_documents(project, 6, 2), raters=1, **plan)
    sources = []

    def answer(item):
        """The short document gets 90, and each of the long one's three stretches 10."""
        sources.append(item.get("source") or sources[-1])
        return {"scores": [90 if sources[-1][-1] in "78" else 10]}

    work(campaign.participants.get(), answer)
    whole = [r for r in ratings_of(campaign) if r.kind == "document" and r.system == "alpha"]
    firsts = [(1, "doc0"), (3, "doc0"), (5, "doc0"), (7, "doc1")]
    assert sorted((rating.segment, rating.document) for rating in whole) == firsts
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert [(system["n"], system["mean"]) for system in results["documents"]] == [(2, 50)] * 2
    assert "in stretches of up to 2 segments of their documents" in results["methods"]
    assert "2 documents" in results["methods"]


def test_a_sample_can_be_balanced_by_domain(project):
    domains = ["social"] * 60 + ["news"] * 24 + ["speech"] * 6
    places = [Place(f"doc{n // 3}", domain=domain) for n, domain in enumerate(domains)]
    testset = make_testset(project, 90, places=places)
    for by_document in (False, True):
        draft = make_draft(testset, segments=36, balance_domains=True, by_document=by_document)
        drawn = Counter(domains[number - 1] for number in sample(draft))
        assert drawn == {"social": 15, "news": 15, "speech": 6}


@pytest.mark.parametrize(
    ("plan", "cause"), [({"balance_domains": True}, "domains"), ({"stretch": 2}, "only where")]
)
def test_a_setting_that_could_have_no_effect_is_refused(project, plan, cause):
    with pytest.raises(InputError, match=cause):
        make_draft(make_testset(project), **plan)
