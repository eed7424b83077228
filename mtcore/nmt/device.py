"""Which processor does the work, in what precision, and with how many processes."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from evalsite.common.errors import InputError
from mtcore.nmt.cards import nvidia_cards, why_no_card
from mtcore.nmt.plan import Hardware

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # glibc's numbers for mallopt.
_PREPARATION = timedelta(days=7)  # How long the others may wait for the first process.
_BATCH_TOKENS = {0: 4096, 20: 8192, 35: 16384}  # What fits a GPU with over this many gigabytes.


def best_device() -> torch.device:
    if not why_no_gpu():
        torch.cuda.set_device(_card_number())
        # cuDNN's attention plans anew for each shape, and nearly every batch has its own.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.device("cuda", _card_number())
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each large tensor goes back to the kernel, and is faulted in page by page.
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_MAX, 0)
        libc.mallopt(_TRIM_THRESHOLD, 2**31 - 1)
    return torch.device("cpu")


def why_no_gpu() -> str:
    """Nothing if there is a card that this build of torch can run on."""
    if not torch.cuda.is_available():
        if torch.version.cuda is None and (cards := nvidia_cards()):
            return f"The {cards[0]} is not used, because this build of torch has no CUDA."
        return why_no_card()
    # A card that a build has dropped still counts as available, and fails at its first kernel.
    try:
        torch.ones(1, device=f"cuda:{_card_number()}").add_(1).item()
    except RuntimeError as error:
        if "no kernel image" not in str(error):
            raise InputError(f"The GPU cannot be used: {str(error).splitlines()[0]}") from error
        return (
            f"The {torch.cuda.get_device_name(_card_number())} is not used, because this build of "
            f"torch, for CUDA {torch.version.cuda}, has no code for it. Install one that has."
        )
    return ""


def _card_number() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


def release_memory() -> None:
    """Batches of ever new shapes leave gigabytes of holes in a heap that is never trimmed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def has_bf16(device: torch.device) -> bool:
    """Whether it is done in hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    use = has_bf16(device)
    return torch.autocast(device.type, torch.bfloat16 if use else None, enabled=use)


def describe(device: torch.device, processes: int = 1) -> str:
    """With the precision in which it trains."""
    times = f"{processes} × " if processes > 1 else ""
    return f"{times}{_name(device)}, {'bf16' if has_bf16(device) else 'float32'}"


def explain(device: torch.device) -> str:
    """Which device this is and, if it is no GPU, why."""
    return f"{_name(device)}. {why_no_gpu()}".strip()


def _name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"CPU, {threads} threads" if threads > 1 else "CPU, 1 thread"


def hardware(device: torch.device, processes: int) -> Hardware:
    if device.type == "cuda":
        gigabytes = torch.cuda.get_device_properties(device).total_memory / 2**30
        tokens = max(size for least, size in _BATCH_TOKENS.items() if gigabytes > least)
        return Hardware(4e13 if has_bf16(device) else 4e12, tokens, processes)
    cores = torch.get_num_threads() ** 0.8
    return Hardware(cores * (1.3e11 if has_bf16(device) else 5e10), 2048, processes)


def send(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy to the device without waiting for the work that is queued on it."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def is_out_of_memory(error: BaseException) -> bool:
    known = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return known or (isinstance(error, RuntimeError) and "can't allocate memory" in str(error))


@dataclass(frozen=True)
class Team:
    """The processes of one run. The first prepares, validates, saves and decides."""

    rank: int = 0
    size: int = 1
    _hosts: Any = None  # A group on the CPUs: agreeing on a number never waits for a GPU.

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, value: float) -> float:
        if self.size == 1:
            return value
        dist.broadcast(message := torch.tensor(value, dtype=torch.float64), 0, self._hosts)
        return message.item()


@contextmanager
def join_team(device: torch.device) -> Iterator[Team]:
    """The team that torchrun started, or else this process alone."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    hosts = dist.new_group(backend="gloo", timeout=_PREPARATION)
    yield Team(dist.get_rank(), dist.get_world_size(), hosts)
    dist.destroy_process_group()
