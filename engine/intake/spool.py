"""Where files and pictures wait while the rest of a pile is read."""

import errno
import io
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import StorageError


class Spool:
    """Numbered runs of bytes, in a private file beside `case`, or in memory if there is no case.

    The file has no name, so nothing is left of it however the process ends.
    """

    def __init__(self, case: Path | None = None) -> None:
        self._case, self._lock, self._starts = case, threading.Lock(), array("q", [0])
        try:
            self._file: BinaryIO = tempfile.TemporaryFile(dir=case.parent) if case else io.BytesIO()  # noqa: SIM115
        except OSError as error:
            raise self._explained(error) from error
        self.close = weakref.finalize(self, _discard, self._file)

    def put(self, items: Iterable[bytes]) -> range:
        """Keep the items, and give their numbers."""
        with self._lock:
            first = len(self._starts) - 1
            try:
                self._file.seek(self._starts[-1])
                for data in items:
                    self._starts.append(self._starts[-1] + self._file.write(data))
                self._file.flush()
            except OSError as error:
                raise self._explained(error) from error
            return range(first, len(self._starts) - 1)

    def __getitem__(self, number: int) -> bytes:
        with self._lock:
            self._file.seek(self._starts[number])
            return self._file.read(self._starts[number + 1] - self._starts[number])

    def size(self, number: int) -> int:
        return self._starts[number + 1] - self._starts[number]

    def _explained(self, error: OSError) -> StorageError:
        full = error.errno == errno.ENOSPC
        cause = "the disk is full" if full else f"cannot write beside it: {error.strerror}"
        return StorageError(f"{self._case}: {cause}; nothing was changed")


def _discard(file: BinaryIO) -> None:
    with suppress(OSError):  # closing tries once more to write what a full disk refused
        file.close()
