"""Compiles kernels once, and runs them on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numba import njit

from evalsite.common.processes import cores

_SEGMENTS_AT_A_TIME = 64
# Kernels get their working memory from Python. So they need no reference counts, whose atomic
# updates on every call with an array would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Numba keeps the machine code beside the source, or else in the user's cache folder."""
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither place can be written to.
        return njit(nogil=True, **_OPTIONS)(function)


def step(function: Callable[..., Any]) -> Any:
    """A part of a kernel, which Python cannot call."""
    return njit(no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]


def over_segments(work: Callable[[int, int], None], segments: int) -> None:
    """Call `work(first, last)` on ranges that together hold every segment."""
    firsts = range(0, segments, _SEGMENTS_AT_A_TIME)
    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(work, firsts, [*firsts[1:], segments]))
