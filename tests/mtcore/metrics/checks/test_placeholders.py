import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtcore.metrics import metrics
from mtcore.metrics.markup.comparing import placeholder_faults
from mtcore.metrics.markup.scanning import has_placeholders, scan, words_only
from mtcore.metrics.measuring import Translations, measure

FILES = "{n, plural, one {# file in {folder}} other {# files in {folder}}}"
GENDER = "{g, select, female {She} male {He} other {They}} left "
GENDER += "{n, plural, one {# note} other {# notes}}"


def faults(source, text, language="de"):
    return [fault.message for fault in placeholder_faults(scan(source, "en"), text, language)]


@pytest.mark.parametrize(
    "text",
    [
        "I am 100% sure",
        "100%sure, 50%off and 20 %discount",
        "5 % of 10 %, or 3%-4%",
        "eine 50%ige und eine 5%-ige Lösung",
        "a < b and c > d, but a<b and c>d",
        "I <3 you >_< <laughs>",
        "Usage: copy <file> <folder>",
        "the set {1, 2, 3} and { so on }",
        "It costs $5, or US$10 & more &amp; more",
        "Write to <me@example.org>",
        r"Give <key=value>, if \(x\) is 5%%off%%",
        "awww.that is sweet",
    ],
)
def test_prose_has_no_placeholders(text):
    assert not has_placeholders(text, "en")


@pytest.mark.parametrize(
    "source, text",
    [
        ("%s has %d files", "%2$d Dateien hat %1$s"),
        ("%1$s has %2$d", "%s hat %d"),
        ("%1$@ and %2$lld", "%2$lld und %1$@"),
        ("%(user)s has %(n)d", "%(n)d hat %(user)s"),
        ("%-10s %i", "%-14s %d"),
        ("%*d of %s", "%3$s: %2$*1$d"),
        ("%,d items%n", "%,d Stück%n"),
        ("%d%% done", "%%%d tamamlandı"),
        ("%d%% done", "%d Prozent fertig"),
        ("%d pixels", "%dpx"),
        ("Year %s", "2024%s年"),
        ("50% off for %s", "50 % Rabatt für %s"),
        ("Up 5 percent", "%5 arttı"),
        ("%1 of %2", "%2 içinde %1"),
        ("%B %d, %Y at %I:%M %p", "%d.%m.%Y um %H:%M"),
        ("{name}: use } here", "{name}: hier {"),
        ("<%=name%>", "<%= name %>!"),
        ("{} of {}", "{1} / {0}"),
        ("{0}% done", "%{0} tamamlandı"),
        ("{n}% done", "%{n} tamamlandı"),
        ("${0} each", "je {0} $"),
        ("{{ name }} and {count:.2f}", "{count:.2f} und {{name}}"),
        ("On {day, date, short}", "Am {day,date,long}"),
        ("<b>a</b> <i>b</i>", "<i>B</i> <b>A</b>"),
        ('<a href="/x" title="Home">a</a><br>', "<a title='Start' href='/x'>A</a><br />"),
        ('%s <a href="%s">a</a>', '<a href="%2$s">A</a> %1$s'),
        ("<g1>a</g1><x2/>", "<x2/><g1>A</g1>"),
        ("a</g1> <g2>b", "<g2>B A</g1>"),
        ("<unknown: %d>", "<unbekannt: %d>"),
        ("At most %lukB", "Höchstens %lu kB"),
        ("%-e %b", "%-e. %B"),
        ("Copy <file>", "<Datei> kopieren"),
        ("Tom &amp; Ann", "Tom und&nbsp;Ann"),
        ("See https://example.org/a?b=1.", "Siehe https://example.org/a?b=1, bitte"),
        ("See https://example.org/a.", "https://example.org/aをご覧ください。"),
        ("See (https://example.org/a).", "请看（https://example.org/a）。"),
        ("See https://example.org/a", "https://example.org/a। देखें"),
        ("At https://example.org/A_(b).", "Unter „https://example.org/A_(b)“"),
        ("From www.example.org", "www.example.org:sta"),
        ("From example.org.", "Von https://example.org"),
        ("%s at https://example.org/a%20d", "https://example.org/a%20d: %s"),
        (FILES, "{n, plural, one {# soubor v {folder}} few {# v {folder}} other {# v {folder}}}"),
        (FILES, "In {folder}: {n, plural, =0 {nichts} one {eine Datei} other {{n} Dateien}}"),
        ("{n} files", "{n, plural, one {# Datei} other {# Dateien}}"),
        (GENDER, "{n,plural,other{{g,select,male{Er} female{Sie} other{Es}} ließ #}}"),
    ],
)
def test_a_translation_may_differ_in_these_ways(source, text):
    assert faults(source, text) == []


