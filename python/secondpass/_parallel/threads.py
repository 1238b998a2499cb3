"""Running tasks side by side in this process. The core releases the GIL, so that pays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from secondpass import _core

T = TypeVar("T")
R = TypeVar("R")

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


def side_by_side(work: Callable[[T], R], tasks: Sequence[T], n_threads: int) -> Iterator[tuple[T, R]]:
    """Each task with its result, in order. An error or Ctrl-C stops the tasks that are under way."""
    stop = Event()
    pool = ThreadPoolExecutor(n_threads, initializer=_watch, initargs=(stop,))
    try:
        yield from zip(tasks, pool.map(work, tasks), strict=True)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _watch(stop: Event) -> None:
    _stop.set(stop)
    _core.stop_thread_when(stop.is_set)


def end_if_stopped() -> None:
    """A long task calls this now and then if it works outside the core, which looks for itself."""
    if (stop := _stop.get()) is not None and stop.is_set():
        raise CancelledError
