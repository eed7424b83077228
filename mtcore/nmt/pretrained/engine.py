"""Opening a converted model in CTranslate2, on a GPU if one can run it."""

import ctypes
import os
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path

import ctranslate2

from evalsite.common.processes import cores
from mtcore.nmt.cards import nvidia_cards, why_no_card


def open_engine(path: Path) -> tuple[ctranslate2.Translator, str]:
    """The engine, and which device it has and why."""
    if ctranslate2.get_cuda_device_count():
        card = next(iter(nvidia_cards()), "GPU")
        try:
            return _on_gpu(path), f"{card}."
        except RuntimeError as error:
            reason = f"The {card} is not used: {str(error).strip().rstrip('.')}."
            if "cublas" in reason:
                reason += " Install Evalsite's cuda extra."
    else:
        reason = why_no_card()
    threads = int(os.environ.get("OMP_NUM_THREADS") or 0) or cores()
    # Batches side by side use the cores better than threads within a batch.
    engine = ctranslate2.Translator(str(path), inter_threads=threads, intra_threads=1)
    return engine, f"CPU, {threads} thread{'s' if threads > 1 else ''}. {reason}"


def _on_gpu(path: Path) -> ctranslate2.Translator:
    _load_cublas()
    engine = ctranslate2.Translator(str(path), device="cuda")
    engine.translate_batch([["</s>"]], max_decoding_length=1)  # Libraries load at first use.
    return engine


def _load_cublas() -> None:
    """CTranslate2 needs CUDA 12's, which torch lacks, and does not look in pip's folder."""
    with suppress(PackageNotFoundError, OSError):
        installed = {file.name: file for file in files("nvidia-cublas-cu12") or ()}
        for name in ("libcublasLt.so.12", "libcublas.so.12"):  # The second needs the first.
            if name in installed:
                ctypes.CDLL(str(installed[name].locate()))
