"""Our side of COMET's process. `runner.py` describes what the two say to each other."""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from evalsite.common.errors import InputError
from mtcore.metrics.base import Setup
from mtcore.metrics.learned.comet_process.environment import environment_folder, python_in
from mtcore.metrics.learned.pairwise import PairScore

_RUNNER = Path(__file__).with_name("runner.py")
_LOG_SHOWN = 4000  # Characters.


class Sample(NamedTuple):
    """With COMET's names."""

    src: str
    mt: str
    ref: str | None


def run_comet(
    checkpoint: Path, lists: Sequence[Sequence[Sample]], setup: Setup
) -> dict[Sample, PairScore]:
    """A sample that is in several lists gets its first score, so that equal texts tie."""
    sent = [[_as_json(sample) for sample in samples] for samples in lists]
    answered: list[list[tuple[float, bool]]] = []
    error = ""
    with tempfile.TemporaryFile() as log:
        with _started({"checkpoint": str(checkpoint), "lists": sent}, log) as answers:
            for line in answers:
                match json.loads(line) if line.endswith(b"\n") else None:
                    case {"device": device}:
                        setup.device(device)
                    case {"progress": share}:
                        setup.progress(share)
                    case {"scores": found}:
                        answered.append(found)
                    case {"error": cause}:
                        error = cause
        if list(map(len, answered)) != list(map(len, lists)):
            log.seek(0)
            print(log.read().decode(errors="replace")[-_LOG_SHOWN:], end="", file=sys.stderr)
            error = error or "its process ended early. It may need more memory."
            raise InputError(f"COMET failed: {error}")
    scores: dict[Sample, PairScore] = {}
    for samples, found in zip(lists, answered, strict=True):
        for sample, (score, is_cut) in zip(samples, found, strict=True):
            if not math.isfinite(score):
                raise InputError("COMET gave a score that is not a number.")
            scores.setdefault(sample, PairScore(score, is_cut))
    return scores


def _as_json(sample: Sample) -> dict[str, str]:
    return {side: text.strip() for side, text in sample._asdict().items() if text is not None}


@contextmanager
def _started(request: object, log: IO[bytes]) -> Iterator[IO[bytes]]:
    """The child's input stays open, and closes when we die, however that happens."""
    # With -I, PYTHONPATH cannot bring our own libraries into its environment.
    command: list[str | Path] = [python_in(environment_folder()), "-I", _RUNNER]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    assert child.stdin and child.stdout
    try:
        with suppress(BrokenPipeError):  # It has ended already, and its log says why.
            child.stdin.write(json.dumps(request).encode() + b"\n")
            child.stdin.flush()
        yield child.stdout
    finally:
        child.kill()
        child.communicate()
