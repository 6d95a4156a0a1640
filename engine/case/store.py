"""The SQLite file: opening it, its tables and its transactions."""

import json
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.errors import InputError, StorageError

FORMAT = 4
FIRST_SEALED_FORMAT = 4  # earlier ones left some facts out of the chain; see `log.facts_seal`
APPLICATION_ID = int.from_bytes(b"SHRD")
MAGIC = b"SQLite format 3\0"
BUSY_SECONDS = 60.0  # outlasts another operator's `add` on the largest case

CAUSES = {
    "SQLITE_BUSY": "another process has kept the case locked",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR_WRITE": "cannot write; the disk may be full, or over quota",
    "SQLITE_READONLY_DBMOVED": "the case was moved or replaced while it was open",
    "SQLITE_READONLY_DIRECTORY": "its folder must be writable too, for the journal",
    "SQLITE_READONLY_ROLLBACK": "a write was cut short; someone with write access must open it first",
}

BLOBS = """CREATE TABLE {} (name TEXT NOT NULL, part INTEGER NOT NULL, sha256 TEXT NOT NULL,
    data BLOB NOT NULL, PRIMARY KEY (name, part))"""
NEW_SINCE_FORMAT_1 = (
    "CREATE TABLE changes (number INTEGER PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE places (operator TEXT PRIMARY KEY, json TEXT NOT NULL)",
    BLOBS.format("working"),
)
SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    BLOBS.format("blobs"),
    """CREATE TABLE log (number INTEGER PRIMARY KEY, time TEXT NOT NULL, operator TEXT NOT NULL,
        action TEXT NOT NULL, confidence REAL, detail TEXT NOT NULL, hash TEXT NOT NULL)""",
    """CREATE TABLE claims (session TEXT PRIMARY KEY, operator TEXT NOT NULL, host TEXT NOT NULL,
        process INTEGER NOT NULL, a INTEGER NOT NULL, b INTEGER NOT NULL, expires REAL NOT NULL)""",
    *NEW_SINCE_FORMAT_1,
)


class Damaged(InputError):
    """The case file does not hold what was written to it."""

    def __init__(self, path: Path, cause: object) -> None:
        self.cause = str(cause)
        super().__init__(f"{path}: the case file is damaged ({cause})")


class Outdated(InputError):
    """The case gained fragments, or a new format, while it was open."""


def is_database(path: Path) -> bool:
    """Whether the file starts as a case does. Not for a file that this process has open: see `Store`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


class Store:
    """One connection, which threads share under `lock`. Every query runs in `reading` or `writing`.

    Nothing else in the process may open the file meanwhile, since closing it would drop SQLite's locks.
    """

    def __init__(self, path: Path, *, patience: float = BUSY_SECONDS) -> None:
        self.path = path
        self.lock = threading.RLock()
        self.edition: int | None = None
        """It rises whenever the case gains fragments or a new format, and open copies are then outdated."""
        self.format, self.read_only = FORMAT, False
        self.checked = False
        """Whether the whole record has been found intact since the file was opened."""
        with self.explained():
            self.db = sqlite3.connect(
                path.absolute().as_uri() + "?mode=rw",
                uri=True,
                timeout=patience,
                isolation_level=None,
                check_same_thread=False,
            )
            self.db.text_factory = lambda text: text.decode(errors="surrogateescape")  # so verify can name it
            # With a rollback journal, only EXTRA makes a commit outlive a power cut that follows it closely.
            self.db.execute("PRAGMA synchronous = EXTRA")
            self.db.execute("PRAGMA temp_store = MEMORY")  # evidence is never spilled into another folder

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> "Store":
        """Open a finished case. It is read-only if asked, or if the file cannot be written."""
        try:
            ordinary = stat.S_ISREG(path.stat().st_mode)
        except OSError as error:
            cause = "no such case file" if isinstance(error, FileNotFoundError) else error.strerror
            raise InputError(f"{path}: {cause}") from error
        if not ordinary:
            raise InputError(f"{path}: not a case file")
        if not os.access(path, os.R_OK):
            raise InputError(f"{path}: no permission to read it; a case for a group is solved with --shared")
        store = cls(path)
        store.read_only = read_only or not os.access(path, os.W_OK) or not os.access(path.parent, os.W_OK)
        with store.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise InputError(f"{path}: not a case file")
            if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise InputError(
                    f"{path}: case format {found} is newer than this shredtui reads (format {FORMAT}); "
                    "upgrade shredtui"
                )
            if found == 2:
                raise InputError(f"{path}: case format 2 was never released, and is not read; solve it again")
            store.format, store.edition = found, store.fact("edition")
        return store

    def move_to_memory(self) -> None:
        """Go on with a private copy, so that nothing more reaches the file."""
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        with self.lock, self.explained():
            self.db.backup(copy)
            self.db.close()
            self.db, self.read_only = copy, False

    def close(self) -> None:
        with self.lock:
            self.db.close()

    @contextmanager
    def reading(self, begin: str = "BEGIN", *, lasting: bool = False) -> Iterator[sqlite3.Connection]:
        """A consistent view of the file. Inside another transaction it is part of that one.

        What is `lasting` never changes once it is written, so an outdated copy may still read it.
        """
        with self.lock, self.explained():
            if self.db.in_transaction:
                yield self.db
                return
            self.db.execute(begin)
            try:
                if not lasting and self.edition is not None and self.fact("edition") != self.edition:
                    raise Outdated(
                        f"{self.path}: scans were added to the case, or it was upgraded; open it again"
                    )
                yield self.db
                self.db.commit()
            finally:
                self.db.rollback()

    @contextmanager
    def writing(self, *, lasting: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, with other writers shut out from the start."""
        with self.reading("BEGIN" if self.read_only else "BEGIN IMMEDIATE", lasting=lasting) as db:
            yield db

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the errors of SQLite into ones that name the file and the cause."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_MISUSE) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.path}: not a case file") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
                raise Damaged(self.path, error) from error
            cause = CAUSES.get(getattr(error, "sqlite_errorname", ""), error)
            raise StorageError(f"{self.path}: {cause}; nothing was changed") from error

    def fact(self, name: str) -> Any:
        with self.reading() as db:
            row = db.execute("SELECT json FROM facts WHERE name = ?", (name,)).fetchone()
        try:
            return json.loads(row[0])
        except (TypeError, ValueError) as error:
            raise Damaged(self.path, f"its record of {name} is unreadable") from error

    def has_fact(self, name: str) -> bool:
        with self.reading() as db:
            return db.execute("SELECT 1 FROM facts WHERE name = ?", (name,)).fetchone() is not None

    def put_facts(self, **facts: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self.db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
