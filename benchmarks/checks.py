"""How often the checks raise an alarm on people's translations, and how their time grows.

    python -m benchmarks.checks [--wmt24 FOLDER] [--catalogues FOLDER] [--show]

The catalogues are Django's, and with `--catalogues` the compiled ones of a folder such as
/usr/share/locale. Some of their alarms are true, so the rates are upper bounds on false alarms.
"""

import argparse
import random
import re
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import django
from translate.storage import mo

from evalsite.common.languages import base_language
from mtcore.metrics.markup.comparing import placeholder_faults
from mtcore.metrics.markup.scanning import scan
from mtcore.metrics.terms.glossary import Glossary, Term

Pair = tuple[str, str, str]  # A source, its translation, and that one's language.

# Model-written, in dictionary form.
ENGLISH = "file, directory, password, error, user, server, package, version, table, value"
TERMS = {
    "de": "Datei, Verzeichnis, Passwort, Fehler, Benutzer, Server, Paket, Version, Tabelle, Wert",
    "cs": "soubor, adresář, heslo, chyba, uživatel, server, balík, verze, tabulka, hodnota",
    "ru": "файл, каталог, пароль, ошибка, пользователь, сервер, пакет, версия, таблица, значение",
    "uk": "файл, каталог, пароль, помилка, користувач, сервер, пакунок, версія, таблиця, значення",
    "fi": "tiedosto, hakemisto, salasana, virhe, käyttäjä, palvelin, paketti, versio, taulu, arvo",
    "tr": "dosya, dizin, parola, hata, kullanıcı, sunucu, paket, sürüm, tablo, değer",
    "ja": "ファイル, ディレクトリ, パスワード, エラー, ユーザー, サーバー, パッケージ, バージョン, "
    "テーブル, 値",
}
HOSTILE = [
    "%",
    "%s",
    "%(",
    "{",
    "{{",
    "{a,plural,",
    "{a,plural,other{",
    "<",
    "<a ",
    '<a b="',
    "<b>",
]
HOSTILE += [
    "http://",
    "http://a(",
    "&a",
    "''",
    "{a,plural,other{#}}",
    "{a,select,b{{c}}}",
    "%1",
    " ",
]


def is_plural(unit: mo.mounit) -> bool:
    return len(getattr(unit.target, "strings", ())) > 1


def catalogue_pairs(folder: Path) -> Iterator[Pair]:
    """Without plurals, whose forms for one thing may rightly leave the number out."""
    for path in sorted(folder.rglob("*.mo")):
        language = base_language(path.parts[-3].partition("@")[0])
        for unit in mo.mofile.parsefile(str(path)).units if language != "en" else ():
            if unit.source and unit.target and not is_plural(unit):
                yield str(unit.source), str(unit.target), language


def wmt_pairs(folder: Path, pattern: str) -> Iterator[Pair]:
    for source in sorted((folder / "sources").glob("*.txt")):
        for path in sorted(folder.glob(pattern.format(source.stem))):
            lines = (each.read_text().split("\n")[1:-1] for each in (source, path))
            yield from ((s, t, source.stem[-2:]) for s, t in zip(*lines, strict=True))


def placeholder_alarms(name: str, pairs: list[Pair], show: bool) -> None:
    scanned = {source: scan(source, "en") for source in {pair[0] for pair in pairs}}
    counts = {True: [0, 0], False: [0, 0]}
    for source, text, language in pairs:
        faults = placeholder_faults(scanned[source], text, language)
        counts[scanned[source].has_any][0] += 1
        counts[scanned[source].has_any][1] += bool(faults)
        if faults and show:
            print(f"  {language} | {faults[0].message} | {source[:150]!r} | {text[:150]!r}")
    for has_any, (total, alarms) in counts.items():
        print(f"{name}, {'with' if has_any else 'without'} placeholders: {alarms:,} of {total:,}")


def terminology_alarms(pairs: list[Pair], show: bool) -> None:
    """Each translation is also swapped for one whose source lacks the term, which should fail."""
    chance = random.Random(0)
    for language, targets in TERMS.items():
        rows = zip(ENGLISH.split(", "), targets.split(", "), strict=True)
        glossary = Glossary([Term(s, (t,)) for s, t in rows], "en", language)
        own = [(glossary.occurrences(s), s, t) for s, t, lang in pairs if lang == language]
        others = [text for found, _, text in own if not found]
        own = [row for row in own if row[0]]
        alarms = [(f, s, t) for found, s, t in own if (f := glossary.faults(found, t))]
        exact = sum(
            any(not re.search(rf"(?i)\b{o.term.targets[0]}\b", text) for o in found)
            for found, _, text in own
        )
        caught = sum(bool(glossary.faults(found, chance.choice(others))) for found, _, _ in own)
        print(
            f"terminology in {language}, {len(own):,} strings: {len(alarms) / len(own):.1%} fail "
            f"({exact / len(own):.1%} by whole words); swapped, {caught / len(own):.1%} fail"
        )
        for faults, source, text in chance.sample(alarms, min(len(alarms), 15 * show)):
            print(f"  {faults[0].message} | {source[:90]!r} | {text[:110]!r}")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """The least CPU time of three. It leaves out the garbage collector, as `timeit` does."""
    return min(timeit.repeat(lambda: work(*arguments), timer=time.process_time, repeat=3, number=1))


def growth(sources: list[str]) -> None:
    def compare(text: str) -> None:
        placeholder_faults(scan(text), f"{text[1:]} %d")

    rows = []
    for piece in HOSTILE:
        short, long = (seconds(compare, piece * (n // len(piece))) for n in (10_000, 100_000))
        rows.append((long, long / max(short, 0.001), piece))
    print("slowest hostile string of 100,000 characters: {0:.2f} s ({2!r})".format(*max(rows)))
    print(f"ten times the length takes at most {max(row[1] for row in rows):.0f} times as long")

    def look_for_terms(glossary: Glossary) -> None:
        for source in sources:
            glossary.terms_in(source)

    words = sorted({word for source in sources for word in re.findall("[a-z]{4,}", source)})
    chance = random.Random(0)
    times = []
    for size in (1_000, 100_000):
        terms = [Term(" ".join(chance.sample(words, 2)), ("x",)) for _ in range(size)]
        glossary = Glossary(terms, "en", "de")
        glossary.terms_in("")  # Builds its index.
        times.append(seconds(look_for_terms, glossary))
    print(f"100 times the terms take {times[1] / times[0]:.1f} times as long to look for")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wmt24", type=Path, help="the txt folder of WMT24's release")
    parser.add_argument("--catalogues", type=Path)
    parser.add_argument("--show", action="store_true", help="print the alarms")
    options = parser.parse_args()
    pairs = list(catalogue_pairs(Path(django.__file__).parent))
    placeholder_alarms("Django", pairs, options.show)
    if options.wmt24:
        for name, pattern in (("references", "references/{}.*"), ("systems", "*-outputs/{}/*")):
            placeholder_alarms(
                f"WMT24 {name}", list(wmt_pairs(options.wmt24, pattern)), options.show
            )
    if options.catalogues:
        folders = (options.catalogues / language for language in TERMS)
        more = [pair for folder in folders for pair in catalogue_pairs(folder)]
        placeholder_alarms(str(options.catalogues), more, options.show)
        pairs += more
    terminology_alarms(pairs, options.show)
    growth(sorted({source for source, _, _ in pairs})[:20_000])


if __name__ == "__main__":
    main()
