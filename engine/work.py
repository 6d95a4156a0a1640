"""Long steps: reporting their progress, and sharing them out between cores or machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import TYPE_CHECKING

from engine.errors import NotInstalled
from engine.workers.pool import Pool, in_order, threads
from engine.workers.threads import Result, Task, cores, repeatable, run_on_one_core

if TYPE_CHECKING:
    from engine.workers.cluster import Cluster

__all__ = [
    "LastReport",
    "Progress",
    "cores",
    "current_cluster",
    "in_tasks",
    "in_tiles",
    "is_remote",
    "meanwhile",
    "on_scheduler",
    "repeatable",
    "silent",
]

Progress = Callable[[str, int, int], None]
"""Called with a step's name, the units done and the units in all. It may raise to stop the work."""

_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


def silent(step: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


class LastReport:
    """A `Progress` that can say the same `again`, while a step inside its own keeps it waiting."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._last = progress, ("", 0, 0)

    def __call__(self, step: str, done: int, total: int) -> None:
        self._last = step, done, total
        self.again()

    def again(self) -> None:
        self._progress(*self._last)


def in_tiles(
    work: Callable[[Task], Result], tiles: Sequence[Task], step: str = "", progress: Progress = silent
) -> Iterator[Result]:
    """Yield `work(tile)` for independent tiles, in order, computed on this process's threads."""
    pool = ThreadPoolExecutor(cores())
    try:
        with repeatable():
            progress(step, 0, len(tiles))
            for done, result in enumerate(map(work, tiles) if cores() == 1 else pool.map(work, tiles), 1):
                progress(step, done, len(tiles))
                yield result
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Do some short `work` beside a block that leaves a core idle. Call what is yielded for the result."""
    if cores() == 1:
        yield work
    else:
        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(run_on_one_core, lambda _: work(), None).result


def in_tasks(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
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
    progress(step, 0, count)
    if (workers := _workers_for(step, count, long)) is None:
        for done, task in enumerate(tasks, 1):
            with repeatable():
                result = work(task)
            progress(step, done, count)
            yield result
    else:
        with workers as pool:
            yield from in_order(pool, work, tasks, lambda done: progress(step, done, count))


def is_remote() -> bool:
    """Whether tasks go to a scheduler's workers."""
    return _cluster.get() is not None


def _workers_for(step: str, count: int, long: bool) -> AbstractContextManager[Pool] | None:
    """None if the caller should do the work itself. A lone task then has every core for its tiles."""
    if cluster := current_cluster():
        return cluster.pool(step)
    if count <= 1 or cores() == 1:
        return None
    if not long:
        return threads()
    from engine.workers.processes import processes  # here, since most commands never need loky

    return processes()


@contextmanager
def on_scheduler(address: str | None) -> Iterator[None]:
    """Send the tasks of this block to the workers of the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    if find_spec("distributed") is None:
        raise NotInstalled('a scheduler needs Dask; in shredtui\'s folder, run: pip install ".[cluster]"')
    from engine.workers.cluster import connected

    with connected(address) as cluster:
        token = _cluster.set(cluster)
        try:
            yield
        finally:
            _cluster.reset(token)


def current_cluster() -> "Cluster | None":
    """Where `in_tasks` sends its tasks, unless they run on this machine."""
    return _cluster.get()
