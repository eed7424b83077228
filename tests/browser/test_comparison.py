"""The paper's analysis, on WMT18's systems and its real ratings."""

import csv
import re
from collections import defaultdict
from statistics import mean

import pytest
import sacrebleu
from playwright.sync_api import expect

from tests.browser.steps import assert_accessible
from tests.mtcore.metrics.scoring import lines
from tests.scheduling import sweep

SYSTEMS = ("uedin", "RWTH-UNSUPER")


def excerpt(folder, target, documents=16):
    """The first documents, with their translations and ratings."""
    marked = "</doc>".join((folder / "source.en.sgm").read_text().split("</doc>")[:documents])
    english = in_english(marked)
    header, *ratings = lines(folder / "ratings.csv")
    files = {
        "source.en.sgm": [f"{marked}</doc>", "</srcset>"],
        "paraphrased-orig-en.de": lines(folder / "paraphrased-orig-en.de")[: sum(english)],
        "ratings.csv": [header, *(r for r in ratings if int(r.split(",")[1]) <= len(english))],
    }
    for name in ("reference.de", *(f"systems/{system}.de" for system in SYSTEMS)):
        files[name] = lines(folder / name)[: len(english)]
    (target / "systems").mkdir()
    for name, rows in files.items():
        (target / name).write_text("".join(f"{row}\n" for row in rows))
    return target


def in_english(marked):
    """For each segment, whether English is its original language."""
    english, current = [], ""
    for origin in re.findall(r'origlang="(\w+)"|<seg ', marked):
        current = origin or current
        english += [] if origin else [current == "en"]
    return english


def load_wmt18(site, folder):
    def file(name):
        return (name.split("/")[-1], (folder / name).read_bytes())

    with site.api(site.token) as api:

        def post(path, files, **fields):
            return api.post(path, data=fields, files=files).raise_for_status().json()["id"]

        references = [("reference", file(n)) for n in ("reference.de", "paraphrased-orig-en.de")]
        files = [("source", file("source.en.sgm")), *references]
        testset = post("testsets/", files, name="newstest2018", source_lang="en", target_lang="de")
        for name in SYSTEMS:
            post(f"testsets/{testset}/outputs/", {"file": file(f"systems/{name}.de")}, system=name)
        post("imports/", {"file": file("ratings.csv")}, name="DA", protocol="da", testset=testset)
    return testset


def table(page, title):
    """By the first cell of each row, then by heading."""
    found = page.get_by_role("table", name=title, exact=True)
    expect(found).to_be_visible()
    (_, *headings), *rows = found.evaluate(
        "t => [...t.rows].map(r => [...r.cells].map(c => c.innerText))"
    )
    number = lambda cell: None if cell == "–" else float(re.sub("[%,]", "", cell))  # noqa: E731
    return {name: dict(zip(headings, map(number, cells), strict=True)) for name, *cells in rows}


def show(page, **choices):
    for name, label in choices.items():
        page.locator(f"select[name={name}]").select_option(label=label)
    with page.expect_navigation():
        page.get_by_role("button", name="Show").click()


def mean_ratings(folder):
    scores = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(lines(folder / "ratings.csv")):
        if row["kind"] in ("system", "repeat"):
            scores[row["system"]][row["segment"]].append(float(row["score"]))
    return [{segment: mean(given) for segment, given in scores[name].items()} for name in SYSTEMS]


def check_tables_1_and_2(page, folder, is_whole):
    show(page, reference="reference")
    expect(page.locator(".lead")).to_contain_text("significantly ahead of RWTH-UNSUPER")
    english = in_english((folder / "source.en.sgm").read_text())

    def original(name):
        return [text for text, kept in zip(lines(folder / name), english, strict=True) if kept]

    first = table(page, "BLEU by original language and reference")
    output, paraphrases = (
        original("systems/RWTH-UNSUPER.de"),
        lines(folder / "paraphrased-orig-en.de"),
    )
    for column, reference in [
        ("English original", original("reference.de")),
        ("Against paraphrased-orig-en", paraphrases),
    ]:
        bleu = sacrebleu.corpus_bleu(output, [reference]).score
        assert first["RWTH-UNSUPER"][column] == round(bleu, 2)
    a, b = mean_ratings(folder)
    human = [76.3, 36.7] if is_whole else [mean(a.values()), mean(b.values())]
    assert [first[name]["Human score ↑"] for name in SYSTEMS] == pytest.approx(human, abs=0.06)

    common, second = a.keys() & b.keys(), table(page, "Segments in each adequacy bin")
    assert second["Both"]["Rated"] == len(common)
    assert second["uedin"]["High"] == round(100 * mean(a[s] >= 75 for s in common), 1)
    assert second["Both"]["Low"] == round(100 * mean(max(a[s], b[s]) < 250 / 6 for s in common), 1)


def check_tables_4_and_5(page, is_whole):
    show(page, origlang="English original")
    fourth = {k: v["POS-TER to source"] for k, v in table(page, "All style metrics").items()}
    references = [fourth["reference"], fourth["paraphrased-orig-en"]]
    assert references[0] < references[1]
    assert all(0.3 < fourth[name] < fourth["reference"] for name in SYSTEMS)
    show(page, metric="POS-TER to reference", reference="reference")
    fifth = table(page, "POS-TER to reference by adequacy")
    assert fifth["uedin"]["Overall"] < fifth["RWTH-UNSUPER"]["Overall"]
    bins = [row[bin] for row in fifth.values() for bin in ("Low", "Medium", "High")]
    assert any(bins) and all(0 < score < 1 for score in bins if score is not None)
    if is_whole:
        assert references == pytest.approx([0.410, 0.546], abs=0.015)
        assert all(bins) and fifth["RWTH-UNSUPER"]["High"] < fifth["RWTH-UNSUPER"]["Low"]


@pytest.mark.parametrize("part", sweep(["excerpt", "whole"], short=1))
def test_an_unsupervised_system_against_a_supervised_one(shared, site, page, tmp_path, part):
    folder, is_whole = shared / "data/wmt18-ende", part == "whole"
    if not is_whole:
        folder = excerpt(folder, tmp_path)
    page.goto(f"/testsets/{load_wmt18(site, folder)}/scores/new/")
    for name in ("POS-TER to source", "POS-TER to reference"):
        page.get_by_label(name).check()
    page.get_by_role("button", name="Compute").click()
    expect(page.get_by_role("columnheader", name="POS-TER to reference")).to_be_visible(
        timeout=600_000
    )
    expect(page.get_by_role("progressbar")).to_have_count(0)
    check_tables_4_and_5(page, is_whole)
    page.get_by_role("link", name="Compare", exact=True).click()
    check_tables_1_and_2(page, folder, is_whole)
    assert_accessible(page)

    page.get_by_role("link", name="Side by side", exact=True).click()
    page.get_by_label("Maximum segments").fill("30")
    show(page, sort="First system ahead")
    page.get_by_text("What one system gets right").click()
    expect(page.locator(".ngrams a").first).to_be_visible()
    page.get_by_text("Parts of speech").first.click()
    expect(page.locator(".tagged").first).to_contain_text("PUNCT")
    assert_accessible(page)
    page.get_by_role("button", name="Rate these segments").click()
    page.get_by_role("link", name="Direct assessment").click()
    expect(page.get_by_label("RWTH-UNSUPER").first).to_be_checked()
