"""Long work on a case, as every terminal can see it and stop it.

Each kind of work keeps its progress in a hidden note beside the case, which it holds locked. A note that
nobody holds is of work that was cut short, and removing a note stops its work.
"""

import fcntl
import json
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Literal, NamedTuple, get_args

from engine.errors import InputError
from engine.work import Progress, silent

Kind = Literal["solve", "add", "reassemble", "reading", "export"]
NOTE_SECONDS = 0.5  # between updates, which is also how soon a stop is noticed
NOTE_BYTES = 4096  # each update overwrites them all at once, so that none is read half written
LONGEST_REASON = 250  # letters, which fit in a note however they are escaped


class Stopped(Exception):
    """An operator stopped the work."""


class Work(NamedTuple):
    kind: Kind
    operator: str
    step: str = "Starting"
    percent: int = 0
    """Of that step."""
    failure: str = ""
    running: bool = True

    @property
    def standing(self) -> str:
        if self.running:
            return f"{self.step}, {self.percent}%"
        return f"failed: {self.failure}" if self.failure else "cut short; run it again to go on"

    def __str__(self) -> str:
        return f"{self.kind} by {self.operator}: {self.standing}"


def _note_of(case: Path, kind: Kind) -> Path:
    case = Path(os.path.realpath(case))
    return case.with_name(f".{case.name}.{kind}")


def work_on(case: Path) -> list[Work]:
    """What is running, and what was cut short or failed with nobody to see it."""
    found = []
    for kind in get_args(Kind):
        with suppress(OSError, ValueError, TypeError), _note_of(case, kind).open("rb") as note:
            work = Work(*json.loads(note.read(NOTE_BYTES)))
            with suppress(BlockingIOError):
                fcntl.flock(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
                work = work._replace(running=False)
            found.append(work)
    return found


def stop(case: Path, kind: Kind) -> None:
    """Or forget it, if it was cut short."""
    try:
        _note_of(case, kind).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{case}: cannot stop the {kind}: {error.strerror}") from None


@contextmanager
def noted(
    case: Path, kind: Kind, operator: str, progress: Progress = silent, *, unseen: Callable[[], bool] = bool
) -> Iterator[Progress]:
    """Gives a `progress` that also keeps the note, and raises `Stopped` once that is removed.

    If the work fails while it is `unseen`, the note stays and says why. Work goes without a note in a
    folder that cannot be written, or beside other work of its kind.
    """
    path, work, due = _note_of(case, kind), Work(kind, operator), 0.0
    with ExitStack() as stack:
        if (note := _taken(case, kind, stack)) is None:
            yield progress
            return

        def write(work: Work) -> bool:
            """False if the note is no longer there."""
            with suppress(OSError):  # the work itself will say if the disk is full
                os.pwrite(note, json.dumps(work).encode().ljust(NOTE_BYTES), 0)
            with suppress(FileNotFoundError):
                return os.path.samestat(os.fstat(note), path.stat())
            return False

        def report(step: str, done: int, total: int) -> None:
            nonlocal work, due
            if step:
                work = work._replace(step=step, percent=int(100 * done // max(total, 1)))
            if monotonic() >= due:
                due = monotonic() + NOTE_SECONDS
                if not write(work):
                    raise Stopped
            progress(step, done, total)

        write(work)
        try:
            yield report
        except Exception as error:
            if unseen():
                work = work._replace(failure=str(error)[:LONGEST_REASON] or type(error).__name__)
            raise
        finally:
            if write(work) and not work.failure:
                path.unlink(missing_ok=True)


def _taken(case: Path, kind: Kind, stack: ExitStack) -> int | None:
    """The note, open and locked. Whoever may read the case may read it."""
    with suppress(OSError):
        if not any(work.running and work.kind == kind for work in work_on(case)):
            (path := _note_of(case, kind)).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            stack.callback(os.close, note := os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            fcntl.flock(note, fcntl.LOCK_EX)
            if case.is_file():
                os.fchmod(note, stat.S_IMODE(case.stat().st_mode))
            return note
    return None
