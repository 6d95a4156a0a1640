"""The client's side of a Dask cluster: connecting, checking the workers, and sending them tasks.

Each task carries its own data, which the scheduler keeps until the result is back. If a worker dies, the
scheduler therefore gives its tasks to another.
"""

import asyncio
import logging
import pickle
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast
from uuid import uuid4
from weakref import WeakSet

import dask
import distributed
from distributed.versions import VersionMismatchWarning
from tornado.platform.asyncio import BaseAsyncIOLoop

from engine.errors import InputError, NotInstalled, WorkerError
from engine.text import printable
from engine.workers.pool import Pool
from engine.workers.privacy import exposure
from engine.workers.remote import Call, release, run

ADDRESS = re.compile(r"(tcp|tls)://([\w.-]+|\[[0-9A-Fa-f:.]+\]):(?P<port>[0-9]{1,5})")
CONNECT_SECONDS = 5  # Dask's own 30 is a long wait to hear of a typing error
FIRST_WORKER_SECONDS = 10  # workers that were started together with the command need a moment
NEXT_WORKER_SECONDS = 30  # if the last worker dies, its nanny or the batch system may start another
ANSWER_SECONDS = 60  # a scheduler that is silent for longer is taken to be lost
PAUSE_SECONDS = 20  # a paused worker that frees its memory resumes well within this
SILENCE_SECONDS = 120  # without a heartbeat; the scheduler itself would wait five minutes
RECOUNT_SECONDS = 1.0
NOISY_LOGGERS = ("distributed", "tornado", "asyncio")


@dataclass
class Cost:
    """What one step has taken so far."""

    tasks: int = 0
    cpu_seconds: float = 0.0
    """True only if each worker has one thread."""
    bytes_sent: int = 0
    bytes_returned: int = 0


class OtherRelease(Exception):
    """A task reached a worker that does not run the client's release."""


