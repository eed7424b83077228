"""Pearmut's annotations: ours as WMT26's scripts read them, and theirs with their screens."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import fmean
from uuid import uuid4

import pytest

from campaigns.collecting import answers, raters
from campaigns.collecting.states import set_state
from campaigns.models import Campaign
from campaigns.protocols import protocols
from campaigns.ratings.importing import Import, import_ratings
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.readers import read_ratings
from campaigns.ratings.table import Rating
from campaigns.ratings.writers import writers
from campaigns.ratings.writers.base import Export
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_testset, shown_texts
from tests.campaigns.results.written_ratings import analyze_files

SMILE = "Na 😀 gut"


def rated(project, protocol="esa", per_screen=3, **plan):
    """Five systems on four documents. Two of them agree on one document and on one more segment."""
    outputs = {
        c: [f"{c} wrote these {i} words for {n}" for n in range(12)] for i, c in enumerate("abcde")
    }
    outputs["b"][:4] = outputs["a"][:4]
    places = [Place(f"d{n // 3}", domain="news" if n < 6 else "social") for n in range(12)]
    testset = make_testset(project, 12, outputs=outputs, places=places)
    options = protocols()[protocol].read_options({"per_screen": per_screen} if per_screen else {})
    campaign, random = make_campaign(testset, protocol, 3, {"options": options}, **plan), Random(1)
    team = list(campaign.participants.all())
    while work := [(rater, item) for rater in team if (item := answers.next_item(rater))]:
        for rater, assignment in work:
            answer = simulated_answer(campaign, assignment, random)
            submission = answers.Submission(uuid4().hex, answer, seconds=random.randint(5, 30))
            answers.submit(rater, assignment.pk, submission)
    set_state(campaign, Campaign.State.CLOSED)
    return campaign


def simulated_answer(campaign, assignment, random):
    protocol, settings = campaign.protocol_for(assignment.item.is_whole)
    texts, scale = shown_texts(assignment), settings.scale
    scores = [random.randint(scale.low, scale.high) for _ in texts]
    if "criteria" in settings.options:
        return {"scores": [[score, 6 - score] for score in scores]}
    error = {"severity": "minor", "category": "Fluency/Grammar" if protocol.weighs_errors else ""}
    errors = [error | {"start": 2, "end": 7}, error | {"severity": "major"}]
    errors += [error | {"side": "source", "start": 0, "end": 6}] * protocol.weighs_errors
    return {"scores": scores, "spans": [random.sample(errors, random.randint(0, 2)) for _ in texts]}


def download(api, campaign, key="pearmut.json"):
    return api.get(f"/api/v1/campaigns/{campaign.pk}/{key}").getvalue()


def written(ratings, protocol="esa", **more):
    export = Export("e", protocols()[protocol], lambda: iter(ratings), **more)
    return b"".join(writers()["pearmut.json"].write(export))


def read(data, protocol="esa", **options):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return read_ratings([InputFile("a.json", data)], protocol, **options)


def in_order(ratings):
    """With their spans parsed, since PostgreSQL reorders the keys of stored JSON."""
    parsed = (replace(rating, spans=json.loads(rating.spans or "null")) for rating in ratings)
    return sorted(parsed, key=lambda r: (r.rater, r.item, r.segment, r.system, r.criterion))


def test_wmt26s_way_of_reading_finds_each_page_its_domain_and_the_means(project, api):
    campaign = rated(project, by_document=True, controls=0.3, scores_document=True)
    ((languages, log),) = json.loads(download(api, campaign)).items()
    assert languages == "eng_Latn---deu_Latn"
    real = [e for e in log if not e["item"][0]["item_id"].startswith("attention_check_")]
    assert real == [entry for entry in log if not str(entry["item_i"]).startswith("random_")]
    assert len(real) == 8 < len(log)
    scores, documents, seconds = defaultdict(list), set(), 0
    for entry in real:
        assert len(entry["item"]) == 3
        assert len({tuple(item["tgt"]) for item in entry["item"]}) == 1
        seconds += entry["actions"][-1]["time"] - entry["actions"][0]["time"]
        for item, annotation in zip(entry["item"], entry["annotation"], strict=True):
            assert list(annotation) == list(item["tgt"])
            documents.add(item["item_id"].rsplit("_###_", 1)[0])
            for model, answer in annotation.items():
                scores[model].append(answer["score"])
    assert documents == {"news_###_d0", "news_###_d1", "social_###_d2", "social_###_d3"}
    ours = [rating for rating in ratings_of(campaign) if rating.kind in ("system", "document")]
    assert seconds == sum({rating.item: rating.seconds for rating in ours}.values())
    for model in "abcde":
        own = [r.score for r in ours if r.system == model and r.kind == "system"]
        assert len(scores[model]) == 12 and fmean(scores[model]) == pytest.approx(fmean(own))


def test_an_entry_has_the_keys_of_pearmuts_own(project, api, shared):
    (theirs,) = json.loads((shared / "data/formats/pearmut-annotations.json").read_text())["sxs"]
    ((_, [ours, *_]),) = json.loads(download(api, rated(project, "adequacy-fluency"))).items()
    assert ours.keys() == theirs.keys()
    assert ours["item"][0].keys() - {"doc_id", "evalsite"} == theirs["item"][0].keys()
    answer, wanted = (next(iter(entry["annotation"][0].values())) for entry in (ours, theirs))
    assert answer.keys() - {"evalsite"} == wanted.keys()
    assert [ours["actions"][n].keys() for n in (0, 1)] == [
        theirs["actions"][n].keys() for n in (0, -2)
    ]


DOCUMENTS = {"by_document": True, "scores_document": True, "controls": 0.3, "raters_per_item": 2}


@pytest.mark.parametrize(
    ("protocol", "per_screen", "plan"),
    [
        ("esa", 3, DOCUMENTS),
        ("mqm", 2, {"controls": 0.2}),
        ("esa", 1, {"by_document": True}),
        ("sxs-adequacy", None, {"segments": 3}),
        ("adequacy-fluency", 3, {"segments": 3}),
        ("esa", 3, {"by_document": True, "goal": {"kind": "best", "budget": 60, "stops": True}}),
    ],
)
def test_it_is_read_back_to_the_same_ratings(project, api, protocol, per_screen, plan):
    campaign = rated(project, protocol, per_screen, **plan)
    reading = read(download(api, campaign), protocol)
    assert in_order(reading.ratings) == in_order(ratings_of(campaign))
    assert (reading.source_lang, reading.target_lang, reading.warnings) == ("en", "de", [])


@pytest.mark.parametrize(
    ("protocol", "keys"),
    [("esa", ["ratings.csv", "pearmut.json"]), ("mqm", ["ratings.xlsx", "pearmut.json"])],
)
def test_an_export_with_screens_gives_the_same_results(project, api, tmp_path, protocol, keys):
    campaign = rated(project, protocol, **DOCUMENTS)
    site = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert site["agreement"]["preference"]["n"] and site["position"] and site["documents"]
    assert re.search(r"Up to three translations stood side by side", site["methods"])
    for key in keys:
        (path := tmp_path / key).write_bytes(download(api, campaign, key))
        file = analyze_files(path, protocol=protocol)
        for part in ("systems", "pairs", "documents"):
            for found, wanted in zip(file[part], site[part], strict=True):
                assert found.pop("by_segment", None) == wanted.get("by_segment")
                assert found == pytest.approx({name: wanted[name] for name in found})
        assert file["conclusion"] == site["conclusion"]
        assert file["agreement"]["preference"] == site["agreement"]["preference"]


@pytest.mark.parametrize(("protocol", "key"), [("esa", "appraise.csv"), ("mqm", "mqm.tsv")])
def test_an_export_without_screens_has_the_score_of_each_column(project, api, protocol, key):
    campaign = rated(project, protocol, segments=4)
    found = read_ratings([InputFile(key, download(api, campaign, key))], protocol).ratings
    scores = [
        {(r.segment, r.system): r.score for r in own} for own in (found, ratings_of(campaign))
    ]
    assert scores[0] == scores[1] and len(found) == 20


def test_an_import_keeps_its_screens_and_exports_them_again(project, api):
    campaign = rated(project, by_document=True)
    file = InputFile("a.json", download(api, campaign))
    again = import_ratings(Import(project, "Again", [file], "esa", testset=campaign.testset))
    assert again.settings.options["per_screen"] == 3
    assert in_order(read(download(api, again)).ratings) == in_order(ratings_of(again))
    pages = [next(iter(json.loads(download(api, each)).values())) for each in (campaign, again)]
    assert [len(entry["item"]) for entry in pages[0]] == [3] * 8
    assert [len(entry["item"]) for entry in pages[1]] == [3] * 8


def test_flagged_screens_and_excluded_raters_are_left_out(project, api):
    campaign = rated(project, segments=6)
    first, second, _ = campaign.participants.all()
    raters.exclude(first, "Used MT")
    set_state(campaign, Campaign.State.OPEN)
    broken = second.assignments.first()
    answers.submit(second, broken.pk, answers.Submission("flag", {}, flagged=True))
    found = read(download(api, campaign)).ratings
    assert {rating.rater for rating in found} == {"rater2", "rater3"}
    assert broken.item_id not in {rating.item for rating in found}


def span(start, end, side="target", category=""):
    return {"side": side, "start": start, "end": end, "severity": "major", "category": category}


@pytest.mark.parametrize(
    ("target", "marked", "ends"),
    [
        (SMILE, span(0, 2), (0, 1)),
        (SMILE, span(3, 4), (3, 4)),
        (SMILE, span(5, 8), (6, 8)),
        (SMILE, span(None, None), (9, 9)),
        (SMILE, span(None, None, category="Off topic"), (11, 11)),
        (SMILE, span(1, 3, "source", "Accuracy/Omission"), (9, 9)),
        ("", span(None, None), (0, 0)),
        ("", span(4, 5), (4, 4)),
    ],
)
def test_offsets_are_a_browsers_with_the_end_included(target, marked, ends):
    spans = json.dumps([marked], ensure_ascii=False)
    rating = Rating("r", 1, "a", 50, source="Oh well", target=target, spans=spans)
    data = written([rating], marks=["Ignores the instructions", "Off topic"])
    (error,) = json.loads(data)["e"][0]["annotation"][0]["a"]["error_spans"]
    assert (error["start_i"], error["end_i"]) == ends
    assert read(data).ratings == [rating]


def test_a_penalty_is_negated_and_stands_without_its_errors():
    rating = Rating("r", 1, "a", 7.5)
    data = written([rating], "mqm")
    assert json.loads(data)["e"][0]["annotation"][0]["a"]["score"] == -7.5
    assert read(data, "mqm").ratings == [rating]


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("zh", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("ko", "kor_Hang"),
        ("et", "ekk_Latn"),
        ("arz", "arz_Arab"),
    ],
)
def test_languages_are_named_as_at_wmt26(tag, code):
    assert list(json.loads(written([], source_lang="en", target_lang=tag))) == [
        f"eng_Latn---{code}"
    ]


@pytest.mark.parametrize("own", [{"kind": "best"}, {"rating_round": 10**6}, {"seconds": "3"}, []])
def test_a_damaged_field_of_our_own_is_refused(own):
    log = json.loads(written([Rating("r", 1, "a", 50)]))
    log["e"][0]["annotation"][0]["a"]["evalsite"] = own
    with pytest.raises(InputError, match="annotation 1 of e"):
        read(log)


def test_our_own_fields_are_read_as_pandas_saves_them():
    rating = Rating("r", 7, "a", 50, item=3, position=2, spans="[]")
    log = json.loads(written([rating]))
    log["e"][0]["item"][0]["evalsite"] |= {"segment": 7.0, "position": 2.0, "seconds": None}
    assert read(log).ratings == [rating]


def page(scores, document="news_###_paper.1", rater="u", errors=()):
    """As WMT26's Pearmut logged a document of two segments."""
    items = [
        {
            "src": f"{document} {n}",
            "tgt": dict.fromkeys(scores, SMILE),
            "item_id": f"{document}_###_{n}",
        }
        for n in range(2)
    ]
    spans = [{"start_i": a, "end_i": b, "category": None, "severity": "minor"} for a, b in errors]
    answer = {model: {"score": score, "error_spans": spans} for model, score in scores.items()}
    return {"annotation": [answer, answer], "item": items, "user_id": rater, "item_i": 0}


