"""Seeded properties of every reader, and of export followed by import."""

import json
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaigns.protocols import protocols
from campaigns.ratings.readers import read_ratings, reader_of, readers
from campaigns.ratings.table import KINDS, Rating
from campaigns.ratings.writers import writers
from campaigns.ratings.writers.base import Export
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.spreadsheet import write_csv, write_xlsx
from mtcore.testsets.assemble import read_source
from mtcore.testsets.formats import formats, read
from tests.campaigns.ratings import test_readers as ratings
from tests.mtcore.files.saving import file, seeded, workbook
from tests.mtcore.testsets import test_tool_formats as testsets
from tests.mtcore.testsets.test_formats import SGML, XML
from tests.mtcore.testsets.test_string_files import PO

TRICKY = ['"', "'", ",", ";", "=", "-", " ", "null", "007", "<", "&", "\\", "\u2028", "_x0041_"]
PIECES = st.sampled_from([*TRICKY, "ä", "🛶", "ع", "a"])
LINES = st.lists(PIECES, max_size=6).map("".join)
TEXTS = st.lists(PIECES | st.sampled_from(["\n", "\t"]), max_size=6).map("".join)
NAMES = LINES.map(str.strip).filter(bool)

TESTSETS = {
    "plain": file("one\n\ntwo"),
    "sgml": file(SGML),
    "wmt-xml": file(XML),
    "other-xml": file("<a><b/></a>", "a.xml"),
    "tmx": file(testsets.TMX),
    "xliff": file(testsets.XLIFF_1),
    "po": file(PO, "a.po"),
    "json-strings": file('{"a": "b", "c": {"d": ["e"]}}', "a.json"),
    "pearmut": file(testsets.PEARMUT, "a.json"),
    "appraise": file(testsets.BATCHES, "a.json"),
    "table": file('id,source,reference,A\n1,"a,b",<v>c</v>,d\n2,e,f,g', "a.csv"),
}
RATINGS = {
    "table": (file(f"{ratings.HEAD},seconds,kind\nr,1,A,5,2.5,\nr,2,B,7,1,bad", "a.csv"), "da"),
    "wmt-da": (file(f"{ratings.WMT_DA}H\tr\ten\tde\tad\t1\tA\t7\tREF\t1\t80\t9", "a.csv"), "da"),
    "wmt-ranking": (file(f"{ratings.RANKING}j,1,A+C,1,B,2,7\nj,1,A+C,1,D,2,7", "a.csv"), "ranking"),
    "mqm-errors": (file(f"{ratings.MQM}A\td\t1\t1\tr\ts\t<v>t</v>\tOther\tMajor", "a.tsv"), "mqm"),
    "appraise": (file(ratings.APPRAISE, "a.csv"), "esa"),
    "appraise-batches": (file(testsets.BATCHES, "a.json"), "esa"),
    "annotator-mapping": (file('{"Rater 1": ["u1", "u2"]}', "a.json"), "esa"),
    "pearmut": (file(ratings.PEARMUT, "a.json"), "esa"),
    "segment-scores": (file("A\t1\nA\tNone\nB\t2\nB\t3", "a.seg.score"), "da"),
}
JUNK = [
    b"",
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"<",
    b"{",
    b"[",
    b"-1",
    b"1e999",
    b"\0",
    b"\xff",
]
VALUES = st.sampled_from([None, True, -1, 1e300, "", "x", [], [1], [{}], {}, {"a": None}])


def _paths(value, path=()):
    yield path
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _paths(value[key], (*path, key))


@st.composite
def damaged(draw, original):
    """A few bytes replaced, or in JSON one value replaced with one of another type."""
    data = original.data
    if original.suffix == ".json" and draw(st.booleans()):
        holder = whole = [json.loads(data)]
        *path, last = draw(st.sampled_from(list(_paths(whole))[1:]))
        for key in path:
            holder = holder[key]
        holder[last] = draw(VALUES)
        return InputFile(original.name, json.dumps(whole[0]).encode())
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(st.sampled_from(JUNK)) + data[at + draw(st.integers(0, 9)) :]
    return InputFile(original.name, data)


def test_every_reader_has_a_sample_here():
    assert {
        next(k for k, f in formats().items() if f.recognises(s)): s for s in TESTSETS.values()
    } == TESTSETS
    assert {reader_of(sample[0]).key: sample for sample in RATINGS.values()} == RATINGS
    assert (set(TESTSETS), set(RATINGS)) == (set(formats()), set(readers()))


