"""What every pool of workers offers, the loop that keeps one busy, and the simplest pool: threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from engine.workers.threads import Result, Task, cores, run_on_one_core, single_threaded_libraries

UNFINISHED = 2  # tasks per worker: the one that it runs, and one that is ready for it
AHEAD = 16  # tasks per worker that may finish while an earlier one is awaited; their results wait in memory
PULSE = 0.25  # seconds between reports while nothing finishes, so that the caller can stop the step


class Pool(NamedTuple):
    """Workers, for the length of one step."""

    submit: Callable[[Callable, object], Future]
    size: Callable[[], int]
    """How many tasks can run at once, which on a cluster may change. Raises if the step cannot go on."""


def in_order(
    pool: Pool, work: Callable[[Task], Result], tasks: Iterable[Task], report: Callable[[int], None]
) -> Iterator[Result]:
    """Yield the results in the order of the tasks, and `report` how many have finished."""
    tasks, drawn = iter(tasks), 0
    awaited: deque[Future] = deque()
    unfinished: set[Future] = set()
    while True:
        size = pool.size()
        unfinished = {future for future in unfinished if not future.done()}
        room = min(UNFINISHED * size - len(unfinished), AHEAD * size - len(awaited))
        for task in islice(tasks, max(room, 0)):
            awaited.append(pool.submit(work, task))
            unfinished.add(awaited[-1])
            drawn += 1
        if not awaited:
            return
        if not awaited[0].done():
            wait(unfinished, PULSE, FIRST_COMPLETED)
        ready = awaited[0].done()
        report(drawn - sum(not future.done() for future in unfinished))
        if ready:
            yield awaited.popleft().result()


@contextmanager
def threads() -> Iterator[Pool]:
    size = cores()
    executor = ThreadPoolExecutor(size)
    with single_threaded_libraries():
        try:
            yield Pool(lambda work, task: executor.submit(run_on_one_core, work, task), lambda: size)
        finally:
            executor.shutdown(cancel_futures=True)
