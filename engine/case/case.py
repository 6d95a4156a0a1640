"""The case: the one door through which the command line, the app and the export work."""

import getpass
import os
from contextlib import suppress
from pathlib import Path
from typing import Self

from engine.case import format1
from engine.case.facade.asking import Advice
from engine.case.facade.attesting import Attesting
from engine.case.facade.audit import Audit
from engine.case.facade.desk import Desk
from engine.case.facade.part import Viewer
from engine.case.facade.state import State
from engine.case.recorder import open_recorder
from engine.case.requests import LONGEST_NAME
from engine.case.store import StorageError, Store
from engine.errors import InputError


def operator_name(given: str | None = None) -> str:
    """The name to log: the one given, or else the login's."""
    if given is None:
        try:
            return getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            return f"uid {os.getuid()}"
    if not given.strip() or not given.isprintable() or len(given) > LONGEST_NAME:
        raise InputError(f"an operator's name is 1 to {LONGEST_NAME} printable characters")
    return given


class Case(State, Attesting):
    """An open case file. Any thread may call any method.

    Each decision is checked against the whole log, edits the layout, is committed with that change, and is
    returned as its log entry. One that cannot stand raises `Contradiction`, and one that cannot be written
    raises `StorageError`.
    """

    def __init__(self, store: Store, operator: str, *, read_only: bool) -> None:
        store.read_only = self.read_only = read_only
        self.was_format_1 = store.format == 1
        if self.was_format_1 and not read_only:
            format1.migrate(store)
        viewer = Viewer(open_recorder(store, operator))
        super().__init__(viewer)
        self.audit, self.advice, self.desk = Audit(viewer), Advice(viewer), Desk(viewer)
        self.settings, self.names, self.pile = self.record.settings, self.record.names, self.record.pile
        self.notices = list(self.recorder.origin.notices)
        """What the operator should be told on opening the case, a line each."""

    @classmethod
    def open(cls, path: str | Path, *, operator: str | None = None, read_only: bool = False) -> Self:
        """Open a case. It is read-only if asked, or if the file cannot be written."""
        name, store = operator_name(operator), Store.open(Path(path), read_only=read_only)
        return cls(store, name, read_only=store.read_only)

    def close(self) -> None:
        with suppress(StorageError, InputError):  # a claim left behind expires by itself
            self.recorder.claims.release()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def rehearsal(case: Case, operator: str) -> Case:
    """A copy in memory, on which decisions can be tried without touching the file."""
    store = Store.open(case.path)
    store.move_to_memory()
    store.db.execute("DELETE FROM claims")
    store.checked = True  # nothing that is decided on it counts
    return Case(store, operator, read_only=False)
