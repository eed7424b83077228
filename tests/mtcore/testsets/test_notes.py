"""Which notes are meant for raters, in each format."""

import json

import pytest

from mtcore.files.input_file import InputFile
from mtcore.testsets.assemble import Layout, read_source


def raters_note(name, text, documents=None):
    layout = Layout(documents and InputFile("meta.jsonl", json.dumps(documents).encode()))
    texts = read_source(InputFile(name, text.encode()), "en", "de", layout)
    assert not texts.outputs
    return "" if texts.has_private_notes else texts.places[0].note


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Context": "a"}, "a"),
        ({"INSTRUCTIONS": "a"}, "a"),
        ({"context": "a", "instructions": "b"}, "a\nb"),
        ({"instruction": "for systems", "evaluation_instruction": "a"}, "a"),
        ({"note": "x", "context": "a", "comment": "y", "notes": "z"}, "a"),
        *(({name: "x"}, "") for name in ("comment", "Comments", "notes", "note", "Note (own)")),
        *(
            ({name: "a"}, "a")
            for name in ("Notes for raters", "rater_instructions", "Context (EN)")
        ),
        *(({name: "x"}, "") for name in ("Context (internal)", "Instructions [for the LLM]")),
        *(({name: "x"}, "") for name in ("Reviewer comment", "rater_notes", "Internal context")),
        ({"context": "a", "Context (private)": "x", "Description": "y"}, "a"),
    ],
)
def test_only_context_and_instructions_are_for_raters(columns, expected):
    row = {"source": "Open"} | columns
    assert raters_note("t.csv", f"{','.join(row)}\n{','.join(row.values())}") == expected
    assert raters_note("t.jsonl", json.dumps(row)) == expected
    assert raters_note("t.txt", "Open", {"docid": "d"} | columns) == expected


def test_a_system_may_be_named_for_its_context_and_unused_remarks_are_named():
    table = "source,with context,OneNote,Reviewer comment\nOpen,Auf,Offen,x"
    texts = read_source(InputFile("t.csv", table.encode()), "en", "de")
    assert list(texts.outputs) == ["with context", "OneNote"]
    assert texts.warnings == ["Columns of t.csv that were not used: Reviewer comment."]


def test_a_cell_that_says_there_is_no_file_names_none():
    table = "source,video,screenshot\nOpen,N/A,a.png\nClose,-,"
    texts = read_source(InputFile("t.csv", table.encode()), "en", "de")
    assert [place.media for place in texts.places] == ["a.png", ""]


def xliff(note):
    unit = f'<trans-unit id="1"><source>Open</source>{note}</trans-unit>'
    return f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>'


_UNIT = '<tu><note>x</note><tuv xml:lang="en"><seg>Open</seg></tuv>'
_TMX = f'<tmx><header/><body>{_UNIT}<tuv xml:lang="de"><seg>Auf</seg></tuv></tu></body></tmx>'


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.xlf", xliff("<note>A verb</note>"), "A verb"),
        ("t.xlf", xliff('<note from="developer">A verb</note>'), "A verb"),
        ("t.xlf", xliff('<note from="reviewer">x</note>'), ""),
        ("t.xlf", xliff('<note annotates="target">x</note>'), ""),
        ("t.po", '# x\n#. A verb\nmsgid "Open"\nmsgstr "Auf"\n', "A verb"),
        ("t.arb", '{"open": "Open", "@open": {"description": "A verb"}}', "A verb"),
        ("t.tmx", _TMX, ""),
    ],
)
def test_of_localisation_files_raters_get_what_developers_wrote(name, text, expected):
    assert raters_note(name, text) == expected


def test_a_pearmut_campaign_brings_its_media_and_its_instructions():
    def item(src, **more):
        return {"src": src, "tgt": {"alpha": "Text"}} | more

    thread = [
        item(
            "<img src='assets/7/7_1.png' />", src_text="Hi", instructions="<div>Be &lt;b&gt;</div>"
        ),
        item("An <img src='smile.png'> in a text"),
    ]
    talk = [item('<video style="width: 100%" src="assets/a.mp4" controls></video>')]
    campaign = json.dumps({"info": {}, "data": [thread, talk]})
    texts = read_source(InputFile("c.json", campaign.encode()), "en", "de")
    assert texts.source == ["Hi", "An <img src='smile.png'> in a text", ""]
    assert [(place.media, place.note) for place in texts.places] == [
        ("assets/7/7_1.png", "Be <b>"),
        ("", "Be <b>"),
        ("assets/a.mp4", ""),
    ]
