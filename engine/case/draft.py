"""A case under construction: a side file that keeps each finished stage, and becomes the case at the end."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from engine.case import log
from engine.case.contents import Contents, Omission, Scan, arrays_of, put_evidence, put_fragments
from engine.case.store import SCHEMA, StorageError, Store
from engine.case.verify import anchor, working_hash
from engine.case.zones import split_into_zones
from engine.errors import InputError
from engine.model import Evidence, Fragment, Layout, Pile, Settings, Source
from engine.version import VERSION

STARTED, READ, SCORED, ASSEMBLED = range(4)
PAGE_BYTES = 16384  # SQLite's page; most of a case is pictures, which go faster in large pages
REPLACED_BY_ADD = ("settings", "scans", "skipped", "notes", "scale")


def side_file(case: Path) -> Path:
    return case.with_name(f".{case.name}.partial")


def journal_of(path: Path) -> Path:
    return path.with_name(path.name + "-journal")


class Draft:
    """`recipe` identifies the inputs and options. A side file made by the same recipe is resumed.

    Leaving the `with` block by bad input removes the side file; any other way out keeps its finished stages.
    """

    def __init__(self, case: Path, recipe: str, *, shared: bool = False) -> None:
        self.case, self.path = case, side_file(case)
        self.stage = STARTED
        self._mode = 0o660 if shared else 0o600
        if os.path.lexists(self.path):
            with suppress(InputError):  # a run that was killed at once leaves a file with nothing in it
                self.store = self._locked()
                if self.store.fact("recipe") == recipe:
                    self.stage = self.store.fact("stage")
                    return
            self._discard()
        self.store = self._locked()
        with self.store.writing() as db:
            for statement in SCHEMA:
                db.execute(statement)
            self.store.put_facts(recipe=recipe, stage=STARTED)

    def _locked(self) -> Store:
        """The side file, held against any other run for as long as it is open."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(self._mode)
        except OSError as error:
            raise InputError(f"{self.case}: cannot be written: {error.strerror}") from error
        try:
            store = Store(self.path, patience=0)
            with store.explained():
                store.db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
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
        if self.stage == STARTED or isinstance(error, InputError | OSError):
            self._discard()
        self.store.close()

    def put_intake(
        self,
        settings: Settings,
        sources: Sequence[Source],
        fragments: Sequence[Fragment],
        pile: Pile,
        *,
        skipped: Sequence[Omission] = (),
        notes: Sequence[str] = (),
        held: Sequence[Scan] = (),
        scale: float = 1.0,
    ) -> None:
        """`held` are the first of `sources`, which the case being added to has already."""
        batch = max((scan.batch + 1 for scan in held), default=0)
        new = sources[len(held) :]
        scans = [*held, *(Scan(source.path, source.sha256, len(source.data), batch) for source in new)]
        with self.store.writing():
            for sha256, data in {source.sha256: source.data for source in new}.items():
                self.store.put_blob(f"scan/{sha256}", data)
            put_fragments(self.store, fragments, pile)
            self.store.put_facts(
                settings=asdict(settings), scans=scans, skipped=skipped, notes=notes, scale=scale, stage=READ
            )
        self.stage = READ

    def contents(self) -> Contents:
        return Contents(self.store)

    def put_evidence(self, evidence: Evidence) -> None:
        with self.store.writing():
            put_evidence(self.store, evidence)
            self.store.put_facts(stage=SCORED)
        self.stage = SCORED

    def put_layout(self, layout: Layout, pile: Pile, evidence: Evidence) -> None:
        zones = split_into_zones(pile, layout, evidence.candidates)
        with self.store.writing():
            self.store.put_arrays("first", *arrays_of(layout), zones)
            made = {"version": VERSION, "time": log.now(), "working_data": working_hash(self.store)}
            self.store.put_facts(made=made, edition=1, stage=ASSEMBLED)
            start = anchor(self.store)
            self.store.put_facts(anchor=start, head=[0, start])
        self.stage = ASSEMBLED

    def publish(self) -> None:
        """Become the case, in place of any that is there."""
        self.path.chmod(self._mode)
        # A journal left by the case being replaced would be rolled back into this one.
        journal_of(self.case).unlink(missing_ok=True)
        self.path.replace(self.case)
        folder = os.open(self.case.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def merge(self, operator: str, edition: int) -> None:
        """Replace the case's fragments and evidence with these in one transaction, keeping its log."""
        facts = {name: self.store.fact(name) for name in REPLACED_BY_ADD}
        added = [scan for scan in facts["scans"] if Scan(*scan).batch == edition]
        with closing(Store.open(self.case)) as target:
            target.edition = edition
            with target.writing() as db, self.store.reading() as draft:
                db.execute("DELETE FROM blobs WHERE name NOT GLOB 'scan/*'")
                db.execute("DELETE FROM claims")
                db.executemany(
                    "INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", draft.execute("SELECT * FROM blobs")
                )
                target.put_facts(**facts, edition=edition + 1)
                detail = {"files": len(added), "scans": added, "working_data": working_hash(target)}
                log.append(target, operator, "add", detail)
        self._discard()
