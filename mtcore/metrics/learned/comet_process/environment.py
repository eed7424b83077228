"""Where COMET's environment is, and setting it up."""

import os
import subprocess
import sys
from pathlib import Path

from evalsite.common.errors import InputError

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_TORCH = "torch==2.13.0"
_TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
_BEGUN = "evalsite-comet"  # Marks the folder as ours.
_FINISHED = "evalsite-requirements.txt"  # Written last, so that half an installation never runs.
_PYTHONS = ("3.11", "3.12")  # COMET needs NumPy 1, which has no builds for later ones.


def environment_folder() -> Path:
    from evalsite.common.home import data_folder_path

    named = os.environ.get("EVALSITE_COMET_HOME")
    return Path(named).expanduser().resolve() if named else data_folder_path() / "comet"


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def missing_environment() -> str:
    folder = environment_folder()
    if (folder / _FINISHED).exists() and python_in(folder).exists():
        return ""
    return "COMET is not installed. Install it, where Evalsite runs, with: evalsite install comet"


def install(folder: Path, python: str, cuda: bool) -> None:
    """It can be repeated, and then keeps what is there already."""
    if folder.is_file() or (any(folder.glob("*")) and not (folder / _BEGUN).exists()):
        raise InputError(f"{folder} holds something else. Name another in EVALSITE_COMET_HOME.")
    _check_version(python)
    try:
        # Its parent may be the data folder, which is private.
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        (folder / _BEGUN).touch()
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    (folder / _FINISHED).unlink(missing_ok=True)
    if not _succeeds(python, "-m", "venv", folder):
        raise InputError("Python could not make an environment. On Debian, install python3-venv.")
    pip = (python_in(folder), "-I", "-m", "pip", "install")
    if sys.platform == "linux" and not cuda:
        # PyPI has only the CUDA build for Linux. A mirror that pip is set up with may have this.
        build = (*pip, "--no-deps", f"{_TORCH}+cpu")
        if not _succeeds(*build, quiet=True) and not _succeeds(
            *build, "--index-url", _TORCH_CPU_INDEX
        ):
            raise InputError("The CPU build of torch cannot be had. --cuda yes takes PyPI’s.")
    elif any(folder.glob("lib/*/site-packages/torch-*+cpu.dist-info")):
        _succeeds(python_in(folder), "-I", "-m", "pip", "uninstall", "--yes", "torch")
    if not _succeeds(*pip, _TORCH, "--requirement", _REQUIREMENTS):
        raise InputError("pip could not install COMET. Its reasons are above.")
    if not _succeeds(python_in(folder), "-I", "-W", "ignore", "-c", "import comet"):
        raise InputError("COMET was installed, but does not start. Its reasons are above.")
    (folder / _FINISHED).write_bytes(_REQUIREMENTS.read_bytes())


def _check_version(python: str) -> None:
    command = [python, "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    try:
        version = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"{python} is not a Python that can be run.") from error
    if version not in _PYTHONS:
        needed = " or ".join(_PYTHONS)
        raise InputError(f"COMET needs Python {needed}, not {version}. Name one with --python.")


def _succeeds(*command: str | Path, quiet: bool = False) -> bool:
    return subprocess.run(command, stderr=subprocess.DEVNULL if quiet else None).returncode == 0
