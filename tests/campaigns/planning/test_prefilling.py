import io
import json
from functools import partial
from random import Random

import pandas as pd
import pytest
from django.urls import reverse

from campaigns import deleting
from campaigns.collecting import answers, blinding
from campaigns.collecting.additions import add_outputs
from campaigns.models import Campaign, Prefill
from campaigns.planning import copying
from campaigns.planning.controls import degraded
from campaigns.planning.drafts import workload_of
from campaigns.planning.launch import launch
from campaigns.planning.planner import Planner
from campaigns.planning.prefilling import carried_over, unmarked_place
from campaigns.protocols import protocols
from campaigns.protocols.prefilled import Fitter, review
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from evalsite.common.scripts import pieces
from mtcore.models import MetricResult, System
from tests.builders import make_campaign, make_draft, upload
from tests.campaigns.planning.judged import (
    accepting,
    careful,
    check,
    judge,
    judged_testset,
    text_of,
    wrong_word,
)
from tests.campaigns.results.written_ratings import analyze_files, by_name


@pytest.fixture
def testset(project):
    return judged_testset(project)


def prefilled(testset, protocol="esa", raters=1, **plan):
    return make_campaign(testset, protocol, raters, **{"prefill": "judge", "planted": 0} | plan)


def results_of(api, campaign):
    return api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()


def span(start, end, severity="minor", category="", side="target"):
    return {"side": side, "start": start, "end": end, "severity": severity, "category": category}


def candidates(campaign, **filters):
    return [each for item in campaign.items.filter(**filters) for each in item.candidates]


def test_raters_get_the_judges_spans_and_neither_its_scores_nor_its_reasons(testset):
    campaign = prefilled(testset)
    sent = check(campaign.participants.get())
    by_text = {item["candidates"][0]["text"]: item["candidates"][0] for item in sent}
    assert by_text[text_of(0, 1)] == {"text": text_of(0, 1), "spans": [wrong_word(text_of(0, 1))]}
    assert by_text[text_of(0, 3)]["spans"] == []
    assert by_text[text_of(0, 5)]["spans"] is None
    assert not any("answer" in item for item in sent)
    assert "only suggestions" in blinding.instructions_for_rater(campaign)[-1]


def test_the_form_offers_the_judge_and_the_plan_counts_the_texts(editor, testset):
    url = reverse("new-campaign", args=[testset.pk])
    assert "Pre-filled spans" not in editor.get(url, {"protocol": "da"}).text
    assert "The LLM judge (judge-7b), a model" in editor.get(url, {"protocol": "esa"}).text
    outputs = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    form = {"outputs": outputs, "raters": "r", "prefill": "judge", "planted": "0"}
    page = editor.post(f"{url}?protocol=esa", form, follow=True).text
    assert "Of the 60 translations, 32 have spans and 16 were found free of errors." in page
    assert "12 translations were not examined" in page
    draft = Campaign.objects.get()
    assert (
        editor.get(reverse("edit-campaign", args=[draft.pk])).context["form"].initial["planted"]
        == 0
    )


def test_the_form_has_no_such_setting_without_an_origin(editor, project):
    testset = judged_testset(project, findings=None)
    page = editor.get(reverse("new-campaign", args=[testset.pk]), {"protocol": "esa"}).text
    assert "Pre-filled spans" not in page


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"protocol": "da"}, "marks no errors"),
        ({"prefill": "nonsense"}, "Give prefill as judge"),
        ({"prefill": 999}, "Give prefill as judge"),
        ({"planted": 0.9}, "0.5"),
    ],
)
def test_the_api_refuses_what_cannot_be_prefilled(api, testset, given, message):
    outputs = list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True))
    body = {"name": "C", "testset": testset.pk, "protocol": "esa", "outputs": outputs}
    reply = api.post("/api/v1/campaigns/", body | {"raters": ["r"], "prefill": "judge"} | given)
    assert (reply.status_code, message in reply.text) == (400, True)


