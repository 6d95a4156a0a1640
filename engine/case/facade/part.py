"""What all the parts of one open case share."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.case.head import QueueHead
from engine.case.recorder import Recorder
from engine.case.view import Standing


class Viewer:
    """Keeps one `Standing` until the next log entry."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self._head = recorder, QueueHead(recorder)
        self._view = Standing(recorder, self._head)

    @contextmanager
    def now(self) -> Iterator[Standing]:
        """The case as it stands, with other threads kept from changing it."""
        with self.recorder.store.lock:
            if self._view.entries != len(self.recorder.ledger.history.entries):
                self._view = Standing(self.recorder, self._head)
            yield self._view


class CasePart:
    def __init__(self, viewer: Viewer) -> None:
        self.recorder, self._now = viewer.recorder, viewer.now
        self.record, self.store = self.recorder.record, self.recorder.store
        self.path, self.operator = self.store.path, self.recorder.operator
        self._ledger = self.recorder.ledger