class Cluster:
    def __init__(self, client: distributed.Client, address: str) -> None:
        self._client, self._address = client, address
        self._threads, self._counted_at = 0, 0.0
        self._idle: dict[str, tuple[object, float]] = {}
        """By worker: "paused", or else the time of its last heartbeat; and since when that has been so."""
        self.costs: dict[str, Cost] = defaultdict(Cost)
        """By the name of the step."""

    def check_workers(self) -> None:
        """Raise unless there are workers, and all of them run this release."""
        if not self._await_workers(FIRST_WORKER_SECONDS):
            raise InputError(
                f"{self._address}: the scheduler has no workers; start one with: dask worker {self._address}"
            )
        if complaint := self._wrong_release():
            raise InputError(complaint)

    def _wrong_release(self) -> str | None:
        with self._asking():
            answers = self._client.run(pickle.loads, pickle.dumps(Call(release)), on_error="return")
        for worker, answer in sorted(answers.items()):
            if answer == release() or isinstance(answer, OSError):  # one that has just died is no obstacle
                continue
            if isinstance(answer, str):
                found = f"has shredtui {answer}"
            elif str(answer) == "No module named 'engine'":
                found = "has no shredtui"
            else:
                found = f"has another release of shredtui, or a broken one ({answer})"
            return _line(f"worker {worker} {found}; install {release()} there, and start the worker again")
        return None

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._lost() from error

    def _lost(self) -> WorkerError:
        return WorkerError(f"{self._address}: the scheduler was lost; run the same command again to go on")

    def _await_workers(self, seconds: float) -> int:
        """The threads of all the workers, once there are any."""
        deadline = time.monotonic() + seconds
        while True:
            with self._asking():
                about = self._client.sync(
                    self._client.scheduler.identity, n_workers=-1, callback_timeout=ANSWER_SECONDS
                )
            workers = about["workers"]
            # The scheduler's own address says where it listens, and so from where a worker may yet join.
            if complaint := exposure(about["address"], *workers):
                raise InputError(complaint)
            self._check_for_stalls(workers)
            self._threads, self._counted_at = (
                sum(each["nthreads"] for each in workers.values()),
                time.monotonic(),
            )
            if self._threads or self._counted_at > deadline:
                return self._threads
            time.sleep(0.2)

    def _check_for_stalls(self, workers: Mapping[str, Mapping[str, Any]]) -> None:
        """Dask pauses a worker that is short of memory, and waits for ever on the tasks that it holds."""
        now, before, self._idle = time.monotonic(), self._idle, {}
        everyone = all(each["status"] == "paused" for each in workers.values())
        for address, worker in workers.items():
            tasks = worker["metrics"].get("task_counts", {})
            paused = worker["status"] == "paused" and not tasks.get("executing")
            state = "paused" if paused and (everyone or tasks.get("ready")) else worker["last_seen"]
            was, since = before.get(address, (None, now))
            self._idle[address] = state, since = state, since if was == state else now
            if state == "paused" and now - since > PAUSE_SECONDS:
                raise WorkerError(
                    f"worker {address} has paused, most likely for lack of memory; give it more with "
                    "dask worker --memory-limit, and run the same command again"
                )
            if now - since > SILENCE_SECONDS:
                raise WorkerError(
                    f"worker {address} has gone silent; start it afresh, and run the same command again"
                )

    def _size(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            self._await_workers(NEXT_WORKER_SECONDS)
        if not self._threads:
            raise WorkerError(
                f"{self._address}: the last worker has gone; start one, and run the same command again"
            )
        return self._threads

    @contextmanager
    def pool(self, step: str) -> Iterator[Pool]:
        futures: WeakSet[Future] = WeakSet()
        loop = cast(BaseAsyncIOLoop, self._client.loop).asyncio_loop
        label = "".join(filter(str.isalpha, step)) or "task"  # Dask learns how long tasks take by this word

        def submit(work: Callable, task: object) -> Future:
            data = pickle.dumps((work, task), pickle.HIGHEST_PROTOCOL)
            call = pickle.dumps(Call(run, release(), data), pickle.HIGHEST_PROTOCOL)
            sent = self._client.submit(pickle.loads, call, key=f"{label}-{uuid4().hex}")
            self.costs[step].bytes_sent += len(call)
            future = asyncio.run_coroutine_threadsafe(self._result(sent, step), loop)
            futures.add(future)
            return future

        try:
            yield Pool(submit, self._size)
        except OtherRelease:
            left = f"{self._address}: a worker without shredtui {release()} took a task, and has left"
            raise WorkerError(self._wrong_release() or left) from None
        except distributed.KilledWorker as error:
            raise WorkerError(
                f"{self._address}: one task ended several workers in turn, most likely for lack of memory; "
                "give them more with dask worker --memory-limit"
            ) from error
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise self._lost() from error
            raise
        finally:
            for future in futures:
                future.cancel()

    async def _result(self, sent: distributed.Future, step: str) -> object:
        try:
            with self._asking():
                answer = await sent
        except (ImportError, AttributeError) as error:  # `run` raises nothing, so it was not found
            raise OtherRelease from error
        finally:
            sent.release()
        if answer is None:
            raise OtherRelease
        worker, seconds, outcome = answer
        cost = self.costs[step]
        cost.tasks += 1
        cost.cpu_seconds += seconds
        cost.bytes_returned += len(outcome)
        result, failure = pickle.loads(outcome)
        if isinstance(failure, NotInstalled):
            raise WorkerError(f"worker {worker}: {failure}")
        if failure is not None:
            raise failure
        return result


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """For a `tls://` address, Dask takes the certificates from its own configuration."""
    if not (match := ADDRESS.fullmatch(address)) or not 0 < int(match["port"]) < 2**16:
        raise InputError(_line(f"'{address}' is not a scheduler's address; write it like tls://HOST:8786"))
    if complaint := exposure(address):
        raise InputError(complaint)
    with _quiet():
        try:
            with ThreadPoolExecutor(1) as thread:  # the caller's thread may have an event loop already
                thread.submit(asyncio.run, _greet(address)).result()
            client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except Exception as error:  # Dask reports bad TLS settings with errors of many types
            raise InputError(_line(f"{address}: cannot connect: {_why_not(address, error)}")) from error
        try:
            cluster = Cluster(client, address)
            cluster.check_workers()
            yield cluster
        finally:
            _close(client)


def _close(client: distributed.Client) -> None:
    """One that has lost its scheduler soon closes itself, and logs tracebacks if it is closed meanwhile."""
    deadline = time.monotonic() + 2 * CONNECT_SECONDS
    while client.status in ("connecting", "closing") and time.monotonic() < deadline:
        time.sleep(0.1)
    with suppress(OSError):
        client.close(timeout=CONNECT_SECONDS)


async def _greet(address: str) -> None:
    """Dask's client would wait for ever on a port where some other program listens and says nothing."""
    security = distributed.Security().get_connection_args("client")
    greeting = distributed.comm.connect(address, timeout=CONNECT_SECONDS, **security)
    await (await asyncio.wait_for(greeting, CONNECT_SECONDS + 1)).close()


def _why_not(address: str, error: BaseException) -> str:
    if address.startswith("tls") and not dask.config.get("distributed.comm.tls.ca-file"):
        return (
            "TLS needs distributed.comm.tls.ca-file, and the client's cert and key, in Dask's configuration"
        )
    while cause := error.__cause__:
        error = cause
    if isinstance(error, TimeoutError | asyncio.CancelledError) or "Stream is closed" in str(error):
        return "no Dask scheduler answers there, or it wants other TLS settings"
    return re.sub(r"^in <.*?>: (\w+: )?|\[Errno -?\d+\] ", "", str(error))


def _line(text: str) -> str:
    return printable(" ".join(text.split()))


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs what we report in one line, and warns of tasks that are large on purpose."""
    with ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        warnings.filterwarnings("ignore", "Sending large graph")
        own = [name for name in logging.root.manager.loggerDict if name.startswith(NOISY_LOGGERS)]
        for logger in map(logging.getLogger, {*NOISY_LOGGERS, *own}):  # some have handlers of their own
            undo.callback(vars(logger).update, handlers=logger.handlers, propagate=logger.propagate)
            logger.handlers, logger.propagate = [logging.NullHandler()], False
        yield
