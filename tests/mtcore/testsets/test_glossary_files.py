import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics.terms.glossary import Term
from mtcore.testsets.glossaries.reading import read_glossary

PLAIN = [Term("file", ("Datei",)), Term("key", ("Schlüssel",))]


def read(text, name="terms.csv", source="en", target="de"):
    data = text.encode() if isinstance(text, str) else text
    return read_glossary(InputFile(name, data), source, target)


def terms(*arguments, **options):
    return read(*arguments, **options).glossary.terms


@pytest.mark.parametrize(
    "header",
    [
        "en,de",
        "EN-US,de_DE",
        "English,German",
        "Englisch,Deutsch",
        "English (United States),German (Germany)",
        "English_United_States,German_Germany",
        "Term English (United States) (en-US),Term German (Germany) (de-DE)",
        "source,target",
        "Source term,Target term",
        "SourceTerm,TargetTerm",
        "Term,Translation",
        "Term,German",
        "English,Translation",
        "term_en,term_de",
        "Term [en],Term [de]",
        "English term,Approved translation",
        "Source (EN),Target (DE)",
        "Our glossary, version 2\n\nen,de",
        "",
    ],
)
def test_columns_are_named_as_people_name_them(header):
    assert terms(f"{header}\nfile,Datei\n\nkey,Schlüssel\n") == PLAIN


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_two_languages_are_picked_from_several_however_the_table_was_saved(separator, encoding):
    text = "ID,de,fr,en,Part of speech\r\n1,Datei,fichier,file,noun\r\n2, Schlüssel ,clé,key,\r\n"
    assert terms(text.replace(",", separator).encode(encoding)) == PLAIN


