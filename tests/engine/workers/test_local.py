import os
import signal
import subprocess
import sys
import threading

import cv2
import psutil
import pytest
from threadpoolctl import threadpool_info

from engine.errors import InputError, WorkerError
from engine.work import cores, in_tasks, in_tiles, repeatable
from engine.workers.pool import AHEAD


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_a_slow_task_holds_up_no_other_and_few_are_drawn_ahead():
    last, drawn, overtaken = 2 * AHEAD - 1, [], threading.Event()

    def work(number):
        if number == last:
            overtaken.set()
        return number if number or overtaken.wait(60) else None

    results = in_tasks(work, (drawn.append(number) or number for number in range(100)), 100)
    assert next(results) == 0
    assert drawn[-1] == last
    assert list(results) == list(range(1, 100))


def test_a_lone_task_has_every_core_and_others_have_one():
    def work(_):
        tiles = set(in_tiles(lambda _: threading.get_ident(), range(9)))
        return cores(), tiles == {threading.get_ident()}, cv2.getNumThreads(), blas_threads()

    before = cv2.getNumThreads()
    assert list(in_tasks(work, [0], 1, long=True)) == [(2, False, before, {1})]
    assert list(in_tasks(work, [0, 1], 2)) == [(1, True, 1, {1})] * 2
    assert cv2.getNumThreads() == before


def test_blas_stays_on_one_thread_until_the_last_holder_leaves():
    before, first, second = blas_threads(), repeatable(), repeatable()
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert blas_threads() == {1}
    second.__exit__(None, None, None)
    assert blas_threads() == before


def test_processes_are_reused_and_their_errors_arrive():
    def refuse(name):
        raise InputError(f"{name}: no good")

    def workers():
        return set(in_tasks(lambda _: os.getpid(), range(8), 8, long=True))

    used = workers() | workers() | workers()
    assert len(used) <= 2 and os.getpid() not in used
    with pytest.raises(InputError, match=r"^a: no good$"):
        list(in_tasks(refuse, "ab", 2, long=True))
    with pytest.raises(WorkerError, match="lack of memory"):
        list(in_tasks(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2), 2, long=True))
    assert workers().isdisjoint(used)


UNGUARDED = """
import os, signal, time
from engine.work import in_tasks
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
os.sched_getaffinity = lambda _: {0, 1}
try:
    for _ in in_tasks(time.sleep, [0, 600, 600], 3, long=True):
        print("working", flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("interrupt", [True, False])
def test_workers_end_with_the_client(tmp_path, interrupt):
    (tmp_path / "program.py").write_text(UNGUARDED)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, tmp_path / "program.py"], start_new_session=True, **pipes
    ) as client:
        assert client.stdout.readline() == "working\n"
        assert len(psutil.Process(client.pid).children()) >= 2
        os.killpg(client.pid, signal.SIGINT) if interrupt else client.kill()
        said = client.communicate(timeout=60)  # the pipes close when the last worker has gone
    assert not interrupt or said == ("interrupted\n", "")
