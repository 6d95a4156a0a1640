"""Bulk data by name, in a table of the case file: bytes, or NumPy arrays with names of their own."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from engine.case.store import FORMAT, Damaged, Store
from engine.model.packing import npy_files, pack_arrays, unpack_arrays

PART_BYTES = 16 << 20  # far below SQLite's 1 GB limit, and read quickly enough not to hold up a decision


class Blobs:
    """The table `blobs` belongs to the record, and `working` holds what can be rebuilt from it."""

    def __init__(self, store: Store, table: str = "blobs") -> None:
        self.store, self._table = store, table

    def names(self, prefix: str) -> list[str]:
        """The blobs whose names start with `prefix`, oldest first."""
        with self.store.reading() as db:
            query = f"SELECT name FROM {self._table} WHERE name GLOB ? AND part = 0 ORDER BY rowid"
            return [name for (name,) in db.execute(query, (prefix + "*",))]

    def hashes(self, prefix: str) -> list[tuple[str, int, str]]:
        """The name, part and stored SHA-256 of each part under `prefix`, in order."""
        with self.store.reading() as db:
            query = f"SELECT name, part, sha256 FROM {self._table} WHERE name GLOB ?"
            return sorted(db.execute(query, (prefix + "*",)))

    def intact(self, name: str) -> bool:
        with self.store.reading() as db:
            parts = db.execute(
                f"SELECT sha256, CAST(data AS BLOB) FROM {self._table} WHERE name = ?", (name,)
            )
            return all(hashlib.sha256(data).hexdigest() == digest for digest, data in parts)

    def read(self, name: str) -> bytes:
        parts: list[bytes] = []
        while not parts or len(parts[-1]) == PART_BYTES:
            with self.store.reading(lasting=self._table == "blobs") as db:
                query = f"SELECT CAST(data AS BLOB) FROM {self._table} WHERE name = ? AND part = ?"
                row = db.execute(query, (name, len(parts))).fetchone()
            if row is None:
                raise Damaged(self.store.path, f"{name} is missing")
            parts.append(row[0])
        return b"".join(parts)

    def put(self, name: str, data: bytes | memoryview) -> None:
        self.put_all([(name, data)])

    def put_all(self, blobs: Iterable[tuple[str, bytes | memoryview]]) -> None:
        """A blob's last part is always short, even empty, so a reader knows when it has them all."""
        rows = (
            (name, part, hashlib.sha256(piece).hexdigest(), piece)
            for name, data in blobs
            for part, start in enumerate(range(0, len(data) + 1, PART_BYTES))
            for piece in [memoryview(data)[start : start + PART_BYTES]]
        )
        self.store.db.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?, ?)", rows)

    def remove(self, prefix: str) -> None:
        self.store.db.execute(f"DELETE FROM {self._table} WHERE name GLOB ?", (prefix + "*",))

    def npy_files(self, name: str) -> list[np.ndarray]:
        with self.decoding(name):
            return npy_files(self.read(name))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        with self.decoding(name):
            return unpack_arrays(self.read(name))

    def put_arrays(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        """Earlier formats did not compress arrays, so the case is of today's format from now on."""
        self.put(name, pack_arrays(arrays))
        self.store.db.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def decoding(self, name: str) -> Iterator[None]:
        try:
            yield
        except Damaged:
            raise
        except ValueError as error:
            raise Damaged(self.store.path, f"{name} is unreadable") from error
