"""Browsers on a stalled line: they ask a running site for a media file, and do not read it."""

import socket
from collections import Counter
from contextlib import ExitStack, contextmanager

from tests.media_files import picture, recording

READERS = 20  # Of each kind of request. The server has 16 threads.
_BYTES = 12_000_000  # More than the system buffers for a connection.


def open_campaign_with_media(api, segments):
    """One rater, whose items all show a large picture and a long recording. Returns their token."""
    table = "source,media,alpha\n" + "".join(f"Text {n},both,Satz {n}\n" for n in range(segments))
    files = [
        ("source", ("t.csv", table)),
        ("media", ("both_1.png", picture() + bytes(_BYTES))),
        ("media", ("both_2.wav", recording() + bytes(_BYTES))),
    ]
    about = {"name": "Media", "source_lang": "en", "target_lang": "de"}
    testset = api.post("testsets/", data=about, files=files).raise_for_status().json()
    plan = {"name": "Media", "testset": testset["id"], "protocol": "da", "raters": ["simulated"]}
    plan["outputs"] = [output["id"] for output in testset["outputs"]]
    campaign = api.post("campaigns/", json=plan).raise_for_status().json()["id"]
    return api.post(f"campaigns/{campaign}/launch/").json()["raters"][0]["token"]


@contextmanager
def slow_readers(port, token, item):
    """Yields how often each kind of request got each status."""
    image, clip = (file["url"] for file in item["media"])
    kinds = {"picture": (image, ""), "player": (clip, "Range: bytes=0-\r\n"), "whole": (clip, "")}
    statuses = Counter()
    with ExitStack() as stack:
        for kind, (path, wanted) in kinds.items():
            for _ in range(READERS):
                reader = stack.enter_context(socket.socket())
                reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                reader.settimeout(120)
                reader.connect(("127.0.0.1", port))
                headers = f"Host: 127.0.0.1\r\nAuthorization: Token {token}\r\n{wanted}"
                reader.sendall(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())
                statuses[kind, int(reader.recv(12, socket.MSG_WAITALL)[9:])] += 1
        yield statuses
