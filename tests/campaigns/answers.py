"""A rater who works through the API, in any protocol."""

from uuid import uuid4

from campaigns.results.cache import ResultsQuery, current
from tests.builders import ApiClient

_ANSWERS = {
    "adequacy-fluency": lambda n: {"scores": [{"adequacy": 3, "fluency": 4}] * n},
    "ranking": lambda n: {"scores": list(range(1, n + 1))},
    "esa": lambda n: {"scores": [70], "spans": [[]]},
    "mqm": lambda n: {"spans": [[]]},
    "postedit": lambda n: {"edited": "fertig", "keystrokes": 6},
}


def plain_answer(protocol, item):
    count = len(item["candidates"])
    if item.get("whole") or protocol not in _ANSWERS:
        return {"scores": [3] * count}
    return _ANSWERS[protocol](count)


def work(rater, answer=None, most=None):
    """Answer a rater's items, and return them as they were sent."""
    api, seen = ApiClient(rater.token), []
    reply = api.get("/api/v1/rate/next/")
    item = reply.json() if reply.status_code == 200 else None
    while item and len(seen) != most:
        given = answer(item) if answer else plain_answer(rater.campaign.protocol_key, item)
        body = {"key": uuid4().hex, "seconds": 5} | given
        reply = api.post(f"/api/v1/rate/{item['assignment']}/", body)
        assert reply.status_code == 201, reply.content
        seen.append(item)
        item = reply.json()["next"]
    return seen


def texts(item):
    return [candidate["text"] for candidate in item["candidates"]]


def results_of(campaign):
    return current(ResultsQuery(campaign)).results.to_json()
