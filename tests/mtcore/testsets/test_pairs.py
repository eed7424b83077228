"""Several language pairs at once, from files as others lay them out."""

import io
import json
import zipfile

import openpyxl
import pytest

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.files.spreadsheet import write_xlsx
from mtcore.testsets.pairs.reading import Options, add_outputs, read_testsets

SOURCE = ["Good morning.", "See you soon."]
TEXTS = {"de": ["Guten Morgen.", "Bis bald."], "fr": ["Bonjour.", "À bientôt."]}
MINE = {"de": ["Morgen.", "Bis dann."], "fr": ["Salut.", "À plus."]}


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def files(contents):
    return [InputFile(name, text.encode()) for name, text in contents.items()]


def zipped(contents, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
    return [InputFile("all.zip", packed.getvalue())]


def laid_out(source, reference, output):
    contents = {}
    for language in TEXTS:
        contents[source.format(language)] = lines(SOURCE)
        contents[reference.format(language)] = lines(TEXTS[language])
        contents[output.format(language)] = lines(MINE[language])
    return contents


def found(reading):
    return {t.target_lang: (t.source, t.references, t.outputs) for t in reading.testsets}


def expected(reference="refA", system="Mine-3.5"):
    return {tag: (SOURCE, {reference: TEXTS[tag]}, {system: MINE[tag]}) for tag in TEXTS}


WMT24 = laid_out(
    "txt/sources/en-{}.txt",
    "txt/references/en-{}.refA.txt",
    "txt/system-outputs/en-{}/Mine-3.5.txt",
)
WMT23 = laid_out(
    "sources/generaltest2023.en-{}.src.en",
    "references/generaltest2023.en-{0}.ref.refA.{0}",
    "system-outputs/generaltest2023.en-{0}.hyp.Mine-3.5.{0}",
)
CLUTTER = {"__MACOSX/txt/sources/._en-de.txt": "\0", "txt/.DS_Store": "\0", "README.md": "# Read"}


@pytest.mark.parametrize("contents", [WMT24, WMT23, WMT24 | CLUTTER])
def test_wmts_layouts(contents):
    reading = read_testsets(zipped(contents), Options())
    assert found(reading) == expected() and not reading.warnings


def test_a_system_may_be_named_like_a_pair_and_a_reference_may_be_among_the_outputs():
    contents = {name.replace("Mine-3.5", "my-mt"): text for name, text in WMT24.items()}
    contents["txt/system-outputs/en-de/refA.txt"] = lines(TEXTS["de"])
    assert found(read_testsets(files(contents), Options())) == expected(system="my-mt")


def test_documents_belong_to_their_pair():
    contents = WMT24 | {"txt/documents/en-fr.docs": "news\ta\nnews\tb\n"}
    german, french = read_testsets(files(contents), Options()).testsets
    assert [[place.document for place in t.places] for t in (german, french)] == [
        ["", ""],
        ["a", "b"],
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"txt/system-outputs/en-fr/Short.txt": "One.\n"}, r"^English → French \(en-fr\).*Short"),
        ({"txt/references/en-de.refB.txt": "1\n2\n3\n"}, r"^English → German \(en-de\).*refB"),
        ({"txt/system-outputs/en-cs/Mine.txt": "1\n2\n"}, r"^English → Czech .*no source"),
        ({"txt/sources/more.txt": "1\n2\n"}, "more.txt does not say its language pair"),
        ({"old/sources/en-de.txt": "1\n2\n"}, "second source"),
        ({"../outside.txt": "1\n"}, "leads outside"),
        ({"/etc/outside.txt": "1\n"}, "leads outside"),
    ],
)
def test_what_does_not_fit_is_named(change, message):
    with pytest.raises(InputError, match=message):
        read_testsets(zipped(WMT24 | change), Options())


