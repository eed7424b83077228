"""Train a translation system or a language model. The same command resumes a stopped run."""

import json
import sys
from argparse import ArgumentParser
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from mtcore.nmt import require_extra
from mtcore.nmt.cli.bar import ProgressBar
from mtcore.nmt.cli.corpora import add_corpora, read_dev, read_parts
from mtcore.nmt.cli.options import add_settings, add_shared
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.request import TrainingRequest
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import CleaningRules, TrainingSettings, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="The model's folder.")
    add_corpora(parser)
    add("--test", nargs="+", default=[], metavar="FILE", help="Warn if the corpus has its lines.")
    add("--vocabulary", type=Path, metavar="MODEL", help="Reuse this model's vocabulary.")
    add("--parent", type=Path, metavar="MODEL", help="Start from this model's weights.")
    add_settings(parser, "training (what has no default is chosen for the run)", TrainingSettings)
    add_settings(parser, "cleaning", CleaningRules)


def run(options: dict[str, Any]) -> None:
    settings, rules = (
        settings_from(TrainingSettings, options),
        settings_from(CleaningRules, options),
    )
    corpora, dev = read_parts(settings, options), read_dev(settings, options)
    tests = [TextFile(Path(name), options["encoding"]) for name in options["test"]]
    require_extra()
    from mtcore.nmt.training.run import train

    models = {"vocabulary": options["vocabulary"], "parent": options["parent"]}
    request = TrainingRequest(settings, corpora, dev, rules, tests=tests, **models)
    try:
        with closing(ProgressBar(sys.stderr)) as bar:
            progress = train(request, options["out"], bar.show)
    except KeyboardInterrupt:
        raise InputError("Stopped. Run the same command to resume.") from None
    if progress:
        _print_result(progress, ModelFolder(options["out"]), options["json"])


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
