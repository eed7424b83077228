"""Compiles kernels once, and runs them on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

from evalsite.common.processes import cores

_SEGMENTS_AT_A_TIME = 64
# Kernels get their working memory from Python. So they need no reference counts, whose atomic
# updates on every call with an array would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports its whole compiler and SciPy, which takes half a second."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Numba keeps the machine code beside the source, or else in the user's cache folder."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither place can be written to.
        compiled._cache = _Cache(function)
    return compiled


def step(function: Callable[..., Any]) -> Any:
    """A part of a kernel, which Python cannot call."""
    return njit(no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]


def over_segments(work: Callable[[int, int], None], segments: int) -> None:
    """Call `work(first, last)` on ranges that together hold every segment."""
    firsts = range(0, segments, _SEGMENTS_AT_A_TIME)
    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(work, firsts, [*firsts[1:], segments]))
