"""A case under construction: a side file that keeps each finished stage, and becomes the case at the end."""

import os
import sqlite3
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from engine.case import log
from engine.case.blobs import Blobs
from engine.case.record import FIRST_LAYOUT, Lot, Omission, lot_hash, put_lot, put_scans
from engine.case.store import FORMAT, SCHEMA, Store
from engine.case.verify import anchor
from engine.editor.adoption import lawful
from engine.errors import InputError, StorageError, WorkerError
from engine.model import Fragment, Layout, Pile, Settings, Source
from engine.model.packing import Packed, pack
from engine.version import VERSION

STARTED, READ, ASSEMBLED = range(3)
RELEASE = f"{VERSION}, format {FORMAT}"
PAGE_BYTES = 16384  # SQLite's page; most of a case is pictures, which go faster in large pages
CACHE_PAGES = 2048  # holds the index of the blobs, into which scans go in no order


def side_file(case: Path) -> Path:
    return case.with_name(f".{case.name}.partial")


def journal_of(path: Path) -> Path:
    return path.with_name(path.name + "-journal")


class Draft:
    """`recipe` identifies the inputs and options. A side file made by this recipe and release is resumed.

    Leaving the `with` block by bad input removes the side file; any other way out keeps its finished stages.
    """

    def __init__(self, case: Path, recipe: str, *, shared: bool = False) -> None:
        self.case, self.path = case, side_file(case)
        self.stage = STARTED
        self._mode = 0o660 if shared else 0o600
        if os.path.lexists(self.path):
            if not os.access(self.path, os.R_OK | os.W_OK):
                raise StorageError(f"{case}: another user's run is building this case, or left {self.path}")
            with suppress(InputError):  # a run that was killed at once leaves a file with nothing in it
                self.store = self._locked()
                if (self.store.fact("recipe"), self.store.fact("begun_by")) == (recipe, RELEASE):
                    self.stage = self.store.fact("stage")
                    if stat.S_IMODE(self.path.stat().st_mode) != self._mode:
                        self.path.chmod(self._mode)  # this run says whether the case is shared
                    return
            self._discard()
        self.store = self._locked()
        with self.store.writing() as db:
            for statement in SCHEMA:
                db.execute(statement)
            self.store.put_facts(recipe=recipe, begun_by=RELEASE, stage=STARTED)

    def _locked(self) -> Store:
        """The side file, held against any other run for as long as it is open."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(self._mode)
                self.path.chmod(self._mode)  # whatever the umask, so that a colleague's run finds our lock
        except OSError as error:
            raise InputError(f"{self.case}: cannot be written: {error.strerror}") from error
        try:
            store = Store(self.path, patience=0)
            with store.explained():
                store.db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
                store.db.execute(f"PRAGMA cache_size = {CACHE_PAGES}")
                store.db.execute("PRAGMA locking_mode = EXCLUSIVE")
                store.db.executescript("BEGIN EXCLUSIVE; COMMIT")
        except StorageError as error:
            if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StorageError(f"{self.case}: another run is building this case") from error
            raise
        return store

    def _discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
            journal_of(self.path).unlink()
        if hasattr(self, "store"):
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        refused = isinstance(error, InputError | OSError) and not isinstance(error, WorkerError)
        if self.stage == STARTED or refused:
            self._discard()
        self.store.close()

    def put_intake(
        self,
        settings: Settings,
        sources: Iterable[Source],
        fragments: Iterable[Fragment | Packed],
        lot: Lot,
        *,
        skipped: Sequence[Omission] = (),
        notes: Sequence[str] = (),
        kind_asked: str = "auto",
        more: Callable[[Store], None] | None = None,
    ) -> None:
        """`more` stores working data that intake made on the way."""
        with self.store.writing():
            put_scans(self.store, sources, skipped, 0)
            put_lot(self.store, 0, lot, (f if isinstance(f, Packed) else pack(f) for f in fragments))
            if more:
                more(self.store)
            self.store.put_facts(
                settings=asdict(settings), kind_asked=kind_asked, notes=notes, scale=1.0, stage=READ
            )
        self.stage = READ

    def put_layout(self, layout: Layout, pile: Pile) -> None:
        """The first layout completes the record, and so starts the chain."""
        with self.store.writing():
            Blobs(self.store).put_arrays(FIRST_LAYOUT, vars(lawful(layout, pile)))
            made = {"version": VERSION, "time": log.now(), "working_data": lot_hash(self.store, 0)}
            self.store.put_facts(
                made=made | {"facts": log.facts_seal(self.store)}, edition=1, stage=ASSEMBLED
            )
            start = anchor(self.store)
            self.store.put_facts(anchor=start, head=[0, start])
        self.stage = ASSEMBLED

    def publish(self) -> None:
        """Become the case, in place of any that is there."""
        # A journal left by the case being replaced would be rolled back into this one.
        journal_of(self.case).unlink(missing_ok=True)
        self.path.replace(self.case)
        folder = os.open(self.case.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