def test_every_system_needs_the_same_judge(testset):
    beta = testset.outputs.get(system__name="beta")
    judge(beta, model="another")
    with pytest.raises(InputError, match="different models: another, judge-7b"):
        make_draft(testset, "esa", prefill="judge")
    beta.results.all().delete()
    with pytest.raises(InputError, match="has not scored beta"):
        make_draft(testset, "esa", prefill="judge")


def test_a_drafts_plan_follows_the_judge(testset):
    draft = make_draft(testset, "esa", prefill="judge")
    for output in draft.outputs():
        judge(output, lambda number, text: [])
    assert workload_of(draft).prefilled["clean"] == 60
    MetricResult.objects.filter(metric="judge").delete()
    assert "has not scored" in workload_of(draft).problem
    with pytest.raises(InputError, match="has not scored"):
        launch(draft)


def test_a_goal_plans_later_items_from_the_spans_of_the_launch(testset):
    campaign = prefilled(testset, goal={"kind": "best", "budget": 60})
    before = [s.candidates for batch in Planner(campaign).batches() for s in batch.screens]
    MetricResult.objects.filter(metric="judge").delete()
    after = [s.candidates for batch in Planner(campaign).batches() for s in batch.screens]
    assert after == before
    assert any(each["spans"] for screen in after for each in screen)


def test_whole_documents_with_several_texts_are_prefilled_column_by_column(project):
    testset = judged_testset(project, 12, ("a", "b", "c"))
    options = protocols()["esa"].read_options({"per_screen": 3})
    plan = {"by_document": True, "scores_document": True, "controls": 0.3, "planted": 0.3}
    campaign = prefilled(testset, settings={"options": options}, **plan)
    sent = check(campaign.participants.get())
    assert all("spans" not in c for item in sent if item.get("whole") for c in item["candidates"])
    rows = [r for r in ratings_of(campaign) if r.kind == "system" and r.segment == 1]
    assert [json.loads(r.spans) for r in rows] == [[wrong_word(r.target)] for r in rows]
    assert len(rows) == 3


def test_a_system_that_is_added_is_judged_first_and_prefilled_like_the_others(project, testset):
    campaign = prefilled(testset)
    texts = [text_of(7, n) for n in range(1, 31)]
    system = System.objects.create(project=project, name="gamma")
    gamma = testset.outputs.create(system=system, texts=texts, coverage=30)
    with pytest.raises(InputError, match="has not scored gamma"):
        add_outputs(campaign, [gamma.pk])
    judge(gamma, model="another")
    with pytest.raises(InputError, match="pre-filled by judge-7b"):
        add_outputs(campaign, [gamma.pk])
    judge(gamma)
    judge(testset.outputs.get(system__name="alpha"), lambda number, text: [])
    add_outputs(campaign, [gamma.pk])
    shown = {(c["text"], json.dumps(c["spans"], sort_keys=True)) for c in candidates(campaign)}
    assert (texts[0], json.dumps([wrong_word(texts[0])], sort_keys=True)) in shown
    assert len(shown) == 90  # An anchor has the spans that it had in the first round.


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_planted_spans_never_count_against_a_system(api, testset, protocol):
    found = []
    for planted in (0, 0.5):
        campaign = prefilled(testset, protocol, planted=planted)
        check(campaign.participants.get())
        found.append({(r.segment, r.system): r for r in ratings_of(campaign)})
    plain, with_planted = found
    assert sum("planted" in r.prefilled_spans for r in with_planted.values()) > 10
    for key, rating in with_planted.items():
        assert rating.spans == plain[key].spans
        if protocol == "esa" and "planted" in rating.prefilled_spans:
            assert (rating.score, rating.withheld_score) == (None, plain[key].score - 10)
        else:
            assert (rating.score, rating.withheld_score) == (plain[key].score, None)
    figures = results_of(api, campaign)
    assert figures["raters"][0]["flags"][-1] == "accepts planted errors"
    assert "accept pre-filled spans without checking" in " ".join(figures["caveats"])


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_a_planted_span_that_is_marked_in_all_columns_counts_in_none(testset, protocol):
    options = protocols()[protocol].read_options({"per_screen": 2})
    campaign = prefilled(testset, protocol, planted=0.3, settings={"options": options})
    rater, copied = campaign.participants.get(), set()
    while assignment := answers.next_item(rater):
        columns = [assignment.item.candidates[index] for index in assignment.order]
        spans = [list(column["spans"] or ()) for column in columns]
        for own, other, marked in zip(columns, columns[::-1], spans, strict=True):
            if planted := other.get("planted"):
                twin = span(planted["start"], planted["end"], "major", planted["category"])
                words = slice(twin["start"], twin["end"])
                if own["text"][words] == other["text"][words] and twin not in marked:
                    marked.append(twin)
                    copied.add(own["text"])
        answer = {"spans": spans, "scores": [50, 50]}
        answers.submit(rater, assignment.pk, answers.Submission("k", answer))
    ratings = [rating for rating in ratings_of(campaign) if rating.target in copied]
    assert len(ratings) > 5
    words = {r.target[s["start"] : s["end"]] for r in ratings for s in json.loads(r.spans)}
    assert words == {"falsch0", "falsch1"}
    assert {rating.added_spans for rating in ratings} == {"[]"}
    if protocol == "esa":
        assert {(r.score, r.withheld_score) for r in ratings} == {(None, 50)}