def workbook(sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows.split("\n"):
            sheet.append(row.split(","))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_is_read_from_every_sheet_with_current_terms_in_the_two_languages():
    sheets = {
        "About": "Read me first",
        "IT": "Glossary\n\nGerman,English\nDatei,file",
        "Paris": "English,French\nfile,fichier",
        "Obsolete": "English,German\nfile,Akte",
        "Security": "Term,Translation\nkey,Schlüssel",
    }
    found = read(workbook(sheets), "terms.xlsx")
    assert found.glossary.terms == PLAIN
    assert found.warnings[0].endswith("were not read: “About”, “Paris”, “Obsolete”.")


@pytest.mark.parametrize("names", [("French", "German"), ("EN_FR", "EN_DE"), ("pt-BR", "de-AT")])
@pytest.mark.parametrize("header", ["Term,Translation\n", ""])
def test_a_sheets_name_gives_the_language_that_its_headings_lack(names, header):
    other, own = f"{header}file,fichier", f"{header}file,Datei\nkey,Schlüssel"
    book = workbook(dict(zip(names, (other, own), strict=True)))
    assert terms(book, "terms.xlsx") == PLAIN
    with pytest.raises(InputError, match="has no terms in cs"):
        read(book, "terms.xlsx", target="cs")


def test_a_lone_sheet_called_it_is_not_italian():
    assert terms(workbook({"IT": "Term,Translation\nfile,Datei"}), "terms.xlsx") == PLAIN[:1]


@pytest.mark.parametrize(
    "text",
    [
        "file,Datei,EN,DE\nfile,fichier,EN,FR\nDatei,file,DE,EN\nkey,Schlüssel,EN,DE",  # DeepL
        "# Glossary in tab-separated format\nfile\tDatei\t\nkey\tSchlüssel",  # OmegaT
        "Term,Language,Translation\nfile,French,fichier\nfile,German,Datei\nkey,de,Schlüssel",
        "Term,Language,Translation\nfile,en,Datei\nkey,en,Schlüssel",
        "ID,en,de\n1,file,Datei\n1,key,Schlüssel",
        "term;tags;en;fr;de\nfile;;;fichier;Datei\nk;;key;clé;Schlüssel",  # Lokalise
        'en,de\nfile,Datei {f}\nkey,"Schlüssel, der"\nmenu,TBD\ntab,n/a',
        "en,fr,de\nfile,fichier,Datei\n,dossier,Ordner\nkey,clé,Schlüssel",
        '{"file": "Datei", "key": ["Schlüssel"]}',
    ],
)
def test_other_layouts_give_the_same_terms(text):
    assert terms(text, "terms") == PLAIN


def tbx(status, names=("martif", "termEntry", "langSet", "tig")):
    root, entry, section, group = names
    english, german, other = (f"<{group}><term>{w}</term>" for w in ("file", "Datei", "Akte"))
    return (
        f'<{root}><{entry}><{section} xml:lang="en">{english}</{group}></{section}>'
        f'<{section} xml:lang="de">{german}</{group}>{other}{status}</{group}></{section}>'
        f"</{entry}></{root}>"
    )


MULTITERM = """<mtf><conceptGrp><concept>1</concept>
<languageGrp><language type="English" lang="EN"/><termGrp><term>file</term></termGrp></languageGrp>
<languageGrp><language type="German" lang="DE"/><termGrp><term>Datei</term></termGrp>
 <termGrp><term>Akte</term><descripGrp><descrip type="Status">Forbidden</descrip></descripGrp>
</termGrp></languageGrp></conceptGrp></mtf>"""


@pytest.mark.parametrize(
    "text",
    [
        "en,Term_Info,de,Term_Info,de,Term_Info\nfile,NonTerm,Datei,,Akte,HalfPrefix;NonTerm",
        "CID,en,forbidden,de,forbidden,fr\n7,file,true,Datei,false,\n7,,,Akte,true,",  # Phrase
        "E_ID|L_CODE|T_TERM|T_EVALUATION\n1|en|file|\n1|de|Akte|Deprecated\n1|de|Datei|",  # IATE
        "English,German,Status\nfile,Datei,\n,Akte,Do not use",
        "Englisch;Deutsch;Verboten\nfile;Datei;FALSCH\nfile;Akte;WAHR",
        "en,de,Forbidden 1,Forbidden 2\nfile,Datei,Akte,n/a",
        'en,de\nfile,"Datei (f; IT), Akte (deprecated)"',
        tbx('<termNote type="Usage">Do not use</termNote>'),
        tbx("<termStatus>notRecommended</termStatus>", ("TBX", "entry", "langGroup", "termGroup")),
        MULTITERM,
    ],
)
def test_a_forbidden_translation_is_never_taken_for_a_right_one(text):
    assert terms(text, "terms") == [Term("file", ("Datei",), ("Akte",))]


@pytest.mark.parametrize(
    "text",
    [
        "en,de\nEvalsite,(Do not translate)",
        "term;translatable;forbidden;en;de\nEvalsite;no;no;;",
        "Term [en],Term [de],Concept Translatable\nEvalsite,,false",
        "Term English (US) [en-US],Do Not Translate English (US) [en-US],de\nEvalsite,TRUE,",
        '<martif><termEntry><langSet xml:lang="de"/><langSet xml:lang="en"><tig><term>Evalsite'
        '</term><termNote type="translationNote">no</termNote></tig></langSet>'
        "</termEntry></martif>",
    ],
)
def test_a_term_that_is_not_to_be_translated_is_its_own_translation(text):
    assert terms(text, "terms") == [Term("Evalsite", ("Evalsite",))]


def test_what_was_left_out_or_assumed_is_said():
    found = read("ID,en,de-DE,de-CH,Interdit\n1,bike,Fahrrad,Velo,Bike\n,,Rad,,")
    assert found.glossary.terms == [Term("bike", ("Fahrrad", "Velo", "Rad"))]
    unread, continued, varieties = found.warnings
    assert unread.endswith("were not read: “Interdit”.") and continued.endswith("in line 3.")
    assert "has terms in de-DE, de-CH. All count as right" in varieties


@pytest.mark.parametrize("text", ["en,id\nfile,berkas", "ID,en,id\n1,file,berkas"])
def test_id_is_also_indonesian(text):
    assert terms(text, target="id") == [Term("file", ("berkas",))]


def test_a_list_without_a_header_keeps_terms_that_look_like_headings():
    found = terms(
        "source\tQuelle\ntarget\tZiel\nGerman\tDeutsch\nno\tnein\nit\tes\nor\tod\n", "a.tsv"
    )
    assert [term.source for term in found] == ["source", "target", "German", "no", "it", "or"]


def test_alternatives_forbidden_words_and_notes():
    text = (
        "en,de,Synonyms,Do not use,Status,Do not translate,Comment\n"
        "folder|dir,Ordner; Mappe,Ablage,Folder / Verzeichnis,,,On a disk\n"
        "file (noun),Datei,,,approved,,\n"
        "file,Akte,,,Deprecated,,\n"
        "Evalsite,,,,,yes,\n"
        "I/O,E/A,,,,no,\n"
        "later,,,,,,\n"
    )
    found = read(text)
    folder = (("Ordner", "Mappe", "Ablage"), ("Folder", "Verzeichnis"), "On a disk")
    assert found.glossary.terms == [
        Term("folder", *folder),
        Term("dir", *folder),
        Term("file", ("Datei",), ("Akte",)),
        Term("Evalsite", ("Evalsite",)),
        Term("I/O", ("E/A",)),
    ]
    assert found.warnings[0].endswith("were left out: 1, such as “later”.")


def test_commas_and_slashes_part_translations_unless_the_term_has_them():
    found = terms("en;de\nfolder;Ordner, Mappe/Ablage\nread/write;Lesen/Schreiben\nIO;E/A\n")
    targets = [("Ordner", "Mappe", "Ablage"), ("Lesen/Schreiben",), ("E/A",)]
    assert [term.targets for term in found] == targets


def test_a_status_belongs_to_the_column_of_terms_before_it():
    text = "en,Status,de,Status,de,Status,fr,Status\n"
    text += "file,deprecated,Datei,preferred,Akte,forbidden,fichier,deprecated\n"
    assert terms(text) == [Term("file", ("Datei",), ("Akte",))]


def test_a_forbidden_column_belongs_to_its_language():
    named = "en,de,fr,Forbidden (de),Forbidden (fr)\nfile,Datei,fichier,Akte,dossier\n"
    assert terms(named) == [Term("file", ("Datei",), ("Akte",))]
    unnamed = "en,fr,Forbidden,de\nfile,fichier,dossier,Datei\n"
    assert terms(unnamed) == [Term("file", ("Datei",))]


def test_a_column_of_terms_may_stand_before_those_of_several_target_languages():
    text = "term;description;forbidden;fr;de;de_description\nfile;;no;fichier;Datei;Feminine\n"
    assert terms(text) == [Term("file", ("Datei",), (), "Feminine")]


def test_the_variety_is_chosen_and_the_source_language_may_come_from_the_file():
    assert terms("en,zh-CN,zh-TW\nfile,文件,檔案\n", target="zh-Hant")[0].targets == ("檔案",)
    assert read("fr,de\nfichier,Datei\n", source="").glossary.source_lang == "fr"


TBX_2008 = """<?xml version="1.0"?>
<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><martifHeader/><text><body>
<termEntry><descripGrp><descrip type="definition">Holds files.</descrip></descripGrp>
 <langSet xml:lang="en-US"><tig><term>folder</term></tig></langSet>
 <langSet xml:lang="fr"><tig><term>dossier</term></tig></langSet>
 <langSet xml:lang="DE">
  <tig><term>Mappe</term>
   <termNote type="administrativeStatus">admittedTerm-admn-sts</termNote></tig>
  <ntig><termGrp><term><hi>Ord</hi>ner</term>
   <termNote type="normativeAuthorization">preferredTerm</termNote></termGrp></ntig>
  <ntig><termGrp><term>Folder</term><termNoteGrp>
   <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>
  </termNoteGrp></termGrp></ntig>
 </langSet></termEntry>
</body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"
 xmlns:basic="http://www.tbxinfo.net/ns/basic" type="TBX-Basic" style="dct"><text><body>
<conceptEntry id="1">
 <langSec xml:lang="en"><basic:definition>Holds files.</basic:definition>
  <termSec><term>folder</term></termSec></langSec>
 <langSec xml:lang="de"><termSec><term>Ordner</term></termSec><termSec><term>Mappe</term></termSec>
  <termSec><term>Folder</term>
   <min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
 </langSec></conceptEntry>
</body></text></tbx>"""


@pytest.mark.parametrize("text", [TBX_2008, TBX_2019])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_both_editions_of_tbx(text, encoding):
    expected = [Term("folder", ("Ordner", "Mappe"), ("Folder",), "Holds files.")]
    assert terms(text.encode(encoding), "terms.tbx") == expected


@pytest.mark.parametrize(
    "text, cause",
    [
        ("en,fr\nfile,fichier\n", "has no terms in de, only in en, fr"),
        ("Term,French\nfile,fichier\n", "has no terms in de, only in fr"),
        ("Source (FR),Target (IT)\na,b\n", "has no terms in de, only in fr, it"),
        ("English,Translation (FR)\na,b\n", "has no terms in de"),
        ("en,de\n", "has no term with a translation into de"),
        ("file\nkey\n", "has no header that names its columns"),
        ("file,Datei,noun\nkey,Taste,noun\n", "has no header that names its columns"),
        (f"en,de\nfile,Datei\n{'a' * 201},b\n", "line 3: a term has more than 200 characters"),
        ("<tmx><body/></tmx>", "is XML, but not TBX"),
        ("<martif/>", "has no term with a translation"),
        (TBX_2019[:-30], "is not well-formed XML"),
        (TBX_2019.replace('"de"', '"cs"'), "has no terms in de, only in en, cs"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, "terms")


CELLS = ["en", "de", "fr", "term", "target", "status", "forbidden", "synonyms", "note (de)", ""]
CELLS += ["id", "language", "translatable", "DNT"]
CELLS += ["x", "yes", "deprecated", "a|b", "(c)", "-", "_", '"', "、", "する", "\u200b", "e-mail"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4).map(",".join), max_size=5))
def test_any_table_is_refused_or_gives_a_glossary_that_can_be_used(rows):
    with suppress(InputError):
        glossary = read("\n".join(rows)).glossary
        for term in glossary.terms:
            assert term.source and all(term.targets + term.forbidden)
            for fault in glossary.faults(glossary.occurrences(term.source), " ".join(CELLS)):
                assert fault.source_span[1] <= len(term.source)
