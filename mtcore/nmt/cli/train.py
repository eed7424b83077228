"""Train a translation system or a language model. The same command resumes a stopped run."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.nmt import require_extra
from mtcore.nmt.cli.bar import ProgressBar
from mtcore.nmt.cli.options import add_settings, add_shared
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import CleaningRules, TrainingSettings, settings_from

_PAIRS = "Aligned files, plain or gzipped. Repeat the flag for more corpora."
_MONO = (
    "Monolingual text: SRC TGT for unsupervised training; TGT or SRC TGT to denoise beside "
    "supervised training; any number of files for a language model."
)
_CORPUS = (
    "A corpus with languages of its own, such as: en=a.en fr=a.fr. It can also take both "
    "(either direction), weight=2, phase=0-0.5 (of the budget) and tag=0 (back-translated)."
)


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="The model's folder.")
    add("--parallel", nargs=2, action="append", default=[], metavar=("SRC", "TGT"), help=_PAIRS)
    add("--mono", nargs="+", default=[], metavar="FILE", help=_MONO)
    add("--corpus", nargs="+", action="append", default=[], metavar="L=FILE", help=_CORPUS)
    add("--dev", nargs="+", metavar="FILE", help="Validation text. By default, lines are held out.")
    add("--test", nargs="+", default=[], metavar="FILE", help="Warn if the corpus has its lines.")
    add("--vocabulary", type=Path, metavar="MODEL", help="Reuse this model's vocabulary.")
    add("--parent", type=Path, metavar="MODEL", help="Start from this model's weights.")
    add_settings(parser, "training (what has no default is chosen for the run)", TrainingSettings)
    add_settings(parser, "cleaning", CleaningRules)


def run(options: dict[str, Any]) -> None:
    settings = settings_from(TrainingSettings, options)
    rules = settings_from(CleaningRules, options)
    parts = _read_parts(settings, options)
    dev = None
    if options["dev"]:
        if len(options["dev"]) != len(settings.languages):
            raise InputError(f"--dev takes {'SRC TGT' if settings.translates else 'one file'}.")
        dev = _files(options["dev"], settings.languages, options["encoding"])
    tests = [TextFile(Path(name), options["encoding"]) for name in options["test"]]
    require_extra()
    from mtcore.nmt.training.run import train

    vocabulary, parent = options["vocabulary"], options["parent"]
    request = TrainingRequest(settings, parts, dev, rules, vocabulary, tests, parent)
    try:
        with closing(ProgressBar(sys.stderr)) as bar:
            progress = train(request, options["out"], bar.show)
    except KeyboardInterrupt:
        raise InputError("Stopped. Run the same command to resume.") from None
    if progress:
        _print_result(progress, ModelFolder(options["out"]), options["json"])


def _read_parts(settings: TrainingSettings, options: dict[str, Any]) -> list[Part]:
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
        tag = int(use["tag"]) if "tag" in use else None
        weight = float(use.get("weight", 1))
        if len(sides) > 2 or not all(languages + names):
            raise ValueError
    except ValueError:
        raise InputError(f"--corpus {' '.join(words)} cannot be read. {_CORPUS}") from None
    corpus = _files(names, languages, encoding)
    ways = [corpus, corpus.sides(*languages[::-1])] if "both" in words else [corpus]
    return [Part(way, tag, weight, (start, end)) for way in dict.fromkeys(ways)]


def _print_result(progress: RunProgress, folder: ModelFolder, as_json: bool) -> None:
    assert progress.result
    settings = folder.read()["settings"]
    if as_json:
        shown = ["step", "seconds", "tokens", "epochs", "device", "checkpoint", "stopped_early"]
        shown += ["round_trip", "notes", "warnings"]
        report = {name: getattr(progress, name) for name in shown}
        validation = {"bleu": progress.result.bleu, "loss": progress.result.loss}
        curve = [asdict(each) for each in progress.validations]
        extra = {"model": str(folder.path), "settings": settings, "validations": curve}
        print(json.dumps(report | validation | extra, indent=1))
        return
    early = ", stopped early" if progress.stopped_early else ""
    rows = {
        "Model": f"{folder.path} ({settings['preset']} {settings['architecture']})",
        "Trained": f"{progress.step:,} steps, {progress.epochs:.1f} epochs, "
        f"{progress.seconds / 60:.1f} minutes{early}",
        "Device": progress.device,
        "Checkpoint": progress.checkpoint,
        "Round trip" if progress.round_trip else "Validation": str(progress.result),
    }
    print("\n".join(f"{name:<12}{value}" for name, value in rows.items()))
