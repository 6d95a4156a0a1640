"""Long steps: reporting their progress, and sharing their tiles out between the cores."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

Tile = TypeVar("Tile")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with a step's name, the units done and the units in all. It may raise to stop the work."""


def silent(step: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def repeatable() -> Iterator[None]:
    """One BLAS thread, since its rounding depends on how a product is shared out."""
    with threadpool_limits(1, user_api="blas"):
        yield


def in_tiles(
    work: Callable[[Tile], Result], tiles: Sequence[Tile], step: str = "", progress: Progress = silent
) -> Iterator[Result]:
    """Yield `work(tile)` for independent tiles, in order, computed on every core."""
    pool = ThreadPoolExecutor(cores())
    try:
        with repeatable():
            progress(step, 0, len(tiles))
            for done, result in enumerate(pool.map(work, tiles), 1):
                progress(step, done, len(tiles))
                yield result
    finally:
        pool.shutdown(cancel_futures=True)


def in_tasks(
    work: Callable[[Tile], Result],
    tasks: Iterable[Tile],
    count: int,
    step: str = "",
    progress: Progress = silent,
    *,
    long: bool = False,
) -> Iterator[Result]:
    """Yield `work(task)` for `count` tasks, in order. Only a few are drawn ahead of the one that is yielded.

    A task may run in another process or on another machine. So `work` is a pure function at the top of a
    module, and a task holds all that it needs. `long` says that the step repays starting a process per core.
    """
    tasks, done = iter(tasks), 0
    progress(step, 0, count)
    while run := list(islice(tasks, 4 * cores())):
        for result in in_tiles(work, run):
            done += 1
            progress(step, done, count)
            yield result
