"""An unknown key gets 400 with its name, on every route of the OpenAPI description."""

import re
from uuid import uuid4

import pytest

from campaigns.collecting import answers
from campaigns.models import Campaign, Judgement
from campaigns.protocols import protocols
from campaigns.web.rating.api import answer_keys
from tests.builders import ApiClient, make_campaign, make_testset, upload
from tests.evalsite.accounts.route_walk import description

STRAY = "zzyzx"
# Objects whose keys depend on the protocol, or are ids or the user's words. Each has a case below.
FREE = {"options", "labels", "expected", "scores", "spans", "campaigns", "models"}
FORMATS = {"application/json": "json", "multipart/form-data": "multipart"}


def operations():
    for path, methods in description()["paths"].items():
        for method, operation in methods.items():
            yield re.sub(r"{\w+}", "1", path), method, operation


def shapes(schema):
    """The plain schemas that this one stands for."""
    if "$ref" in schema:
        return shapes(description()["components"]["schemas"][schema["$ref"].split("/")[-1]])
    inner = schema.get("allOf") or schema.get("oneOf")
    return [shape for each in inner for shape in shapes(each)] if inner else [schema]


def spoilt(schema, name=""):
    """Bodies with a stray key in one of their objects, however deep."""
    for shape in shapes(schema) if name not in FREE else []:
        if shape.get("type") == "array":
            yield from ([body] for body in spoilt(shape["items"]))
        elif shape.get("type") == "object":
            yield {STRAY: 1}
            for key, inner in shape.get("properties", {}).items():
                yield from ({key: body} for body in spoilt(inner, key))


def rater_of(campaign):
    return ApiClient(campaign.participants.first().token)


def names(reply, key):
    return reply.status_code == 400 and key in reply.text


def test_every_route_refuses_an_unknown_key_and_takes_those_it_describes(project, api):
    rater = rater_of(make_campaign(make_testset(project)))
    nested = set()
    for address, method, operation in operations():
        send = getattr(rater if "/rate/" in address else api, method)
        assert names(send(f"{address}?{STRAY}=1"), STRAY), (method, address)
        query = [each["name"] for each in operation.get("parameters", []) if each["in"] == "query"]
        asked = send(f"{address}?{'=&'.join([*query, STRAY])}=")
        assert list(asked.json()) == [STRAY], (method, address)

        content = operation.get("requestBody", {}).get("content", {})
        if not content:
            client = rater if "/rate/" in address else api
            reply = client.generic(method, address, f'{{"{STRAY}": 1}}', "application/json")
            assert names(reply, STRAY), (method, address)
        for kind in content.keys() & FORMATS:
            schema = content[kind]["schema"]
            for body in spoilt(schema) if FORMATS[kind] == "json" else [{STRAY: 1}]:
                nested.update(body)
                assert names(send(address, body, FORMATS[kind]), STRAY), (method, address, body)
            # The first unknown key is the one that is named. An answer's keys depend on the rater.
            known = shapes(schema)[0].get("properties", {})
            reply = send(address, dict.fromkeys([*known, STRAY], ""), FORMATS[kind])
            assert list(reply.json()) == [STRAY], (method, address)
    assert {"goal", "tutorial", "uses"} <= nested


@pytest.fixture
def plan(project):
    testset = make_testset(project)
    outputs = [output.pk for output in testset.outputs.filter(is_reference=False)]
    wanted = {"name": "Pilot", "protocol": "da", "raters": ["one", "two"]}
    return wanted | {"testset": testset.pk, "outputs": outputs}


PRACTICE = {"source": "Source", "texts": ["Text"], "explanation": "Because."}


@pytest.mark.parametrize(
    ("more", "name", "advice"),
    [
        ({"raters_per_itme": 2}, "raters_per_itme", "Did you mean raters_per_item?"),
        ({"goal": {"kind": "best", "budgte": 20}}, "goal.budgte", "Did you mean budget?"),
        ({"scale": {"low": 1}}, "scale.low", "None is taken here."),
        ({"options": {"per_screen": 2}}, "options.per_screen", "None is taken here."),
        ({"protocol": "mqm", "options": {"weigths": {}}}, "options.weigths", "mean weights?"),
        (
            {
                "protocol": "adequacy-fluency",
                "options": {"criteria": [{"lables": []}]},
            },
            "options.criteria.lables",
            "Did you mean labels?",
        ),
        (
            {"tutorial": [PRACTICE | {"expected": {"scores": [5], "spans": [[]]}}]},
            "tutorial.expected.spans",
            "scores.",
        ),
    ],
)
def test_a_refusal_gives_the_nearest_key_and_saves_nothing(api, plan, more, name, advice):
    reply = api.post("/api/v1/campaigns/", plan | more)
    assert reply.status_code == 400 and reply.json()[name][0].endswith(advice)
    assert not Campaign.objects.exists()