def test_wmt26s_log_gives_its_screens_documents_domains_and_languages():
    clip = page({"A": 1}, "speech_###_id_1")
    clip["item"][0] |= {"src": "<video src='a.mp4'></video>", "src_text": "Hello"}
    log = [
        page({"C": 10, "A": 20, "B": 30}),
        page({"A": 40, "D": 50}),
        page({"C": 60, "A": 70, "B": 80}),  # The rater went back.
        page({"A": 0}, "attention_check_1"),
        clip,
    ]
    reading = read({"eng_Latn---ces_Latn v3": log})
    first = [r for r in reading.ratings if r.segment == "news_###_paper.1_###_0"]
    assert [(r.system, r.position, r.score) for r in first] == [
        *[("C", 1, 60), ("A", 2, 70), ("B", 3, 80)],
        *[("A", 1, 40), ("D", 2, 50)],
    ]
    assert len({r.item for r in first[:3]}) == 1 and first[0].item != first[3].item
    places = {(r.domain, r.document) for r in reading.ratings}
    assert places == {("news", "news_###_paper.1"), ("speech", "speech_###_id_1")}
    assert reading.ratings[-2].source == "Hello"
    assert (reading.source_lang, reading.target_lang) == ("en", "cs")


def test_two_of_wmt26s_language_pairs_are_never_mixed():
    logs = {name: [page({"A": 1})] for name in ("eng_Latn---ces_Latn v3", "eng_Latn---deu_Latn v3")}
    with pytest.raises(InputError, match="several language pairs"):
        read(logs)
    assert read(logs, part="eng_Latn---deu_Latn v3").target_lang == "de"


def test_its_offsets_after_an_emoji_and_its_special_tokens():
    entry = page({"A": 1}, errors=[(6, 8), (3, 3), (9, 9), (10, 10)])
    spans = json.loads(read({"c": [entry]}).ratings[0].spans)
    assert [(s["start"], s["end"], s["category"]) for s in spans] == [
        *[(5, 8, ""), (3, 4, "")],
        *[(None, None, ""), (None, None, "Special token 2")],
    ]


def test_segments_that_shared_a_page_are_one_document():
    entry = page({"A": 1})
    entry["item"] = [{"src": item["src"], "tgt": item["tgt"]} for item in entry["item"]]
    assert [rating.document for rating in read({"c": [entry]}).ratings] == ["from 1"] * 2


def test_the_shared_contrastive_campaign_keeps_its_screen(shared):
    data = (shared / "data/formats/pearmut-annotations.json").read_bytes()
    first, second = read(data, "esa", part="sxs").ratings
    assert second == replace(
        first, system="sysB", position=2, target=second.target, edited=second.edited
    )
    assert first.position == 1
