import pytest

from evalsite.common.errors import InputError
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.measuring import Translations, measure
from mtcore.metrics.terms.glossary import Glossary, Term


def faults(glossary, source, text):
    return [fault.message for fault in glossary.faults(glossary.occurrences(source), text)]


def is_rendered(language, term, text):
    return not faults(Glossary([Term("thing", (term,))], "en", language), "A thing", text)


def found_in(source, terms, language="en"):
    glossary = Glossary([Term(term, ("x",)) for term in terms], language, "de")
    return [term.source for term in glossary.terms_in(source)]


@pytest.mark.parametrize(
    "language, term, text",
    [
        ("de", "Datei", "Zwei Dateien"),
        ("de", "Datei", "Der Dateiname"),
        ("de", "Datei", "Die PDF-Datei"),
        ("de", "Konto", "Alle Benutzerkonten"),
        ("de", "Adresse", "Im Adressbuch"),
        ("de", "Passwort", "Die PASSWÖRTER"),
        ("de", "löschen", "Es wurde gelöscht"),
        ("de", "anmelden", "Melden Sie sich an"),
        ("de", "anmelden", "Sie sind angemeldet"),
        ("de", "künstliche Intelligenz", "mit künstlicher <b>Intelligenz</b>"),
        ("de", "Schlüssel", "Der Schlu\u0308ssel"),
        ("de", "das Passwort", "Passwort ändern"),
        ("de", "sich anmelden", "Melden Sie sich jetzt an"),
        ("de", "Objekt(e)", "Zwei Objekte"),
        ("de", "Administrator/in", "Der Administrator"),
        ("pl", "zalogować się", "Można się zalogować"),
        ("cs", "složka", "ve složce"),
        ("cs", "složka", "pět složek"),
        ("cs", "uživatelský účet", "k uživatelskému účtu"),
        ("pl", "plik", "w plikach"),
        ("ru", "учётная запись", "для учетной записи"),
        ("ru", "ошибка", "без ошибок"),
        ("uk", "користувач", "користувачами"),
        ("fi", "asetus", "oletusasetuksissa"),
        ("tr", "işlem", "İşlemlerinizden"),
        ("fr", "mot de passe", "les mots de passe"),
        ("fr", "utilisateur", "l’utilisateur"),
        ("ar", "ملف", "والملفات"),
        ("he", "קובץ", "בקובץ"),
        ("hi", "किताब", "किताबों में"),
        ("ko", "파일", "파일을 엽니다"),
        ("zh", "文件", "打开PDF文件。"),
        ("zh", "USB 接口", "插入USB接口"),
        ("ja", "サーバー", "ｻｰﾊﾞに接続"),
        ("ja", "保存する", "保存しました"),
        ("ja", "開く", "開いてください"),
        ("en", "shelf", "Two shelves"),
        ("en", "policy", "Our policies"),
    ],
)
def test_a_term_may_be_inflected(language, term, text):
    assert is_rendered(language, term, text)


@pytest.mark.parametrize(
    "language, term, text",
    [
        ("de", "Datei", "Die Daten"),
        ("de", "Konto", "Der Kontakt im Kontext"),
        ("de", "Ordner", "Das Verzeichnis"),
        ("de", "anmelden", "Melden Sie sich ab"),
        ("de", "künstliche Intelligenz", "künstliche Blumen, Intelligenz"),
        ("de", "Datei", "Öffne {datei}"),
        ("de", "Datei", ""),
        ("cs", "soubor", "souhlas"),
        ("fr", "mot de passe", "le mot secret"),
        ("fr", "Le Monde", "un monde"),
        ("zh", "文件", "文档和邮件"),
        ("ja", "開く", "開発する"),
        ("en", "cat", "category"),
    ],
)
def test_another_word_is_not_the_term(language, term, text):
    assert not is_rendered(language, term, text)