def test_an_archive_has_the_limits_of_other_files(monkeypatch):
    with pytest.raises(InputError, match="unusual compression"):
        read_testsets(zipped(WMT24, zipfile.ZIP_BZIP2), Options())
    with pytest.raises(InputError, match="damaged"):
        read_testsets([InputFile("all.zip", zipped(WMT24)[0].data[:-30])], Options())
    monkeypatch.setattr(limits, "ANY_GROWTH_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_testsets(zipped({"sources/en-de.txt": "a" * 1_000_000}), Options())
    monkeypatch.setattr(limits, "MOST_FILES", 5)
    with pytest.raises(InputError, match="limit of 5 files"):
        read_testsets(zipped(WMT24), Options())


def table(header, columns, separator=","):
    rows = [header, *zip(*columns, strict=True)]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "separator", "above"),
    [
        (["en", "de", "fr", "Mine-3.5 (de)", "Mine-3.5（fr）"], ",", ""),
        (
            ["English", "German (de)", "French translation", "de: Mine-3.5", "fr: Mine-3.5"],
            ";",
            "Our strings\n\n",
        ),
        (["Source (EN)", "Target (DE)", "Target (FR)", "Mine-3.5_de", "Mine-3.5_fr"], "\t", ""),
        (["English (source)", "de", "fr", "Mine-3.5_de", "Mine-3.5_fr"], ",", "Our strings\n"),
        (["en source", "de target", "French（target）", "Mine-3.5_de", "Mine-3.5_fr"], ",", ""),
        (["English master", "German", "French", "Mine-3.5_de", "Mine-3.5_fr"], ",", ""),
    ],
)
def test_a_table_with_a_column_for_each_language(header, separator, above):
    columns = [["a", "b"], SOURCE, *TEXTS.values(), *MINE.values()]
    text = above + table(["id", *header], columns, separator)
    reading = read_testsets(files({"strings.csv": text}), Options())
    assert found(reading) == expected("reference")
    assert [place.id for place in reading.testsets[1].places] == ["a", "b"]


def test_a_workbook_whose_source_is_not_first_and_whose_columns_are_a_systems():
    rows = zip(MINE["de"], SOURCE, MINE["fr"], ["short", "casual"], strict=True)
    book = InputFile("all.xlsx", b"".join(write_xlsx(["de", "en", "fr", "Tone"], rows)))
    with pytest.raises(InputError, match="Name the source language"):
        read_testsets([book], Options())
    reading = read_testsets([book], Options(source_lang="English", system="Mine"))
    assert found(reading) == {tag: (SOURCE, {}, {"Mine": MINE[tag]}) for tag in MINE}
    assert "left out: Tone" in reading.warnings[0]


def test_row_numbers_are_not_norwegian_and_a_country_is_no_system():
    text = table(["No", "English", "German (Austria)"], [["k1", "k2"], SOURCE, TEXTS["de"]])
    reading = read_testsets(files({"all.csv": text}), Options())
    assert found(reading) == {"de-AT": (SOURCE, {"reference": TEXTS["de"]}, {})}


def test_comments_and_empty_columns_are_left_out_by_name():
    columns = [SOURCE, TEXTS["de"], ["fine", "check"], ["", ""]]
    text = table(["en", "de", "de comment", "French"], columns)
    reading = read_testsets(files({"all.csv": text}), Options())
    assert found(reading) == {"de": (SOURCE, {"reference": TEXTS["de"]}, {})}
    assert [each.rpartition(": ")[2] for each in reading.warnings] == ["de comment.", "French."]


def test_a_table_needs_no_references():
    text = table(["en", "v1 (de)", "v2 (de)"], [SOURCE, TEXTS["de"], MINE["de"]])
    reading = read_testsets(files({"all.csv": text}), Options())
    assert found(reading) == {"de": (SOURCE, {}, {"v1": TEXTS["de"], "v2": MINE["de"]})}


def workbook(name, texts, header):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    for sheet, tag in (("German", "de"), ("en-fr", "fr")):
        rows = [
            ["Our strings"],
            [each.format(tag) for each in header],
            *zip(SOURCE, texts[tag], strict=True),
        ]
        list(map(book.create_sheet(sheet).append, rows))
    book.save(saved := io.BytesIO())
    return [InputFile(name, saved.getvalue())]