@pytest.mark.parametrize(
    "source, text, message",
    [
        ("Hello %s", "Hallo", "“%s” is missing."),
        ("Hello %s", "", "“%s” is missing."),
        ("Hello %s", "Hallo % s", "“%s” has become “% s”."),
        ("Hello %s", "100 % sicher", "“%s” is missing."),
        ("%(items)s gone", "% (items) s weg", "“%(items)s” has become “% (items) s”."),
        ("Hello {name}", "Hallo {name}}", "This “}” belongs to no placeholder."),
        ("Hi <%= name %>", "Hallo <%= Name %>", "“<%= name %>” has become “<%= Name %>”."),
        ("Hi %%name%%", "Hallo %%Name%%", "“%%name%%” has become “%%Name%%”."),
        ("Hi *|FNAME|*", "Hallo", "“*|FNAME|*” is missing."),
        ("Hi [%s:name]", "Hallo [%s:Name]", "“[%s:name]” has become “[%s:Name]”."),
        (r"Hi \(name)", r"Hallo \(Name)", r"“\(name)” has become “\(Name)”."),
        ("<color=red>a</color>", "<color=rot>A</color>", "“<color=red>” has become “<color=rot>”."),
        ("Hello %@", "Hallo ％@", "“%@” is missing."),
        ("%s has %d of %x", "%d von %x", "“%s” is missing."),
        ("%s and %s", "%s", "“%s” is missing."),
        ("%d files", "%s Dateien", "“%d” has become “%s”."),
        ("%.2f m", "%f m", "“%.2f” has become “%f”."),
        ("%(name)s", "%(Name)s", "“%(name)s” has become “%(Name)s”."),
        ("%(name)s!", "%(name)!", "“%(name)s” is missing."),
        ("%1$s and %2$s", "%1$s und %1$s", "“%2$s” has become “%1$s”."),
        ("%#@files@ left", "%#@Dateien@", "“%#@files@” has become “%#@Dateien@”."),
        ("%s has %d", "%d hat %s", "“%d” gets another value than in the source."),
        ("%s has %d", "%s hat %2$d", "“%s” needs a number, as the others have one."),
        ("%d%% done", "%d % fertig", "This “%” starts no placeholder."),
        ("%1% done", "Fertig", "“%1” is missing."),
        ("<video controls></video>", "<video Regler></video>", "“<video controls>” has become"),
        ("%1 of %2", "%1 von", "“%2” is missing."),
        ("%Y-%m-%d", "%J-%m-%d", "“%Y” is missing."),
        ("Hello", "Hallo %s", "“%s” is not in the source."),
        ("Hello {name}", "Hallo {名前}", "“{name}” has become “{名前}”."),
        ("Hello {name}", "Hallo {name} {name}", "“{name}” occurs more often than in the source."),
        ("Hello {{name}}", "Hallo {name}", "“{{name}}” has become “{name}”."),
        ("Hello {name}", "Hallo {{name}}", "“{name}” has become “{{name}}”."),
        ("Hello ${name}", "Hallo {name}", "“${name}” has become “{name}”."),
        ("&brandName; is", "&Marke; ist", "“&brandName;” has become “&Marke;”."),
        ("<b>a</b>", "<b>A", "“</b>” is missing."),
        ("<link>a</link>", "<link>A", "“</link>” is missing."),
        ("a<x1/>b", "A < x1/ > B", "“<x1/>” has become “< x1/ >”."),
        ("<b>a</b>", "</b>A<b>", "The tags are not properly nested at “</b>”."),
        ("<b><i>a</i></b>", "<b><i>A</b></i>", "The tags are not properly nested at “</b>”."),
        ('<a href="/help">a</a>', '<a href="/hilfe">A</a>', '“<a href="/help">” has become'),
        ("https://example.org/help", "https://example.org/hilfe", "“https://example.org/help” has"),
        ("See https://example.org", "Siehe dort", "“https://example.org” is missing."),
        (FILES, "{n, plural, one {# {folder}} other {# {folder}}", "The plural of “n” has broken"),
        (FILES, "{n, Mehrzahl, other {# in {folder}}}", "The plural of “n” is missing."),
        (FILES, "{n, plural, eins {# {folder}} other {# {folder}}}", "“eins” is not a plural"),
        (FILES, "{n, plural, one {# {folder}}}", "The plural of “n” lacks the case “other”."),
        (FILES, "{n, plural, few {#} other {# {folder}}}", "“{folder}” is missing from the case"),
        (FILES, "{n, plural, other {in {folder}}}", "“#” is missing from the case “other”."),
        (FILES, "{n, plural, other {# {folder} {x}}}", "“{x}” is not in the source."),
        (FILES, "{n, plural, other {# d'{folder}}}", "An apostrophe before “{”"),
        (FILES, "{n} in {folder}", "The plural of “n” is missing."),
        (GENDER, "{g, select, male {Er} other {Es}} {n, plural, other {#}}", "The select of “g” l"),
    ],
)
def test_what_is_wrong_is_said_once(source, text, message):
    (found,) = faults(source, text)
    assert found.startswith(message)