@pytest.mark.parametrize(
    "source, terms, found",
    [
        ("Files were saved", ["save", "file"], ["file", "save"]),
        ("Set the profile in general", ["setting", "file", "generate"], []),
        ("Two hard drives", ["drive", "hard drive", "hard"], ["hard drive"]),
        ("A hard-drive, and a drive", ["drive", "hard drive"], ["hard drive", "drive"]),
        ("It is hard, drive on", ["hard drive"], []),
        ("user account settings", ["user account", "account settings"], ["account settings"]),
        ("Ask it", ["IT"], []),
        ("Ask IT about APIs", ["IT", "API"], ["IT", "API"]),
        ("Use C, not C++", ["C++", "C#"], ["C++"]),
        ("Close windows", ["Windows", "window"], ["window"]),
        ("Install Windows", ["Windows", "window"], ["Windows"]),
        ("{user} <a href='file'>x</a> https://example.org/file user_id", ["user", "file"], []),
        ("{n, plural, one {# file} other {# files}}", ["file", "other", "plural"], ["file"]),
        ("Deleted files", ["to delete", "file(s)", "to do"], ["to delete", "file(s)"]),
        ("Give --output-file", ["file"], []),
        ("&Open Fi_le", ["open", "file"], ["open", "file"]),
    ],
)
def test_which_terms_an_english_source_has(source, terms, found):
    assert found_in(source, terms) == found


def test_terms_are_found_in_other_sources():
    assert found_in("Die Dateien im Vorrat", ["Datei", "Rat"], "de") == ["Datei"]
    assert found_in("ブログとサーバーのログ", ["サーバ", "ブロ", "ログ"], "ja") == [
        "サーバ",
        "ログ",
    ]
    assert found_in("打开文件夹", ["文件", "文件夹"], "zh") == ["文件夹"]
    assert found_in("немає файлів", ["файл"], "uk") == ["файл"]


def test_a_name_that_is_also_a_word_counts_only_as_it_is_spelt():
    glossary = Glossary([Term(name, (name,)) for name in ("Word", "Teams", "server")], "en", "de")
    assert faults(glossary, "Team, a word on teams", "Leute, ein Wort zu Gruppen") == []
    assert faults(glossary, "Open Word", "Öffne Wort") == ["“Word” should stay as it is."]
    assert faults(glossary, "Two servers", "Zwei Diener") == ["“server” should stay as it is."]


def test_any_alternative_will_do_and_senses_are_merged():
    terms = [Term("key", ("Taste",), ("Schlüssel",)), Term("key", ("Schlüssel",))]
    glossary = Glossary(terms, "en", "de")
    assert faults(glossary, "A key, a key", "Ein Schlüssel, noch einer") == []
    assert faults(glossary, "A key", "Ein Knopf") == ["“key” should be “Taste” or “Schlüssel”."]


def test_a_forbidden_word_fails_unless_it_belongs_to_a_right_one():
    terms = [Term("folder", ("Ordner",), ("Verzeichnis",)), Term("directory", ("Verzeichnis",))]
    terms += [Term("account", ("neues Konto",), ("Konto",)), Term("user", ("Nutzer",), ("User",))]
    glossary = Glossary(terms, "en", "de")
    (fault,) = glossary.faults(glossary.occurrences("A folder"), "Ordner und Verzeichnisse")
    assert fault.message == "“Verzeichnis” is forbidden for “folder”. The glossary has “Ordner”."
    assert fault.span == (11, 24)
    assert faults(glossary, "A folder or directory", "Ordner oder Verzeichnis") == []
    assert faults(glossary, "An account", "Ein neues Konto") == []
    assert faults(glossary, "A list", "Ein Verzeichnis für User") == []


def test_a_forbidden_word_that_contains_the_right_one_fails():
    glossary = Glossary([Term("user", ("Nutzer",), ("Benutzer",))], "en", "de")
    assert len(faults(glossary, "Users", "Den Benutzern")) == 1
    assert faults(glossary, "Users", "Den Nutzern") == []


def scored(glossary):
    outputs = {"mt": ["Die Akte", "Hallo", "Dateien", "Tschüss"]}
    texts = Translations(
        outputs, {}, "de", ["A file", "Hi", "Files", "Bye"], setup=Setup(glossary=glossary)
    )
    return measure(metrics()["terminology"], texts)["mt"]


def test_the_score_is_of_all_segments_and_its_signature_names_the_glossary():
    first = scored(Glossary([Term("file", ("Datei",))], "en", "de"))
    second = scored(Glossary([Term("file", ("Datei", "Akte"))], "en", "de"))
    assert (first.score(), second.score()) == (75, 100)
    assert first.signature != second.signature and not first.warnings


def test_a_glossary_that_does_not_apply_or_is_missing_is_reported():
    (warning,) = scored(Glossary([Term("Datei", ("file",))], "en", "de")).warnings
    assert "no term of the glossary occurs" in warning
    with pytest.raises(InputError, match="needs a glossary"):
        scored(None)
