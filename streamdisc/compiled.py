"""Compiling kernels, and running them on more than one core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

THREADS: int = min(numba.config.NUMBA_NUM_THREADS, 8)  # type: ignore[attr-defined]
"""Set `NUMBA_NUM_THREADS=1` to keep all work on the calling thread."""


def kernel(function: F, **options: Any) -> F:
    """Compile `function` on first use. It releases the GIL, and is cached on disk if it can be."""
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache directory is writable
        return cast(F, numba.njit(**options)(function))


def inlined(function: F) -> F:
    """A kernel for inner loops, pasted into its callers so that its arrays cost nothing to pass."""
    return kernel(function, inline="always")


def uncounted(function: F, **options: Any) -> F:
    """A kernel that allocates nothing, and so is spared counting references to its views."""
    return kernel(function, _nrt=False, **options)


def summing(function: F) -> F:
    """A kernel that may add in any order, so that the compiler can vectorise its sums."""
    return kernel(function, fastmath={"reassoc"})


def brief(function: F) -> F:
    """An `uncounted` kernel that is over too soon to be worth releasing the GIL for."""
    return uncounted(function, nogil=False)


@cache
def _pool() -> ThreadPoolExecutor:
    # numba's own thread pools are unsafe either after a fork or when called from several threads.
    return ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="streamdisc")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`map` on every core, this thread's too. It pays from about 100 µs of kernel time per item."""
    if len(items) == 1:
        return [function(items[0])]
    results: dict[int, R] = {}
    todo = iter(range(len(items)))

    def work() -> None:
        for i in todo:
            results[i] = function(items[i])

    others = [_pool().submit(work) for _ in range(min(THREADS, len(items)) - 1)]
    try:
        work()
    finally:
        for other in others:
            if not other.cancel():
                other.result()
    return [results[i] for i in range(len(items))]


def shares_of_work(items: int, nanoseconds: float) -> list[range]:
    """Split `range(items)`, which takes about this long, among as many threads as it can use."""
    parts = max(1, min(THREADS, items, int(nanoseconds / 100_000)))
    return [range(items * i // parts, items * (i + 1) // parts) for i in range(parts)]