def test_a_form_spells_nested_keys_with_dots_and_indexes(api, plan):
    form = plan | {"goal.kind": "best", "goal.budget": 12, "labels.0": "Useless"}
    form |= {"raters[0]": form.pop("raters")[0]}
    assert names(api.post("/api/v1/campaigns/", form | {"goal.stop": 0}, "multipart"), "goal.stop")
    assert api.post("/api/v1/campaigns/", form, "multipart").status_code == 201
    assert Campaign.objects.get().goal.budget == 12
    uses = {"uses[0]corpus": 1, "uses[0]wieght": 2}
    assert names(api.post("/api/v1/models/", uses, "multipart"), "uses.wieght")


def test_a_misspelt_file_is_not_left_out_of_an_upload(api, project):
    files = {"source": upload("a.en", "One\n"), "references": upload("a.de", "Eins\n")}
    reply = api.post("/api/v1/testsets/", {"name": "News", **files}, "multipart")
    assert reply.json() == {"references": ["There is no key “references”. Did you mean reference?"]}


def test_a_key_that_is_only_ever_read_is_not_taken_for_a_change(api, project):
    rater = make_campaign(make_testset(project)).participants.first()
    assert names(api.patch(f"/api/v1/raters/{rater.pk}/profile/", {"excluded": True}), "excluded")


def test_an_evaluations_campaigns_are_keyed_by_its_test_sets(api, project):
    asked = {"name": "All", "testsets": [make_testset(project).pk]}
    address = f"/api/v1/evaluations/{api.post('/api/v1/evaluations/', asked).json()['id']}/"
    for key in (STRAY, "987"):
        assert names(api.patch(address, {"campaigns": {key: None}}), key)


def test_models_are_keyed_by_metrics(api, project):
    testset = make_testset(project).pk
    made = api.post("/api/v1/evaluations/", {"name": "All", "testsets": [testset]}).json()
    for owner in (f"testsets/{testset}", f"evaluations/{made['id']}"):
        asked = {"metrics": ["chrf"], "models": {STRAY: "a/b"}}
        assert names(api.post(f"/api/v1/{owner}/metrics/", asked), STRAY)


def test_an_empty_body_is_taken_and_a_stranger_learns_no_keys(api):
    assert api.generic("GET", "/api/v1/testsets/", "{}", "application/json").status_code == 200
    assert api.head("/api/v1/testsets/").status_code == 200
    assert api.put(f"/api/v1/testsets/?{STRAY}", {STRAY: 1}).status_code == 405
    assert ApiClient("wrong").post("/api/v1/campaigns/", {STRAY: 1}).status_code == 401


SPAN = {"side": "target", "start": 0, "end": 2, "severity": "minor"}
BOTH = {"adequacy": 4, "fluency": 5}


@pytest.mark.parametrize(
    ("protocol", "unsent", "wrong", "name"),
    [
        ("da", {"scores": [50]}, {"spans": [[]]}, "spans"),
        ("ranking", {"scores": [1, 2]}, {"second": 3}, "second"),
        (
            "adequacy-fluency",
            {"scores": [BOTH, BOTH], "revealed": True},
            {"scores": [BOTH, BOTH | {"fluncy": 1}]},
            "fluncy",
        ),
        ("esa", {"scores": [50], "spans": [[SPAN]]}, {"span": [[]]}, "span"),
        ("mqm", {"spans": [[]]}, {"spans": [[SPAN | {"catgory": "Style"}]]}, "catgory"),
        ("postedit", {"edited": "Text", "keystrokes": 4}, {"scores": [1]}, "scores"),
    ],
)
def test_an_answer_has_only_its_own_protocols_keys(project, protocol, unsent, wrong, name):
    """`unsent` is what the first releases' page leaves in a browser that is offline."""
    campaign = make_campaign(make_testset(project), protocol)
    address = f"/api/v1/rate/{answers.next_item(campaign.participants.first()).pk}/"
    body = unsent | {"comment": "", "flagged": False, "seconds": 3.5, "key": uuid4().hex}
    assert names(rater_of(campaign).post(address, body | wrong), f"{name}”")
    assert not Judgement.objects.exists()
    assert rater_of(campaign).post(address, body).status_code == 201


def test_the_description_has_the_keys_that_each_protocol_takes():
    """On a failure, describe the new key in campaigns/web/rating/answer_schemas.py."""
    post = description()["paths"]["/api/v1/rate/{assignment}/"]["post"]
    schema = post["requestBody"]["content"]["application/json"]["schema"]
    described = {frozenset(shape["properties"]) for shape in shapes(schema)}
    assert described == {frozenset(answer_keys(protocol)) for protocol in protocols().values()}