@pytest.mark.parametrize(
    "sample", [*TESTSETS.values(), workbook([["source"], ["a"]])], ids=[*TESTSETS, "xlsx"]
)
@seeded
@given(data=st.data())
def test_a_damaged_test_set_is_refused_or_stays_aligned(sample, data):
    with suppress(InputError):
        texts = read_source(data.draw(damaged(sample)))
        columns = [texts.source, *texts.references.values(), *texts.outputs.values()]
        assert {len(column) for column in columns} == {len(texts.places)}


@pytest.mark.parametrize("key", RATINGS)
@seeded
@given(data=st.data())
def test_damaged_ratings_are_refused_or_can_be_stored(key, data):
    sample, protocol = RATINGS[key]
    scores = [RATINGS["appraise"][0]] if readers()[key].turn == 0 else []
    with suppress(InputError):
        found = read_ratings([data.draw(damaged(sample)), *scores], protocol).ratings
        assert len({type(rating.segment) for rating in found}) == 1
        assert all(rating.rater and rating.system and rating.kind in KINDS for rating in found)
        assert json.dumps([[r.score, r.seconds] for r in found], allow_nan=False)


def _xml(frame, unit):
    return lambda texts: file(
        frame.format("".join(unit.format(escape(t), n) for n, t in enumerate(texts)))
    )


def _table(write, name):
    return lambda texts: InputFile(name, b"".join(write(["id", "source"], enumerate(texts))))


WRITE = {
    "csv": _table(write_csv, "a.csv"),
    "xlsx": _table(write_xlsx, "a.xlsx"),
    "jsonl": lambda texts: file(
        "\n".join(json.dumps({"id": n, "source": text}) for n, text in enumerate(texts)), "a.jsonl"
    ),
    "wmt-xml": _xml("<dataset><doc><src>{}</src></doc></dataset>", '<seg id="{1}">{0}</seg>'),
    "tmx": _xml("<tmx>{}</tmx>", '<tu><tuv xml:lang="en"><seg>{0}</seg></tuv></tu>'),
    "xliff": _xml(
        "<xliff><file>{}</file></xliff>", "<trans-unit><source>{0}</source></trans-unit>"
    ),
}


@pytest.mark.parametrize("key", WRITE)
@settings(seeded, max_examples=30)
@given(texts=st.lists(TEXTS, min_size=1, max_size=5))
def test_any_text_is_read_as_it_was_written(key, texts):
    assert read(WRITE[key](texts)).source == texts


@seeded
@given(st.lists(LINES, min_size=1, max_size=5))
def test_plain_text_keeps_every_line(lines):
    assert read(file("".join(f"{line}\n" for line in lines))).source == lines


@st.composite
def marked_ratings(draw, texts):
    """Ratings of distinct segments, with one span each."""
    found = []
    for segment in range(1, draw(st.integers(2, 4))):
        target = draw(texts) + "x"
        start = draw(st.integers(0, len(target) - 1))
        span = {"side": "target", "start": start, "end": draw(st.integers(start + 1, len(target)))}
        spans = json.dumps([span | {"severity": "major", "category": "Other"}])
        names = draw(NAMES), segment, draw(NAMES)
        found.append(Rating(*names, 5, source=draw(texts), target=target, spans=spans))
    return found


def _there_and_back(key, found):
    data = b"".join(writers()[key].write(Export("e", protocols()["mqm"], lambda: iter(found))))
    return read_ratings([InputFile(key, data)], "mqm").ratings


@pytest.mark.parametrize("key", ["ratings.csv", "ratings.xlsx", "ratings.jsonl"])
@settings(seeded, max_examples=30)
@given(found=marked_ratings(TEXTS), seconds=st.floats(0, 1e4).map(lambda s: round(s, 3)))
def test_the_ratings_table_comes_back_whole(key, found, seconds):
    found[0].seconds, found[0].flagged, found[0].comment = seconds, True, found[-1].source
    assert _there_and_back(key, found) == found


@seeded
@given(found=marked_ratings(TEXTS))
def test_texts_and_spans_come_back_from_pearmuts_annotations(found):
    assert _there_and_back("pearmut.json", found) == found


@pytest.mark.parametrize("key", ["mqm.tsv", "appraise.csv"])
@seeded
@given(found=marked_ratings(LINES.map(lambda line: f"{line}.")))
def test_spans_come_back_from_other_tools_formats(key, found):
    back = _there_and_back(key, found)
    assert [(r.segment, r.score, r.spans) for r in back] == [(r.segment, 5, r.spans) for r in found]