def test_no_span_on_words_is_modelled_on_one_on_a_full_stop(project):
    def findings(number, text):
        stop = span(len(text) - 1, len(text), category="punctuation")
        return [wrong_word(text, category="style"), stop]

    campaign = prefilled(judged_testset(project, findings=findings), "mqm", planted=0.5)
    planted = [each["planted"] for each in candidates(campaign) if "planted" in each]
    assert {each["category"] for each in planted} == {"Style/Awkward"}


def test_a_flagged_answer_keeps_no_planted_span(testset):
    campaign = prefilled(testset, planted=0.5)
    rater = campaign.participants.get()
    while assignment := answers.next_item(rater):
        answer = {"spans": [assignment.item.candidates[0]["spans"]]}
        answers.submit(rater, assignment.pk, answers.Submission("k", answer, flagged=True))
    given = [(r, json.loads(r.given_with_flag or "{}")) for r in ratings_of(campaign)]
    words = {r.target[s["start"] : s["end"]] for r, g in given for s in g.get("spans", ())}
    assert words == {"falsch0", "falsch1"}


def test_a_planted_span_looks_like_any_other(testset):
    campaign = prefilled(testset, "mqm", planted=0.5)
    sent = [item["candidates"][0] for item in check(campaign.participants.get())]
    assert {tuple(candidate) for candidate in sent} == {("text", "spans")}
    spans = [(c["text"], each) for c in sent for each in c["spans"] or ()]
    assert len(spans) > 45
    looks = {
        (*s, s["severity"], s["category"], len(t[s["start"] : s["end"]].split())) for t, s in spans
    }
    ((*keys, severity, category, words),) = looks  # Even the keys are in one order.
    assert set(keys) == {"side", "start", "end", "severity", "category"}
    assert (severity, category, words) == ("major", "Style/Awkward", 1)
    assert all(
        c["spans"] == sorted(c["spans"], key=lambda s: s["start"]) for c in sent if c["spans"]
    )


def test_controls_have_the_spans_of_their_originals(testset):
    campaign = prefilled(testset, controls=0.5, planted=0.3)

    def outline(item):
        spans = item.candidates[0]["spans"]
        return spans and [each["severity"] for each in spans]

    items = {(item.batch, item.page): item for item in campaign.items.all()}
    pairs = [(i, items[i.batch, i.original]) for i in items.values() if i.original is not None]
    assert {control.kind for control, _ in pairs} == {"repeat", "degraded", "reference"}
    for control, original in pairs:
        if control.kind == "repeat":
            assert control.candidates == original.candidates
        assert (outline(control) is None) == (outline(original) is None)
    same = [outline(c) == outline(o) for c, o in pairs if c.kind == "degraded"]
    assert sum(same) >= len(same) - 1 > 20  # Two spans in the replaced words can fall together.
    assert len(check(campaign.participants.get())) == len(items)


