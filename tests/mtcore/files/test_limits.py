"""Files past a limit are refused, and XML reaches for nothing outside itself."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from campaigns.ratings.readers import read_ratings
from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.testsets.formats import read
from tests.builders import upload
from tests.mtcore.files.saving import file

UNIT = '<tmx><tu><tuv xml:lang="en"><seg>&secret;</seg></tuv></tu></tmx>'
CAUSES = {
    "size": "larger than the limit of 250 MB",
    "gzip": "unpacks to more than the limit of 500 MB",
    "zip": "unpacks to more than the limit of 50 MB for its size",
    "lines": "limit of 2,000,000 lines",
    "far row": "limit of 1,048,576 rows",
    "workbook entities": "declares XML entities",
    "segments": "limit of 500,000 segments",
    "segment length": "limit of 100,000 characters",
    "cell length": "line 2: a quote is never closed, or a cell is longer",
    "columns": "limit of 1,000 columns",
    "row length": "line 2: this line is too long",
    "texts": "limit of 20,000,000 texts",
    "JSON depth": "deeper than the limit of 256",
    "JSON values": "limit of 10,000,000 values",
    "XML depth": "deeper than the limit of 256",
    "XML tags": "limit of 10,000,000 tags",
    "entities": "declares XML entities",
}


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_each_limit_is_named_under_a_cap_on_memory_and_time(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "tests.mtcore.files.past_limits", tmp_path],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        check=True,
    )
    said = json.loads(run.stdout)
    assert {
        name: said.get(name) for name, cause in CAUSES.items() if cause not in said.get(name, "")
    } == {}


def test_an_entity_does_not_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    with pytest.raises(InputError, match="declares XML entities"):
        read(file(f'<!DOCTYPE tmx [<!ENTITY secret SYSTEM "{secret.as_uri()}">]>{UNIT}'))


def test_an_outside_dtd_is_not_loaded(tmp_path):
    (dtd := tmp_path / "tmx.dtd").write_text('<!ENTITY secret "hidden">')
    assert read(file(f'<!DOCTYPE tmx SYSTEM "{dtd.as_uri()}">{UNIT}')).source == ["&secret;"]


def test_too_many_ratings_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 60)
    files = [file("rater,segment,system,score" + f"\n{r},1,A,5" * 40, f"{r}.csv") for r in "ab"]
    with pytest.raises(InputError, match="limit of 60 ratings"):
        read_ratings(files, "da")


def test_an_upload_past_the_limit_is_not_read(api, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    reply = api.post(
        "/api/v1/testsets/", {"name": "T", "source": upload("a.txt", "a" * 11)}, "multipart"
    )
    assert (reply.status_code, b"a.txt is larger than the limit" in reply.content) == (400, True)
