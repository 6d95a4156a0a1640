"""Long work that the app leaves running while the operator reviews, and that outlasts a hang-up."""

import signal
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from threading import Thread

from engine.case import Case
from engine.errors import InputError
from engine.work import Progress
from shredtui.longwork import Kind, Stopped, noted

Job = Callable[[Case, Progress], str]
"""It returns what to tell the operator."""


class Background:
    def __init__(self) -> None:
        self._threads: dict[Kind, Thread] = {}
        self.news: deque[tuple[str, bool]] = deque()
        """Of each job that has ended: what to say, and whether it went well."""

    @property
    def running(self) -> list[Kind]:
        return [kind for kind, thread in self._threads.items() if thread.is_alive()]

    def start(self, case: Case, kind: Kind, job: Job, failed: str) -> None:
        if kind in self.running:
            raise InputError(f"your last {kind} is still going on; Z stops it")
        self._threads[kind] = Thread(target=self._run, args=(case, kind, job, failed), daemon=True)
        self._threads[kind].start()

    def wait(self) -> None:
        for thread in list(self._threads.values()):
            thread.join()

    def _run(self, case: Case, kind: Kind, job: Job, failed: str) -> None:
        """It opens the case as a colleague would, so that nothing changes under a screen.

        The exception is a read-only case, which has only its memory in which to keep what is read.
        """
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})  # the processes that it starts inherit this
        try:
            with (
                nullcontext(case) if case.read_only else Case.open(case.path, operator=case.operator) as own,
                noted(case.path, kind, case.operator, unseen=lambda: True) as progress,
            ):
                own.store.checked = case.store.checked
                self.news.append((job(own, progress), True))
        except Stopped:
            self.news.append((f"{failed}: it was stopped.", False))
        except Exception as error:  # a thread's traceback would be printed over the screen
            cause = error if isinstance(error, InputError | OSError) else f"internal error: {error!r}"
            self.news.append((f"{failed}: {cause}", False))