def test_a_language_without_plural_forms_needs_no_plural():
    assert faults(FILES, "{folder}に{n}個", "ja") == []
    assert faults(FILES, "{folder}に数個", "ja") == ["“#” is missing."]


def test_turkish_per_cent_is_not_qt():
    assert has_placeholders("%5 left", "en") and not has_placeholders("%5 kaldı", "tr")


def test_the_words_of_branches_are_text_and_their_syntax_is_not():
    assert words_only(f"<b>{FILES}</b>").split() == ["file", "in", "files", "in"]


def test_the_score_is_the_share_of_segments_that_pass_and_findings_have_their_places():
    source = ["😀 %s", "Plain", "{a}", "<b>x</b>"]
    texts = Translations({"mt": ["😀", "Schlicht", "😀 {b}", None]}, {}, "de", source)
    found = measure(metrics()["placeholders"], texts)["mt"]
    assert found.score() == pytest.approx(100 / 3)
    places = [own and [(f["side"], f["start"], f["end"]) for f in own] for own in found.findings]
    assert places == [[("source", 2, 4)], [], [("target", 2, 5)], None]


def test_an_empty_translation_is_called_that():
    texts = Translations({"mt": ["", " "]}, {}, "de", ["<b>{a}</b>", "Plain"])
    first, second = measure(metrics()["placeholders"], texts)["mt"].findings
    assert [each["note"] for each in first] == ["The translation is empty."] and second == []


PIECES = ["%", "s", "%1$", "{", "}", "{n, plural,", "other {", "#", "'", "<", ">", "</b>", "<b"]
PIECES += [" ", "a", "http://", "(", ")", "{g, select, x {", "%Y", "=", '"', "%1", "&", ";"]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MARKUP, MARKUP)
def test_any_two_strings_give_faults_within_them_and_added_words_give_none(source, text):
    for fault in placeholder_faults(scan(source), text):
        for span, whole in ((fault.span, text), (fault.source_span, source)):
            assert span is None or 0 <= span[0] < span[1] <= len(whole)
    assert faults(source, f"Wort. {source}") == []


def test_deep_nesting_is_a_fault_and_no_crash():
    (message,) = faults(FILES, "{n, plural, other {" * 5000 + "}}" * 5000)
    assert "broken braces" in message
