"""Bulk data by name, in a table of the case file: bytes, or NumPy arrays with names of their own."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

import numpy as np

from engine.case.store import Damaged, Store
from engine.model.packing import npy_files, pack_arrays, unpack_arrays
from engine.work import Progress, silent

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

    def altered(self, progress: Progress = silent) -> Iterator[str]:
        """The names of the parts that do not have the hash stored with them. Others may write meanwhile."""
        with self.store.reading(lasting=True) as db:
            done, last = db.execute(f"SELECT min(rowid) - 1, max(rowid) FROM {self._table}").fetchone()
        query = (
            f"SELECT rowid, name, sha256, CAST(data AS BLOB) FROM {self._table} WHERE rowid > ? ORDER BY 1"
        )
        while done != last:
            found, room = [], PART_BYTES
            with self.store.reading(lasting=True) as db, closing(db.execute(query, (done,))) as rows:
                done = last
                for row, name, digest, data in rows:
                    if hashlib.sha256(data).hexdigest() != digest:
                        found.append(name)
                    if (room := room - len(data)) <= 0:
                        done = min(row, last)
                        break
            yield from found
            progress("Checking the case", done, last)

    def read(self, name: str) -> bytes:
        """Raises `Damaged` if a part does not have the hash stored with it."""
        parts = self._parts(name)
        if any(hashlib.sha256(data).hexdigest() != digest for digest, data in parts):
            raise Damaged(self.store.path, f"the stored {name} was altered")
        return b"".join(data for _, data in parts)

    def read_by_hash(self, folder: str, sha256: str, called: str = "") -> bytes:
        """A blob whose name ends in the hash of its bytes, which is checked."""
        data = b"".join(data for _, data in self._parts(folder + sha256))
        if hashlib.sha256(data).hexdigest() != sha256:
            raise Damaged(self.store.path, f"the stored {called or folder + sha256} was altered")
        return data

    def _parts(self, name: str) -> list[tuple[str, bytes]]:
        parts: list[tuple[str, bytes]] = []
        while not parts or len(parts[-1][1]) == PART_BYTES:
            with self.store.reading(lasting=self._table == "blobs") as db:
                query = f"SELECT sha256, CAST(data AS BLOB) FROM {self._table} WHERE name = ? AND part = ?"
                row = db.execute(query, (name, len(parts))).fetchone()
            if row is None:
                raise Damaged(self.store.path, f"{name} is missing")
            parts.append(row)
        return parts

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
        self.put(name, pack_arrays(arrays))

    @contextmanager
    def decoding(self, name: str) -> Iterator[None]:
        try:
            yield
        except Damaged:
            raise
        except ValueError as error:
            raise Damaged(self.store.path, f"{name} is unreadable") from error
