"""The Dask worker's side of a task.

A task travels as a pickle that runs when it is loaded, and Dask is only asked to call `pickle.loads`. So the
scheduler needs no shredtui, and a worker that lacks it fails with an error that the client can explain.
"""

import hashlib
import os
import pickle
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path

from engine.version import VERSION
from engine.workers.threads import run_on_one_core

SHIPPED = (".py", ".json", ".npz")  # code and weights


class Call:
    """Its pickle, when loaded, gives `function(*arguments)`."""

    def __init__(self, function: Callable, *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple:
        return self._call


@cache
def release() -> str:
    """The version, and a hash of the engine's files, since two checkouts may share a version."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix in SHIPPED:
            digest.update(path.read_bytes())
    return f"{VERSION} (build {digest.hexdigest()[:8]})"


def run(client_release: str, task: bytes) -> tuple[str, float, bytes] | None:
    """This worker's address, the CPU seconds that its process spent, and the pickled result and error.

    None if this is not the client's release. Errors are returned, or Dask would log a part of the task.
    """
    from distributed import get_worker

    if client_release != release():
        return None
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for a BLAS that is first loaded in mid-task
    began = sum(os.times()[:4])
    try:
        outcome = pickle.dumps((run_on_one_core(*pickle.loads(task)), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"On the worker:\n{traceback.format_exc()}")
        outcome = pickle.dumps((None, error))
    return get_worker().address, sum(os.times()[:4]) - began, outcome
