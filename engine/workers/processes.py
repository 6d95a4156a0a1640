"""One process per core, for steps whose Python code would keep threads waiting for each other.

loky starts them without importing `__main__`, so a program that calls the engine needs no guard.
"""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr
from multiprocessing import resource_tracker
from weakref import WeakSet

from loky import ProcessPoolExecutor
from loky.process_executor import TerminatedWorkerError

from engine.errors import WorkerError
from engine.workers.pool import Pool
from engine.workers.threads import cores, run_on_one_core

IDLE_SECONDS = 30  # a worker then leaves, and gives its memory back
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",  # never import from the current folder, which may hold evidence
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a large task after a small one for a leak
}

_idle: dict[int, ProcessPoolExecutor] = {}
"""The processes that the last step left for the next one, by their number."""

warnings.filterwarnings("ignore", "A worker stopped while some jobs")  # it was idle, and loky starts another


@contextmanager
def processes() -> Iterator[Pool]:
    size = cores()
    executor = _idle.pop(size, None) or _start(size)
    futures: WeakSet[Future] = WeakSet()

    def submit(work: Callable, task: object) -> Future:
        with _interrupts_held_back():
            future = executor.submit(run_on_one_core, work, task)
            futures.add(future)
        return future

    broken = False
    try:
        yield Pool(submit, lambda: size)
    except TerminatedWorkerError as error:
        broken = True
        raise WorkerError(
            "a worker process was killed, most likely for lack of memory; "
            "free some, or use fewer cores (taskset), and run the same command again"
        ) from error
    finally:
        reusable = not broken and all(future.done() for future in futures)
        if not reusable or _idle.setdefault(size, executor) is not executor:
            executor.shutdown(kill_workers=True)


def _start(size: int) -> ProcessPoolExecutor:
    with redirect_stderr(sys.__stderr__):  # loky's helpers need a real file, and the app's stderr is none
        resource_tracker.ensure_running()  # now, since starting it would let interrupts through again
        return ProcessPoolExecutor(
            size, timeout=IDLE_SECONDS, initializer=_follow, initargs=(os.getpid(),), env=ENVIRONMENT
        )


@contextmanager
def _interrupts_held_back() -> Iterator[None]:
    """A worker that starts in this block never sees Ctrl+C, which is the client's to handle."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(client: int) -> None:
    """End this worker when the client ends, even if the client is killed."""

    def watch() -> None:
        while os.getppid() == client:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
