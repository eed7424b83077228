"""Simulated raters who, like the rating page, repeat a request until the site answers it."""

import json
import threading
import time
from http.client import HTTPConnection, HTTPException
from random import Random
from uuid import uuid4

from tests.running_site import wait_for


def open_campaign(api, segments, raters, systems=2, raters_per_item=1):
    """Upload and launch through the API. Returns the campaign's id and the raters' tokens."""

    def lines(text):
        return "".join(f"{text} {n}\n" for n in range(segments)).encode()

    def post(path, **body):
        return api.post(path, **body).raise_for_status().json()

    about = {"name": "Load", "source_lang": "en", "target_lang": "de"}
    testset = post("testsets/", data=about, files={"source": ("s.txt", lines("Sentence"))})["id"]
    outputs = [
        post(
            f"testsets/{testset}/outputs/",
            data={"system": f"system {n}"},
            files={"file": ("o.txt", lines(f"Fassung {n} von Satz"))},
        )["id"]
        for n in range(systems)
    ]
    plan = {"name": "Load", "testset": testset, "outputs": outputs, "protocol": "da"}
    plan |= {"raters": [f"simulated {n}" for n in range(raters)], "controls": 0}
    campaign = post("campaigns/", json=plan | {"raters_per_item": raters_per_item})["id"]
    return campaign, [rater["token"] for rater in post(f"campaigns/{campaign}/launch/")["raters"]]


class SimulatedRaters:
    def __init__(self, port, tokens, pause=0.0):
        self.port, self.tokens, self.pause = port, tokens, pause
        self.acknowledged = []  # (assignment, key, score)
        self.timings = []  # (start, seconds) of each rating, with its retries.
        self.failures = []  # A status, or the name of a network error.
        self.retries_of_saved = 0  # The answer was stored, but its receipt was lost.
        self._stop, self._give_up = threading.Event(), threading.Event()

    def __enter__(self):
        self._threads = [
            threading.Thread(target=self._work, args=[token, Random(seed)], daemon=True)
            for seed, token in enumerate(self.tokens)
        ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, error, *details):
        """Each rater still delivers the answer in hand."""
        self._stop.set()
        if error:
            self._give_up.set()
        deadline = time.monotonic() + 120
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._give_up.set()

    def wait_for_more(self, ratings):
        goal = len(self.acknowledged) + ratings
        wait_for(lambda: len(self.acknowledged) >= goal, f"{ratings} more ratings")

    def _work(self, token, random):
        # The standard library's client, because httpx would cost as much CPU as the site.
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        self._stop.wait(self.pause * random.random())
        _, item = self._request(connection, token, "next")
        while item and not self._stop.wait(self.pause * random.uniform(0.5, 1.5)):
            key, score, start = uuid4().hex, random.randint(0, 100), time.monotonic()
            body = json.dumps({"key": key, "scores": [score]})
            status, receipt = self._request(connection, token, item["assignment"], body)
            if receipt is None:
                break
            self.timings.append((start, time.monotonic() - start))
            self.acknowledged.append((item["assignment"], key, score))
            self.retries_of_saved += status == 200
            item = receipt["next"]
        connection.close()

    def _request(self, connection, token, path, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        while not self._give_up.is_set():
            try:
                connection.request(
                    "POST" if body else "GET", f"/api/v1/rate/{path}/", body, headers
                )
                reply = connection.getresponse()
                content = reply.read()
                if reply.status < 300:
                    return reply.status, json.loads(content or "null")
                self.failures.append(reply.status)
            except (OSError, HTTPException) as error:
                self.failures.append(type(error).__name__)
                connection.close()
            time.sleep(0.3)
        return None, None