@pytest.mark.parametrize(
    "text", ["Er sagte: „Das ist nicht so gut“, und ging.", "今天天气很好，我们去公园散步吧。"]
)
def test_spans_stay_on_words_of_a_degraded_text(text):
    random, count = Random(0), len(pieces(text))
    for _ in range(200):
        first = random.randrange(count)
        last = random.randint(first + 1, count)
        start, end = (len("".join(pieces(text)[:n])) for n in (first, last))
        end = len(text[:end].rstrip())
        changed = degraded(text, ["ganz andere Wörter stehen hier", "完全不同的句子"], random)
        moved = carried_over(span(start, end), text, changed)
        marked = changed[moved["start"] : moved["end"]]
        assert marked == marked.strip() != "" and moved["end"] <= len(changed)
        if changed.startswith(text[: end + 1]):
            assert marked == text[start:end]


def test_a_planted_span_prefers_words_that_the_reference_has():
    text, taken = "Der rote Hund bellt laut.", [span(0, 3)]
    places = {unmarked_place(text, taken, 1, ["Der Kater, laut!"], Random(n)) for n in range(20)}
    assert places == {(20, 24)}
    assert unmarked_place(text, [span(0, 25)], 2, [], Random(0)) is None


def test_what_was_kept_changed_removed_and_added():
    suggested = [span(0, 4), span(5, 9), span(10, 20), span(22, 25), span(None, None)]
    marked = [span(0, 4), span(5, 9, "major"), span(10, 14), span(30, 33), span(None, None)]
    found = review({"spans": marked}, {"spans": suggested})
    outcomes = [each["outcome"] for each in json.loads(found["prefilled_spans"])]
    assert outcomes == ["kept", "changed", "changed", "removed", "kept"]
    assert json.loads(found["added_spans"]) == [span(30, 33)]


def test_a_real_error_around_a_planted_span_counts():
    planted = span(5, 9)
    found = review({"score": 10, "spans": [span(0, 40)]}, {"spans": [planted], "planted": planted})
    assert json.loads(found["prefilled_spans"])[0]["outcome"] == "removed"
    assert "score" not in found


@pytest.mark.parametrize(
    ("protocol", "given", "fitted"),
    [
        ("mqm", span(0, 2, category="accuracy"), [span(0, 2)]),
        (
            "mqm",
            span(None, None, category="omission"),
            [span(None, None, category="Accuracy/Omission")],
        ),
        (
            "mqm",
            span(0, 2, "critical", "Fluency/grammar"),
            [span(0, 2, "major", "Fluency/Grammar")],
        ),
        ("esa", span(0, 2, "major", "Accuracy/Omission", "source"), [span(None, None, "major")]),
        ("esa", span(0, 2, "major", "Source issue", "source"), []),
        ("esa", span(0, 2, "neutral"), []),
        ("esa", span(0, 2, category="Accuracy/Creative Reinterpretation"), []),
        ("mqm", span(0, 2, category="Accuracy/Creative Reinterpretation"), []),
        *(
            ("mqm", span(0, 2, category=theirs), [span(0, 2, category=ours)])
            for theirs, ours in [
                ("Style/Unnatural or awkward", "Style/Awkward"),
                ("Accuracy/Omission (Translation)", "Accuracy/Omission"),
                ("Locale convention/Date format", "Locale convention/Date or time format"),
                ("Locale convention/Format", ""),
                ("Accuracy/Gender Mismatch", ""),
            ]
        ),
    ],
)
def test_spans_are_fitted_to_the_protocol(protocol, given, fitted):
    found = protocols()[protocol]
    assert Fitter(found, found.default_settings()).fit([given], "source", "target") == fitted