@pytest.mark.parametrize("header", [["en", "{}"], ["Source", "reference"]])
def test_a_workbook_with_a_sheet_for_each_language(header):
    reading = read_testsets(workbook("all.xlsx", TEXTS, header), Options(source_lang="en"))
    add_outputs(reading, workbook("Mine-3.5.xlsx", MINE, header), "")
    assert found(reading) == expected("reference")


def json_lines(record):
    rows = (record(tag, n) for n in range(2) for tag in TEXTS)
    return lines(json.dumps({"doc_id": f"en-{tag}_#_news_#_{n}"} | more) for tag, n, more in rows)


WMT25 = json_lines(
    lambda tag, n: (
        *(tag, n),
        {"src_lang": "en", "tgt_lang": tag, "src_text": SOURCE[n]}
        | {"refs": {"refA": {"ref": TEXTS[tag][n]}}},
    )
)
HYPOTHESES = json_lines(lambda tag, n: (tag, 1 - n, {"hypothesis": MINE[tag][1 - n]}))


def test_wmts_json_lines_with_its_systems_folder():
    contents = {"data/genmt.jsonl": WMT25, "data/systems/Mine-3.5.jsonl": HYPOTHESES}
    assert found(read_testsets(zipped(contents), Options())) == expected()


@pytest.mark.parametrize(
    ("contents", "system"),
    [
        ({"Mine-3.5.jsonl": HYPOTHESES}, ""),
        ({f"en-{tag}.txt": lines(MINE[tag]) for tag in MINE}, "Mine-3.5"),
        ({f"Mine-3.5/EN-{tag.upper()}.txt": lines(MINE[tag]) for tag in MINE}, ""),
        ({f"Mine-3.5.{tag}": lines(MINE[tag]) for tag in MINE}, ""),
        ({f"Mine-3.5_en-{tag}.txt": lines(MINE[tag]) for tag in MINE}, ""),
        ({f"Mine-3.5_{tag}.txt": lines(MINE[tag]) for tag in MINE}, ""),
        ({f"Mine-3.5.en{tag}.hyp": lines(MINE[tag]) for tag in MINE}, ""),
        ({f"out.en2{tag}": lines(MINE[tag]) for tag in MINE}, "Mine-3.5"),
        ({f"my-mt.{tag}.txt": lines(MINE[tag]) for tag in MINE}, "Mine-3.5"),
        ({"all.csv": table(["Mine-3.5 (de)", "Mine-3.5 (fr)"], MINE.values())}, ""),
        ({f"{tag}/out.txt": lines(MINE[tag]) for tag in MINE}, "Mine-3.5"),
        ({"Mine-3.5.csv": table(["fr", "de"], [MINE["fr"], MINE["de"]])}, ""),
        ({"all.csv": table(["en", "de", "fr"], [SOURCE, *MINE.values()])}, "Mine-3.5"),
    ],
)
def test_one_system_for_all_pairs(contents, system):
    reading = read_testsets(files({"genmt.jsonl": WMT25}), Options())
    add_outputs(reading, files(contents), system)
    assert found(reading) == expected()


def test_outputs_go_to_their_own_variety_and_others_are_named():
    text = table(["en", "pt-BR", "zh-CN"], [SOURCE, TEXTS["de"], TEXTS["fr"]])
    reading = read_testsets(files({"all.csv": text}), Options())
    contents = {f"en-{tag}.txt": lines([tag, tag]) for tag in ("pt_PT", "pt_BR", "zh_TW")}
    contents["fr-zh/Mine.zh"] = lines(SOURCE)
    add_outputs(reading, files(contents), "Mine")
    assert [texts.outputs for texts in reading.testsets] == [{"Mine": ["pt_BR"] * 2}, {}]
    assert "pt_PT" in reading.warnings[0] and "zh_TW" in reading.warnings[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [("mine.txt", "does not say its language pair"), ("en-de.txt", "Name the system")],
)
def test_an_output_needs_its_pair_and_its_name(name, message):
    reading = read_testsets(files(WMT24), Options())
    with pytest.raises(InputError, match=message):
        add_outputs(reading, files({name: lines(MINE["de"])}), "")
