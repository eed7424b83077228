"""The flags that name the text to train on."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.request import Part
from mtcore.nmt.settings import TrainingSettings

_PAIRS = "Aligned files, plain or gzipped. Repeat the flag for more corpora."
_MONO = (
    "Monolingual text: SRC TGT for unsupervised training; TGT or SRC TGT to denoise beside "
    "supervised training; any number of files for a language model."
)
_CORPUS = (
    "A corpus with languages of its own, such as: en=a.en fr=a.fr. It can also take both "
    "(either direction), weight=2, phase=0-0.5 (of the budget) and tag=0 (back-translated)."
)


def add_corpora(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--parallel", nargs=2, action="append", default=[], metavar=("SRC", "TGT"), help=_PAIRS)
    add("--mono", nargs="+", default=[], metavar="FILE", help=_MONO)
    add("--corpus", nargs="+", action="append", default=[], metavar="L=FILE", help=_CORPUS)
    add("--dev", nargs="+", metavar="FILE", help="Validation text. By default, lines are held out.")


def read_parts(settings: TrainingSettings, options: dict[str, Any]) -> list[Part]:
    encoding, mono = options["encoding"], options["mono"]
    needed = "parallel" if settings.method == "supervised" else "mono"
    if not options[needed] and not options["corpus"]:
        raise InputError(f"--method {settings.method} needs --{needed}.")
    if options["parallel"] and needed == "mono":
        raise InputError(f"--method {settings.method} needs --mono, and takes no --parallel.")
    parts = [Part(_files(names, settings.languages, encoding)) for names in options["parallel"]]
    for name, language in zip(mono, _mono_languages(settings, len(mono)), strict=True):
        parts.append(Part(_files([name], (language,), encoding)))
    return parts + [part for words in options["corpus"] for part in _described(words, encoding)]


def read_dev(settings: TrainingSettings, options: dict[str, Any]) -> CorpusFiles | None:
    if not options["dev"]:
        return None
    if len(options["dev"]) != len(settings.languages):
        raise InputError(f"--dev takes {'SRC TGT' if settings.translates else 'one file'}.")
    return _files(options["dev"], settings.languages, options["encoding"])


def _files(names: Sequence[str], languages: tuple[str, ...], encoding: str) -> CorpusFiles:
    return CorpusFiles(tuple(TextFile(Path(name), encoding) for name in names), languages)


def _mono_languages(settings: TrainingSettings, files: int) -> Sequence[str]:
    if not settings.translates or not files or (files == 1 and settings.method == "supervised"):
        return [settings.target_lang] * files
    if files != 2:
        raise InputError("--mono takes SRC TGT: one file in each language.")
    return settings.languages


def _described(words: list[str], encoding: str) -> list[Part]:
    given = [word.partition("=")[::2] for word in words if word != "both"]
    use = {key: value for key, value in given if key in ("weight", "phase", "tag")}
    sides = [(key, value) for key, value in given if key not in use]
    try:
        languages, names = zip(*sides, strict=True)
        start, end = map(float, use.get("phase", "0-1").split("-"))
        tag, weight = int(use["tag"]) if "tag" in use else None, float(use.get("weight", 1))
        if len(sides) > 2 or not all(languages + names):
            raise ValueError
    except ValueError:
        raise InputError(f"--corpus {' '.join(words)} cannot be read. {_CORPUS}") from None
    corpus = _files(names, languages, encoding)
    ways = [corpus, corpus.sides(*languages[::-1])] if "both" in words else [corpus]
    return [Part(way, tag, weight, (start, end)) for way in dict.fromkeys(ways)]