def test_results_say_what_was_prefilled_and_survive_an_export(api, project, tmp_path):
    testset = judged_testset(project, findings=None)
    for output in testset.outputs.filter(is_reference=False):
        output.texts = [f"={text}" for text in output.texts]  # A CSV guards these.
        output.save()
        judge(output)
    campaign = prefilled(testset, raters=2, raters_per_item=2, planted=0.3)
    first, second = campaign.participants.all()
    check(first, careful), check(second, accepting)
    figures = results_of(api, campaign)
    good, idle = figures["prefilled"]["raters"]
    assert (good["kept"], good["added"], good["unexamined"], good["planted_kept"]) == (
        32,
        16,
        12,
        0,
    )
    assert idle["planted_kept"] == idle["planted"] == good["planted"] >= 5
    flags = {name: own["flags"] for name, own in by_name(figures["raters"]).items()}
    assert ["accepts planted errors" in own for own in flags.values()] == [False, True]
    assert list(flags) == ["rater1", "rater2"]
    assert "pre-filled with those of a language model (judge-7b)" in figures["methods"]
    assert "agree more than independent raters" in " ".join(figures["caveats"])
    for name in ("ratings.csv", "ratings.jsonl", "ratings.xlsx"):
        reply = api.get(f"/api/v1/campaigns/{campaign.pk}/{name}")
        (tmp_path / name).write_bytes(reply.getvalue())
        again = analyze_files(tmp_path / name, protocol="esa")
        assert (again["prefilled"], again["errors"]) == (figures["prefilled"], figures["errors"])
    table = pd.read_csv(io.BytesIO((tmp_path / "ratings.csv").read_bytes())).dropna(
        subset="added_spans"
    )
    for column in ("prefilled_spans", "added_spans"):
        marked = zip(table.target, table[column].map(json.loads), strict=True)
        words = {t[s["start"] : s["end"]] for t, own in marked for s in own if not s.get("planted")}
        assert words == {"falsch0", "falsch1"}


def test_without_planted_spans_a_rater_who_changes_nothing_is_flagged(api, testset):
    campaign = prefilled(testset)
    check(campaign.participants.get())
    assert "accepts every suggestion" in results_of(api, campaign)["raters"][0]["flags"]


def test_a_review_starts_from_the_raters_who_count_and_outlives_their_campaign(api, testset):
    earlier = prefilled(testset, "mqm", raters=2, raters_per_item=2, planted=0.5)
    first, second = earlier.participants.all()
    check(first, partial(careful, category="Other"))
    check(second, lambda candidate: [])
    earlier.participants.filter(pk=second.pk).update(excluded=True)
    campaign = prefilled(testset, prefill=str(earlier.pk))
    deleting.delete(earlier)
    sent = [item["candidates"][0] for item in check(campaign.participants.get())]
    assert all(each["spans"] == [wrong_word(each["text"])] for each in sent)
    origin = "the raters of “Campaign”, who had started from those of a language model (judge-7b)"
    assert origin in results_of(api, campaign)["methods"]
    deleting.delete(campaign)
    assert not Prefill.objects.exists()


def test_imported_ratings_can_be_reviewed(api, project, testset):
    text = text_of(1, 2)
    row = {"rater": "r", "segment": 2, "system": "beta", "score": 60, "spans": [wrong_word(text)]}
    file = upload("ratings.jsonl", json.dumps(row))
    body = {"name": "Elsewhere", "protocol": "esa", "testset": testset.pk, "project": project.pk}
    reply = api.post("/api/v1/imports/", body | {"file": file}, format="multipart")
    assert reply.status_code == 201, reply.text
    campaign = prefilled(testset, prefill=str(reply.json()["id"]))
    assert [c["text"] for c in candidates(campaign) if c["spans"] is not None] == [text]
    check(campaign.participants.get())
    assert results_of(api, campaign)["prefilled"]["origins"] == ["campaign: Elsewhere"]


def test_a_review_needs_spans_of_this_project(testset, project):
    unrated = make_campaign(testset, "esa")
    with pytest.raises(InputError, match="None of these translations has spans"):
        make_draft(testset, "esa", prefill=str(unrated.pk))
    elsewhere = judged_testset(type(project).objects.create(name="Other"), findings=None)
    with pytest.raises(InputError, match="of this project"):
        make_draft(elsewhere, "esa", prefill=str(unrated.pk))


def test_a_copy_is_prefilled_only_where_the_judge_has_been(project, testset):
    campaign = prefilled(testset)
    assert copying.propose(campaign, testset).values["prefill"] == "judge"
    proposal = copying.propose(campaign, judged_testset(project, findings=None))
    assert proposal.values["prefill"] == ""
    assert "not pre-filled" in " ".join(proposal.warnings)
