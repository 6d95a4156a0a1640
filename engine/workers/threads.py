"""How many threads a step may use, in our own code and in the numerical libraries."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

on_one_core: ContextVar[bool] = ContextVar("on_one_core", default=False)
"""True inside a task that shares the machine with other tasks."""


def cores() -> int:
    """How many cores the caller may use."""
    if on_one_core.get():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SharedLimit:
    """A limit on the whole process, which several threads may hold. The last one to leave lifts it."""

    def __init__(self, impose: Callable[[ExitStack], object]) -> None:
        self._impose, self._undo = impose, ExitStack()
        self._lock, self._holders, self._modules = threading.Lock(), 0, 0

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders or self._modules != len(sys.modules):  # an import may bring its own BLAS
                self._impose(self._undo)
            self._holders, self._modules = self._holders + 1, len(sys.modules)
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._undo.close()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


def _limit(api: str, undo: ExitStack) -> None:
    undo.enter_context(_libraries(len(sys.modules)).select(user_api=api).limit(limits=1))


def _limit_opencv(undo: ExitStack) -> None:
    import cv2

    undo.callback(cv2.setNumThreads, cv2.getNumThreads())
    cv2.setNumThreads(1)


_BLAS, _OPENCV = SharedLimit(lambda undo: _limit("blas", undo)), SharedLimit(_limit_opencv)


@contextmanager
def repeatable() -> Iterator[None]:
    """One BLAS thread, since its rounding depends on how a product is shared out."""
    with _BLAS.held():
        yield


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    with _OPENCV.held(), _BLAS.held():
        yield


def run_on_one_core(work: Callable[[Task], Result], task: Task) -> Result:
    """Run a task beside others, which have the other cores."""
    with single_threaded_libraries(), ExitStack() as undo:
        _limit("openmp", undo)  # unlike the others, this limit belongs to the thread that sets it
        undo.callback(on_one_core.reset, on_one_core.set(True))
        return work(task)
